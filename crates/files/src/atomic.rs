//! Writing a file in full before it gets its name.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use tempfile::TempPath;

use crate::entry::Attributes;

/// Replaces the file at `path` so that a reader, or a crash, sees all of the old bytes or all of
/// the new.
///
/// Missing parent folders are made, and an existing file keeps its mode and, where this process
/// may set them, its owner and extended attributes. A symlink at `path` is replaced, not followed.
pub fn write_atomic(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let parent = parent.unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    let attributes = match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => Some(Attributes::at(path, &metadata)),
        _ => None,
    };
    let written = write_nameless(parent, bytes, attributes.as_ref())?;
    let aside = tempfile::Builder::new().prefix(".jig-").make_in(parent, |name| match &written {
        Some(file) => nameless::link(file, name),
        None => write_new(name, bytes, attributes.as_ref()),
    });
    // tempfile appends the absolute temporary name to an error, which means nothing to the reader.
    let aside =
        aside.map_err(
            |error| if error.raw_os_error().is_some() { error } else { error.kind().into() },
        )?;
    aside.into_temp_path().persist(path).map_err(|failure| failure.error)
}

/// Writes a file on the file system of `folder` but in no folder at all, so that even a kill leaves
/// nothing behind. `None` where there are no such files.
pub(crate) fn write_nameless(
    folder: &Path,
    bytes: &[u8],
    attributes: Option<&Attributes>,
) -> io::Result<Option<File>> {
    let file = nameless::create(folder, first_mode(attributes));
    file.map(|file| fill(&file, bytes, attributes).map(|()| file)).transpose()
}

/// Writes a file under a name that is free.
pub(crate) fn write_new(
    path: &Path,
    bytes: &[u8],
    attributes: Option<&Attributes>,
) -> io::Result<()> {
    let file = create(path, first_mode(attributes))?;
    fill(&file, bytes, attributes).inspect_err(|_| drop(fs::remove_file(path)))
}

/// A private file must not be open to others while it is written.
fn first_mode(attributes: Option<&Attributes>) -> u32 {
    if attributes.is_some() { 0o600 } else { 0o666 }
}

fn fill(mut file: &File, bytes: &[u8], attributes: Option<&Attributes>) -> io::Result<()> {
    file.write_all(bytes)?;
    attributes.map_or(Ok(()), |attributes| attributes.give_to(file))?;
    file.sync_all()
}

/// A rename that fails if something is at `to`.
pub(crate) fn rename_if_free(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    from.persist_noclobber(to).map_err(|failure| failure.error)
}

#[cfg(unix)]
pub(crate) use std::os::unix::fs::symlink;
#[cfg(windows)]
pub(crate) use std::os::windows::fs::symlink_file as symlink;

#[cfg(not(any(unix, windows)))]
pub(crate) fn symlink(_target: &Path, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn create(path: &Path, mode: u32) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().write(true).create_new(true).mode(mode).open(path)
}

#[cfg(not(unix))]
fn create(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(target_os = "linux")]
pub(crate) mod nameless {
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    /// `None` where the file system has no such files, or there is no `/proc` to name one through.
    pub(super) fn create(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from_raw_mode(mode)).ok()?);
        Path::new(&handle(&file)).exists().then_some(file)
    }

    pub(crate) fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) mod nameless {
    use std::{fs::File, io, path::Path};

    pub(super) fn create(_folder: &Path, _mode: u32) -> Option<File> {
        None
    }

    pub(crate) fn link(_file: &File, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
