//! Writes a patch into the user's tree: check everything, stage everything, then only rename.

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{FileChange, Kind, Version};
use crate::{Error, error::Context, os};

pub(super) fn apply(root: &Path, changes: &[FileChange]) -> Result<(), Error> {
    let deleted = changes.iter().filter(|change| change.after.is_none());
    let deleted: HashSet<_> = deleted.map(|change| root.join(&change.path)).collect();
    let mut paths = Vec::new();
    for change in changes {
        if !is_as_found(root, change, &deleted).context("read", &change.path)? {
            paths.push(change.path.clone());
        }
    }
    if paths.is_empty() { commit(root, changes) } else { Err(Error::Conflict { paths }) }
}

fn is_as_found(root: &Path, change: &FileChange, deleted: &HashSet<PathBuf>) -> io::Result<bool> {
    let mut path = root.to_owned();
    let mut names = change.path.iter().peekable();
    while let Some(name) = names.next() {
        path.push(name);
        let metadata = match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(change.before.is_none());
            }
            other => other?,
        };
        if names.peek().is_none() {
            return match &change.before {
                Some(before) => holds(&path, &metadata, before),
                None => Ok(metadata.is_dir() && will_be_empty(&path, deleted)?),
            };
        }
        // A symlink on the way would take the write elsewhere, unless the patch removes it first.
        if !metadata.is_dir() {
            return Ok(change.before.is_none() && deleted.contains(&path));
        }
    }
    Ok(false)
}

fn holds(path: &Path, metadata: &fs::Metadata, version: &Version) -> io::Result<bool> {
    Ok(if metadata.is_symlink() {
        version.kind == Kind::Link && os::path_to_bytes(&fs::read_link(path)?) == version.bytes
    } else {
        metadata.is_file()
            && version.kind == Kind::of_file(os::mode(metadata))
            && metadata.len() == version.bytes.len() as u64
            && fs::read(path)? == version.bytes
    })
}

fn will_be_empty(folder: &Path, deleted: &HashSet<PathBuf>) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if !(deleted.contains(&path)
            || (entry.file_type()?.is_dir() && will_be_empty(&path, deleted)?))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A change with both of its versions on disk, so that neither making it nor undoing it needs space.
struct Staged<'a> {
    relative: &'a Path,
    before: Option<PathBuf>,
    after: Option<PathBuf>,
}

fn commit(root: &Path, changes: &[FileChange]) -> Result<(), Error> {
    let stage = tempfile::Builder::new()
        .prefix(".jig-apply-")
        .tempdir_in(root)
        .context("write in", root)?;
    let mut steps = Vec::new();
    for (number, change) in changes.iter().enumerate() {
        let existing = fs::symlink_metadata(root.join(&change.path)).ok();
        let mode = existing.filter(fs::Metadata::is_file).map(|metadata| os::mode(&metadata));
        let stage = |version: &Option<Version>, side| {
            let path = stage.path().join(format!("{number}.{side}"));
            let staged = version.as_ref().map(|version| write(&path, version, mode).map(|()| path));
            staged.transpose().context("write", &change.path)
        };
        let (before, after) = (stage(&change.before, "before")?, stage(&change.after, "after")?);
        steps.push(Staged { relative: &change.path, before, after });
    }
    // Deletions go first: a file may stand where a folder belongs, or the reverse.
    steps.sort_by_key(|step| step.after.is_some());

    for (done, step) in steps.iter().enumerate() {
        if let Err(cause) =
            place(root, step.relative, step.after.as_deref()).context("write", step.relative)
        {
            return Err(undo(root, &steps[..done], cause));
        }
    }
    Ok(())
}

fn undo(root: &Path, done: &[Staged<'_>], cause: Error) -> Error {
    let stuck = done
        .iter()
        .rev()
        .filter(|step| place(root, step.relative, step.before.as_deref()).is_err());
    let paths: Vec<_> = stuck.map(|step| step.relative.to_owned()).collect();
    if paths.is_empty() { cause } else { Error::PartlyApplied { paths, cause: Box::new(cause) } }
}

fn write(path: &Path, version: &Version, existing_mode: Option<u32>) -> io::Result<()> {
    if version.kind == Kind::Link {
        return os::symlink(os::path_from_bytes(&version.bytes), path);
    }
    let mut file = fs::File::create_new(path)?;
    let mode = existing_mode.unwrap_or(os::mode(&file.metadata()?));
    os::set_mode(&file, version.kind.mode_from(mode))?;
    file.write_all(&version.bytes)?;
    file.sync_data()
}

/// Moves a staged file to `relative`, or with none deletes it and, as git does, the folders that empties.
fn place(root: &Path, relative: &Path, staged: Option<&Path>) -> io::Result<()> {
    let path = root.join(relative);
    let Some(staged) = staged else {
        fs::remove_file(&path)?;
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != root) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        return Ok(());
    };
    if fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_dir()) {
        remove_empty_folders(&path)?;
    }
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    fs::rename(staged, path)
}

fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    // Skips the check that would refuse this patch, so as to fail half way even when run as root.
    #[test]
    fn a_failure_half_way_is_undone() {
        let root = tempfile::tempdir().unwrap();
        for name in ["changed", "deleted", "obstacle"] {
            fs::write(root.path().join(name), "old").unwrap();
        }
        let version = |text: &str| Version { kind: Kind::File, bytes: text.into() };
        let changes = [
            ("changed", Some("old"), Some("new")),
            ("deleted", Some("old"), None),
            ("folder/created", None, Some("new")),
            ("obstacle/created", None, Some("new")),
        ]
        .map(|(path, before, after)| FileChange {
            path: path.into(),
            before: before.map(version),
            after: after.map(version),
        });

        let error = commit(root.path(), &changes).unwrap_err().to_string();

        assert!(error.starts_with("could not write `obstacle/created`"), "{error}");
        let left = fs::read_dir(root.path())
            .unwrap()
            .map(|entry| fs::read(entry.unwrap().path()).unwrap());
        assert_eq!(left.collect::<Vec<_>>(), [b"old"; 3]);
    }
}
