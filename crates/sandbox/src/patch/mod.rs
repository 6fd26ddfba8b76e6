mod apply;
mod binary;
mod combine;
mod diff;
pub(crate) mod stored;

use std::{
    collections::HashSet,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use jig_files::Root;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The changes made in a scratch tree. Cheap to clone, and independent of that tree.
///
/// It displays as a diff that `git apply` accepts in the origin. If the origin is a subfolder of a
/// repository, the diff's paths start at the repository's top, because git silently skips any others.
/// The alternate form, `{:#}`, is for people: it shows UTF-16 and legacy encodings as text.
///
/// Its serde form is versioned and loses nothing, so another process can [`apply`](Self::apply) it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "stored::Stored", try_from = "stored::Stored")]
pub struct Patch {
    files: Arc<[FileChange]>,
    repository_prefix: PathBuf,
}

/// One file or symlink that was created, changed or deleted. A symlink's content is its target.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub(crate) path: PathBuf,
    pub(crate) before: Option<Version>,
    pub(crate) after: Option<Version>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) kind: Kind,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    File,
    Executable,
    Link,
}

impl Kind {
    pub(crate) fn of_file(mode: u32) -> Self {
        if mode & 0o100 == 0 { Self::File } else { Self::Executable }
    }

    /// The nearest to `mode` that a file of this kind can have.
    pub(crate) fn mode_from(self, mode: u32) -> u32 {
        match self {
            kind if kind == Self::of_file(mode) => mode,
            // Whoever may read it may run it.
            Self::Executable => mode | 0o100 | (mode & 0o044) >> 2,
            _ => mode & !0o111,
        }
    }
}

impl Patch {
    pub(crate) fn new(files: Vec<FileChange>, repository_prefix: PathBuf) -> Self {
        if files.is_empty() {
            Self::default()
        } else {
            Self { files: files.into(), repository_prefix }
        }
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The changes, sorted by path.
    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    /// Makes all of the changes under `root`, or none.
    ///
    /// Fails with [`Error::Conflict`] if any of the files is no longer as the scratch tree found it.
    pub fn apply(&self, root: impl AsRef<Path>) -> Result<(), Error> {
        let root = Root::new(root.as_ref())?;
        if self.is_empty() { Ok(()) } else { apply::apply(root.path(), &self.files) }
    }
}

/// The first of the sorted `files` that no scratch tree could have given.
fn impossible(files: &[FileChange]) -> Option<&Path> {
    let (mut named, mut written) = (HashSet::new(), HashSet::new());
    for FileChange { path, before, after } in files {
        // A file beneath a symlink of the same patch would be written wherever that leads.
        let is_beneath = after.is_some() && path.ancestors().any(|it| written.contains(it));
        if is_beneath || before == after || path.as_os_str().is_empty() || !named.insert(path) {
            return Some(path);
        }
        written.extend(after.as_ref().map(|_| path.as_path()));
    }
    None
}

impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|change| diff::write(f, &self.repository_prefix, change))
    }
}

impl FileChange {
    /// The path, relative to the project's root.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The old content; `None` if the file was created.
    pub fn before(&self) -> Option<&[u8]> {
        self.before.as_ref().map(|version| &*version.bytes)
    }

    /// The new content; `None` if the file was deleted.
    pub fn after(&self) -> Option<&[u8]> {
        self.after.as_ref().map(|version| &*version.bytes)
    }
}
