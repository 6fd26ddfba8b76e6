//! The operations that differ between platforms.

use std::{fs, io, path::Path};

pub(crate) use platform::*;

/// Nanoseconds since the epoch, by a file system's clock.
pub(crate) type Time = i128;

/// What a file's metadata says about which version of it this is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// On Unix the inode's change time, which unlike `modified` no program can set back.
    pub(crate) changed: Time,
    modified: Option<std::time::SystemTime>,
    inode: u64,
    len: u64,
}

impl Stamp {
    pub(crate) fn of(metadata: &fs::Metadata) -> Self {
        let (changed, inode) = change_time_and_inode(metadata);
        Self { changed, modified: metadata.modified().ok(), inode, len: metadata.len() }
    }
}

/// Gives the owner back the access that a command may have taken away. A failure is left for the
/// operation that needed the access to report.
pub(crate) fn reclaim(path: &Path) {
    let Ok(metadata) = fs::symlink_metadata(path) else { return };
    let needed = if metadata.is_dir() { 0o700 } else { 0o400 };
    if !metadata.is_symlink() && mode(&metadata) & needed != needed {
        let _ = fs::set_permissions(path, permissions(&metadata, mode(&metadata) | needed));
    }
}

pub(crate) fn set_mode(file: &fs::File, mode: u32) -> io::Result<()> {
    file.set_permissions(permissions(&file.metadata()?, mode))
}

/// Whether `path` is a folder with no symlink on the way to it.
pub(crate) fn is_real_folder(path: &Path) -> bool {
    fs::canonicalize(path).is_ok_and(|real| real == path && real.is_dir())
}

/// Removes whatever is at `path`, read-only folders too, without following symlinks.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(metadata) if !metadata.is_dir() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path).or_else(|_| {
            let mut folders = vec![path.to_owned()];
            while let Some(folder) = folders.pop() {
                reclaim(&folder);
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                let inner =
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                folders.extend(inner.map(|entry| entry.path()));
            }
            fs::remove_dir_all(path)
        }),
    }
}

#[cfg(unix)]
mod platform {
    pub(crate) use std::os::unix::fs::symlink;
    use std::{
        ffi::OsStr,
        fs, io,
        os::unix::{
            ffi::OsStrExt,
            fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
            process::ExitStatusExt,
        },
        path::{Path, PathBuf},
        process::ExitStatus,
    };

    use super::Time;
    use crate::Exit;

    pub(crate) fn mode(metadata: &fs::Metadata) -> u32 {
        metadata.mode() & 0o777
    }

    pub(super) fn permissions(_: &fs::Metadata, mode: u32) -> fs::Permissions {
        fs::Permissions::from_mode(mode)
    }

    pub(super) fn change_time_and_inode(metadata: &fs::Metadata) -> (Time, u64) {
        let nanos =
            Time::from(metadata.ctime()) * 1_000_000_000 + Time::from(metadata.ctime_nsec());
        (nanos, metadata.ino())
    }

    pub(crate) fn exit(status: ExitStatus) -> Exit {
        status.signal().map_or_else(|| Exit::Code(status.code().unwrap_or(-1)), Exit::Signal)
    }

    pub(crate) fn is_ours(metadata: &fs::Metadata) -> bool {
        metadata.uid() == rustix::process::geteuid().as_raw()
    }

    pub(crate) fn is_executable(path: &Path) -> bool {
        rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
    }

    pub(crate) fn private_folder() -> fs::DirBuilder {
        let mut builder = fs::DirBuilder::new();
        builder.mode(0o700);
        builder
    }

    /// Makes a new file with `mode`, less the umask.
    pub(crate) fn create(path: &Path, mode: u32) -> io::Result<fs::File> {
        fs::File::options().write(true).create_new(true).mode(mode).open(path)
    }

    /// Opens a file for reading, safely even if it has just become a symlink or a pipe.
    pub(crate) fn open(path: &Path) -> io::Result<fs::File> {
        fs::File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
    }

    pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        OsStr::from_bytes(bytes).into()
    }

    pub(crate) fn path_to_bytes(path: &Path) -> Vec<u8> {
        path.as_os_str().as_bytes().to_vec()
    }
}

#[cfg(not(unix))]
mod platform {
    use std::{
        fs, io,
        path::{Path, PathBuf},
        process::ExitStatus,
        time::UNIX_EPOCH,
    };

    use super::Time;
    use crate::Exit;

    pub(crate) fn symlink(_: impl AsRef<Path>, _: impl AsRef<Path>) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "symlinks are only supported on Unix"))
    }

    pub(crate) fn mode(metadata: &fs::Metadata) -> u32 {
        if metadata.permissions().readonly() { 0o444 } else { 0o644 }
    }

    pub(super) fn permissions(metadata: &fs::Metadata, mode: u32) -> fs::Permissions {
        let mut permissions = metadata.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        permissions
    }

    pub(super) fn change_time_and_inode(metadata: &fs::Metadata) -> (Time, u64) {
        let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        (age.map_or(Time::MAX, |age| age.as_nanos() as Time), 0)
    }

    pub(crate) fn exit(status: ExitStatus) -> Exit {
        Exit::Code(status.code().unwrap_or(-1))
    }

    pub(crate) fn is_ours(_: &fs::Metadata) -> bool {
        true
    }

    pub(crate) fn is_executable(_: &Path) -> bool {
        true
    }

    pub(crate) fn private_folder() -> fs::DirBuilder {
        fs::DirBuilder::new()
    }

    pub(crate) fn create(path: &Path, _: u32) -> io::Result<fs::File> {
        fs::File::create_new(path)
    }

    pub(crate) fn open(path: &Path) -> io::Result<fs::File> {
        fs::File::open(path)
    }

    pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }

    pub(crate) fn path_to_bytes(path: &Path) -> Vec<u8> {
        path.to_string_lossy().replace('\\', "/").into_bytes()
    }
}
