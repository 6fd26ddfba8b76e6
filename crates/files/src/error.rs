use std::{
    io,
    path::{Path, PathBuf},
};

use crate::TextError;

/// Why a path could not be used. Each `path` is spelled as the caller gave it.
///
/// A model may be shown only the message, so that includes any `cause`, and `source` does not
/// repeat it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    /// Nothing has that name.
    #[error("`{path}` does not exist")]
    #[non_exhaustive]
    NotFound { path: String },
    /// The name is taken.
    #[error("`{path}` already exists")]
    #[non_exhaustive]
    Exists { path: String },
    /// Something else wrote, made or removed the file in the meantime.
    #[error("`{path}` has changed since it was read; read it again")]
    #[non_exhaustive]
    Changed { path: String },
    /// A commit failed part of the way, and so did putting `path` back.
    #[error("{cause}; and `{path}` could not be put back{}", kept_at(backup.as_deref()))]
    #[non_exhaustive]
    NotRestored { path: String, backup: Option<PathBuf>, cause: Box<Error> },
    /// A folder was needed.
    #[error("`{path}` is not a folder")]
    #[non_exhaustive]
    NotAFolder { path: String },
    /// What the path takes for a folder is a file.
    #[error("`{path}` cannot exist, as one of the folders on its way is a file")]
    #[non_exhaustive]
    UnderAFile { path: String },
    /// A file was needed.
    #[error("`{path}` is a folder, not a file")]
    #[non_exhaustive]
    IsAFolder { path: String },
    /// A pipe, socket or device, which could block for ever.
    #[error("`{path}` is not a regular file")]
    #[non_exhaustive]
    NotAFile { path: String },
    /// The path leaves the root, by `..`, by being absolute or through a symlink.
    #[error("`{path}` leads outside the project; use a path relative to the project's root")]
    #[non_exhaustive]
    Outside { path: String },
    /// The path enters `.git`, where a write could plant a hook.
    #[error("`{path}` belongs to .git, which is off limits")]
    #[non_exhaustive]
    GitFolder { path: String },
    /// The name is that of the journal which a commit keeps.
    #[error("`{path}` is reserved for the record of an edit in progress; use another name")]
    #[non_exhaustive]
    Reserved { path: String },
    /// The root holds a journal that was copied there, is damaged, or names paths outside it.
    #[error(
        "`.jig-journal` records an unfinished edit from another copy of the project, or is damaged; check the files that it names, then delete it"
    )]
    UnknownJournal,
    /// The root holds a journal in a format that came after this crate.
    #[error(
        "`.jig-journal` records an unfinished edit in format {version}, which is newer than this Jig reads; run the newer Jig here to finish it"
    )]
    #[non_exhaustive]
    NewerJournal { version: u32 },
    /// Following the path's symlinks does not end.
    #[error("`{path}` is a loop of symbolic links")]
    #[non_exhaustive]
    LinkLoop { path: String },
    /// The content is not text, or does not fit the file's encoding.
    #[error("`{path}`: {cause}")]
    #[non_exhaustive]
    Text { path: String, cause: TextError },
    /// The operating system refused.
    #[error("`{path}`: {cause}")]
    #[non_exhaustive]
    Io { path: String, cause: io::Error },
}

impl Error {
    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        let path = shown(path);
        match cause.kind() {
            io::ErrorKind::NotFound => Self::NotFound { path },
            io::ErrorKind::NotADirectory => Self::UnderAFile { path },
            _ => Self::Io { path, cause },
        }
    }

    pub(crate) fn text(path: &Path, cause: TextError) -> Self {
        Self::Text { path: shown(path), cause }
    }
}

fn kept_at(backup: Option<&Path>) -> String {
    backup.map(|path| format!(": what it held is in `{}`", path.display())).unwrap_or_default()
}

pub(crate) fn shown(path: &Path) -> String {
    if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() }
}
