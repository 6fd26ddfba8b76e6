//! Several open files, for a reply that may concern any of them.

use std::fmt;

use super::Document;
use crate::gate::Subject;
use crate::{Error, Files};

/// Open documents, lent to [`plan`](crate::plan()) as its [`Files`]. Their texts stay as they are.
///
/// Their paths should be relative to the project's root, as a reply's are. A file that is not open
/// is refused, since it may exist, unless [`or`](Self::or) says where to find it.
///
/// ```
/// use jig_edit::editor::{Document, Documents};
/// use jig_edit::{Reply, gate::Gates, plan};
///
/// let mut open = [Document::new("a.py", "x = 1\n"), Document::new("b.py", "y = 1\n")];
/// let reply = Reply::parse(r#"{"path": "b.py", "old": "y = 1", "new": "y = 2"}"#)?;
/// let plan = plan(&reply, &mut Documents::new(&mut open), &Gates::default())?;
/// assert_eq!(plan.files()[0].path(), "b.py");
/// # Ok::<(), jig_edit::Error>(())
/// ```
pub struct Documents<'a> {
    /// Each under the name that `rest` has for its path.
    open: Vec<(String, &'a mut Document)>,
    rest: Box<dyn Files + 'a>,
}

/// What is behind the documents if nothing else is.
struct NotOpen;

impl<'a> Documents<'a> {
    /// Borrows `documents`. The gates that judge the reply are the plan's, not their own.
    pub fn new(documents: impl IntoIterator<Item = &'a mut Document>) -> Self {
        Self::over(documents, NotOpen)
    }

    /// Reads the files that are not open from `rest`, such as `Workspace::files`. That also names
    /// the documents, so with a folder their paths may be absolute.
    #[must_use]
    pub fn or(self, rest: impl Files + 'a) -> Self {
        Self::over(self.open.into_iter().map(|(_, document)| document), rest)
    }

    fn over(
        documents: impl IntoIterator<Item = &'a mut Document>,
        mut rest: impl Files + 'a,
    ) -> Self {
        let named = |document: &'a mut Document| {
            (rest.name(document.path()).unwrap_or_else(|_| document.path().to_owned()), document)
        };
        Self { open: documents.into_iter().map(named).collect(), rest: Box::new(rest) }
    }

    fn find(&mut self, name: &str) -> Option<&mut Document> {
        self.open.iter_mut().find(|(own, _)| own == name).map(|(_, document)| &mut **document)
    }
}

impl Files for Documents<'_> {
    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        match self.find(path) {
            Some(document) => Ok(Some(document.text().to_owned())),
            None => self.rest.read(path),
        }
    }

    fn name(&mut self, path: &str) -> Result<String, Error> {
        // A document may be open from outside the project.
        self.rest.name(path).or_else(|error| self.find(path).map(|_| path.to_owned()).ok_or(error))
    }

    fn entry(&mut self, path: &str) -> Result<String, Error> {
        self.rest.entry(path)
    }

    fn list(&mut self) -> Vec<String> {
        let mut names = self.rest.list();
        names.extend(self.open.iter().map(|(name, _)| name.clone()));
        names.sort_unstable();
        names.dedup();
        names
    }

    #[cfg(feature = "syntax")]
    fn parse(&mut self, path: &str) -> Option<jig_syntax::Parse> {
        match self.find(path) {
            Some(document) => document.parse(path),
            None => self.rest.parse(path),
        }
    }

    fn passed(&mut self, subject: &Subject<'_>) {
        match self.find(subject.path()) {
            Some(document) => document.passed(subject),
            None => self.rest.passed(subject),
        }
    }
}

impl Files for NotOpen {
    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        Err(Error::file(path, format!("`{path}` is not open, and only open files can be edited")))
    }
}

impl fmt::Debug for Documents<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.open.iter().map(|(name, _)| name).collect();
        f.debug_struct("Documents").field("open", &names).finish_non_exhaustive()
    }
}
