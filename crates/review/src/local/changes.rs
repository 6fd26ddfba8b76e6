//! What differs between the base and a commit, or the working tree.

use std::path::Path;

use super::Local;
use crate::diff::MOST_FILE_BYTES;
use crate::git::Changed;
use crate::snapshot::decode;
use crate::{Error, FileDiff, Omission};

impl Local {
    pub(super) fn diff(&self) -> Result<Vec<FileDiff>, Error> {
        let tip = self.head.as_deref().unwrap_or("HEAD");
        let start = self.git.text(&["merge-base", &self.base, tip]).map_err(|_| {
            Error::config(
                "the base and the head share no history; if the clone is shallow, fetch more of it",
            )
        })?;
        let changes = match &self.head {
            Some(head) => self.git.changes(&["diff-tree", "-r", "-M"], &[&start, head])?,
            None => self.working_changes(&start)?,
        };
        let mut objects = self.git.objects()?;
        let files = changes.into_iter().filter_map(|file| {
            let mut blob = |id: &String| decode(&file.path, &objects.read(id)?);
            let old = file.old.as_ref().map(&mut blob).transpose();
            let new = match self.head {
                Some(_) => file.new.as_ref().map(blob).transpose(),
                None => file.new.as_ref().map(|_| self.working_text(&file.path)).transpose(),
            };
            let diff = match (old, new) {
                _ if !file.is_regular => FileDiff::omitted(file.path, Omission::NotText),
                (Err(why), _) | (_, Err(why)) => FileDiff::omitted(file.path, why),
                (Ok(old), Ok(new)) => FileDiff::between(file.path, old.as_deref(), new.as_deref()),
            };
            // Git lists a file whose time or line endings alone have changed.
            let is_changed =
                diff.old != diff.new || diff.omission.is_some() || file.old_path.is_some();
            is_changed.then(|| diff.renamed_from(file.old_path))
        });
        Ok(files.collect())
    }

    fn working_changes(&self, start: &str) -> Result<Vec<Changed>, Error> {
        let mut changes = self.git.changes(&["diff-index", "-M"], &[start])?;
        let untracked = self.git.text(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let own = self.file.as_deref().and_then(|file| file.canonicalize().ok());
        for path in untracked.split('\0').filter(|path| !path.is_empty()) {
            if own.as_deref() == Some(&self.git.folder().join(path)) {
                continue;
            }
            // A file taken out of the index, and still there, has not been deleted.
            match changes.iter_mut().find(|file| file.path == path) {
                Some(file) => file.new = Some(String::new()),
                None => changes.push(Changed {
                    // A repository inside this one is listed as a folder.
                    path: path.trim_end_matches('/').to_owned(),
                    old_path: None,
                    old: None,
                    new: Some(String::new()),
                    is_regular: true,
                }),
            }
        }
        Ok(changes)
    }

    fn working_text(&self, path: &str) -> Result<String, Omission> {
        let file = self.git.folder().join(path);
        match file.symlink_metadata().map_err(|_| Omission::Unavailable)? {
            about if !about.is_file() => Err(Omission::NotText),
            about if about.len() > MOST_FILE_BYTES as u64 => Err(too_large(&file)),
            _ => decode(path, &std::fs::read(file).map_err(|_| Omission::Unavailable)?),
        }
    }
}

/// A large picture is no gap in a review, and a large source file is.
fn too_large(file: &Path) -> Omission {
    let mut start = [0; 4096];
    let read =
        std::fs::File::open(file).and_then(|mut it| std::io::Read::read_exact(&mut it, &mut start));
    if read.is_ok() && start.contains(&0) { Omission::NotText } else { Omission::TooLarge }
}
