//! The one view of a change that every stage of a review works from.

use std::borrow::Cow;
use std::path::Path;

use jig_files::{Root, Text};
use jig_syntax::Language;
use tempfile::TempDir;

use crate::diff::{MOST_FILE_BYTES, normal};
use crate::text::{digest, is_safe_path, without_comment};
use crate::{Error, FileDiff, Omission};

/// The changed files, and the whole tree after the change.
#[derive(Debug)]
pub struct Snapshot {
    pub(crate) files: Vec<FileDiff>,
    pub(crate) root: Root,
    /// What the forge could not supply, a sentence each.
    pub(crate) gaps: Vec<String>,
    /// Files of the project that an ignore file may hide from `root`.
    pub(crate) hidden: Vec<String>,
    folder: Option<TempDir>,
}

impl Snapshot {
    /// For a tree that is already in `folder`, where it is only read.
    ///
    /// # Errors
    /// If the folder cannot be opened.
    pub fn in_place(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let root = Root::new(folder.as_ref()).map_err(Error::config)?;
        Ok(Self { files: Vec::new(), root, gaps: Vec::new(), hidden: Vec::new(), folder: None })
    }

    /// With an empty, temporary tree, to be filled by [`write`](Self::write).
    ///
    /// # Errors
    /// If no temporary folder can be made.
    pub fn temporary() -> Result<Self, Error> {
        let folder = temporary_folder()?;
        let empty = Self::in_place(folder.path())?;
        Ok(Self { folder: Some(folder), ..empty })
    }

    /// Puts a file in a [temporary](Self::temporary) tree. Unsafe paths are passed over, and so are
    /// ignore files, with which a change could hide its callers.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<(), Error> {
        let name = path.rsplit('/').next().unwrap_or(path);
        if self.folder.is_none() || !is_safe_path(path) || matches!(name, ".gitignore" | ".ignore")
        {
            return Ok(());
        }
        let Ok(file) = self.root.resolve(path) else { return Ok(()) };
        let folder = file.parent().map_or(Ok(()), std::fs::create_dir_all);
        let written = folder.and_then(|()| std::fs::write(&file, content));
        written.map_err(|error| {
            Error::other(format!("cannot copy {path}: {error}")).with_source(error)
        })
    }

    /// Adds a changed file.
    pub fn push(&mut self, file: FileDiff) {
        let is_secret =
            [&file.path].into_iter().chain(&file.old_path).any(|it| jig_files::is_secret(it));
        self.files.push(match () {
            () if !is_safe_path(&file.path) => FileDiff::omitted(file.path, Omission::Unavailable),
            () if is_secret => FileDiff::omitted(file.path, Omission::Secret),
            () => file,
        });
    }

    /// Records, in a sentence, that part of the change or the tree is missing. The review is then
    /// reported as incomplete, and the gates close no finding.
    pub fn lacks(&mut self, what: impl Into<String>) {
        self.gaps.push(what.into());
    }

    pub(crate) fn file(&self, path: &str) -> Option<&FileDiff> {
        self.files.iter().find(|file| file.path == path)
    }

    /// A file's text after the change, if it may be shown.
    pub(crate) fn text(&self, path: &str) -> Option<Cow<'_, str>> {
        if let Some(file) = self.file(path) {
            return file.new.as_deref().map(Cow::Borrowed);
        }
        // A symlink could give a secret a harmless name.
        let is_own_name = self.root.relative(path).is_ok_and(|own| own == path);
        if !is_safe_path(path) || !is_own_name || jig_files::is_secret(path) {
            return None;
        }
        Some(Cow::Owned(normal(self.root.read_text(path).ok()?.as_str())))
    }

    /// A digest of the changed lines, which comments and prose do not alter.
    pub(crate) fn code_digest(&self) -> String {
        let is_prose = |path: &str| [".md", ".txt", ".rst"].iter().any(|end| path.ends_with(end));
        let files = self.files.iter().filter(|file| !is_prose(&file.path));
        let changed = files.flat_map(|file| {
            let rows = file.hunks.iter().flatten().filter(|row| row.sign() != ' ');
            rows.map(|row| without_comment(&file.path, &row.text))
        });
        digest(&changed.filter(|code| !code.is_empty()).collect::<Vec<_>>())
    }

    /// The path that the file once at `path` has now.
    pub(crate) fn follow<'a>(&'a self, path: &'a str) -> &'a str {
        let renamed = self.files.iter().find(|file| file.old_path.as_deref() == Some(path));
        renamed.filter(|_| self.file(path).is_none()).map_or(path, |file| &file.path)
    }
}

/// A file's bytes as text to review. Code that is not text is a gap, or else one stray byte in a
/// comment would hide a file from the review.
pub(crate) fn decode(path: &str, bytes: &[u8]) -> Result<String, Omission> {
    match Text::decode(bytes) {
        Ok(_) if bytes.len() > MOST_FILE_BYTES => Err(Omission::TooLarge),
        Ok(text) => Ok(text.into_string()),
        Err(_) if Language::for_path(path).is_some() => Err(Omission::Unavailable),
        Err(_) => Err(Omission::NotText),
    }
}

/// A file of rules from the base branch. One that is there but unreadable must not pass for absent.
pub(crate) fn base_text(
    path: &str,
    content: Result<Vec<u8>, Omission>,
) -> Result<Option<String>, Error> {
    let why = match content.map(|bytes| decode(path, &bytes)) {
        Ok(Ok(text)) => return Ok(Some(text)),
        Ok(Err(Omission::TooLarge)) | Err(Omission::TooLarge) => Omission::TooLarge,
        Ok(Err(_)) => Omission::NotText,
        Err(_) => return Ok(None),
    };
    Err(Error::config(format!("{path} on the base branch is {why}")))
}

pub(crate) fn temporary_folder() -> Result<TempDir, Error> {
    let folder = tempfile::Builder::new().prefix("jig-review-").tempdir();
    folder.map_err(|error| {
        Error::config(format!("cannot make a temporary folder: {error}")).with_source(error)
    })
}
