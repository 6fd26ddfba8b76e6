//! Where a plan reads its files from.

use std::collections::BTreeMap;

use crate::Error;
use crate::gate::Subject;

/// Some named texts: a map, an editor's [`Documents`](crate::editor::Documents), or a folder.
pub trait Files {
    /// The text of a file, or `None` if there is none. Each file is read once, by its
    /// [`name`](Self::name).
    ///
    /// # Errors
    /// [`Error::file`] if the file cannot be edited, as when it is not text.
    fn read(&mut self, path: &str) -> Result<Option<String>, Error>;

    /// The one name of a file that a reply may spell in several ways. By default `.` and `..` are
    /// resolved, and a backslash is a slash.
    ///
    /// # Errors
    /// [`Error::file`] for a path that is out of bounds. By default that is one that is absolute,
    /// leaves the root or enters `.git`.
    fn name(&mut self, path: &str) -> Result<String, Error> {
        let refuse = |why: &str| Error::file(path, format!("`{path}` {why}"));
        if path.starts_with(['/', '\\']) || path.get(1..2) == Some(":") {
            return Err(outside(path));
        }
        let mut parts = Vec::new();
        for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            if part.eq_ignore_ascii_case(".git") {
                return Err(refuse("belongs to .git, which is off limits"));
            } else if part == ".." {
                parts.pop().ok_or_else(|| outside(path))?;
            } else {
                parts.push(part);
            }
        }
        if parts.is_empty() { Err(refuse("is a folder, not a file")) } else { Ok(parts.join("/")) }
    }

    /// Like [`name`](Self::name), for a file that is to be deleted or renamed. Where there are
    /// symbolic links, this must not give the name of a link's target.
    ///
    /// # Errors
    /// As for [`name`](Self::name).
    fn entry(&mut self, path: &str) -> Result<String, Error> {
        self.name(path)
    }

    /// The names of the files, if they can be listed. They serve to notice a whole file that is
    /// sent without its folders, so the list may be incomplete.
    fn list(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// A parse of the text that [`read`](Self::read) gave, if one is at hand. The new text is then
    /// parsed incrementally.
    #[cfg(feature = "syntax")]
    fn parse(&mut self, _path: &str) -> Option<jig_syntax::Parse> {
        None
    }

    /// Told of each edit that the gates pass, so that its new parse can be kept. A later file may
    /// still refuse the plan.
    fn passed(&mut self, _subject: &Subject<'_>) {}
}

pub(crate) fn outside(path: &str) -> Error {
    let advice = "use a path relative to the project's root";
    Error::file(path, format!("`{path}` leads outside the project; {advice}"))
}

impl<F: Files + ?Sized> Files for &mut F {
    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        (**self).read(path)
    }

    fn name(&mut self, path: &str) -> Result<String, Error> {
        (**self).name(path)
    }

    fn entry(&mut self, path: &str) -> Result<String, Error> {
        (**self).entry(path)
    }

    fn list(&mut self) -> Vec<String> {
        (**self).list()
    }

    #[cfg(feature = "syntax")]
    fn parse(&mut self, path: &str) -> Option<jig_syntax::Parse> {
        (**self).parse(path)
    }

    fn passed(&mut self, subject: &Subject<'_>) {
        (**self).passed(subject);
    }
}

impl Files for BTreeMap<String, String> {
    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        Ok(self.get(path).cloned())
    }

    fn list(&mut self) -> Vec<String> {
        self.keys().cloned().collect()
    }
}
