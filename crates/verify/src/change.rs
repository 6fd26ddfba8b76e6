use std::collections::BTreeMap;

use jig_files::{Root, Text};
use jig_sandbox::Patch;

/// One file's text before and after a change. A rename is a deletion and a creation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The relative, `/`-separated path.
    pub path: String,
    /// `None` if the file was created.
    pub before: Option<String>,
    /// `None` if the file was deleted.
    pub after: Option<String>,
}

impl Change {
    /// The change of the file `path`. A side on which it is absent is `None`.
    pub fn new(path: impl Into<String>, before: Option<String>, after: Option<String>) -> Self {
        Self { path: path.into(), before, after }
    }

    /// The changes in `patch`. A file that is not text counts as empty.
    pub fn of_patch(patch: &Patch) -> Vec<Self> {
        let text = |bytes| Text::decode(bytes).map(Text::into_string).unwrap_or_default();
        let changes = patch.files().iter().map(|file| Self {
            path: file.path().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            before: file.before().map(text),
            after: file.after().map(text),
        });
        changes.collect()
    }

    pub(crate) fn old_text(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    pub(crate) fn new_text(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }
}

/// A project's files, for the [`gates`](crate::gates()) to look into.
pub trait Files {
    /// The relative, `/`-separated path of every file.
    fn paths(&self) -> Vec<String>;

    /// A file's text, or `None` if it is not there or is not text.
    fn read(&self, path: &str) -> Option<String>;
}

impl Files for Root {
    fn paths(&self) -> Vec<String> {
        self.files()
    }

    fn read(&self, path: &str) -> Option<String> {
        self.read_text(path).ok().map(Text::into_string)
    }
}

impl Files for BTreeMap<String, String> {
    fn paths(&self) -> Vec<String> {
        self.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> Option<String> {
        self.get(path).cloned()
    }
}
