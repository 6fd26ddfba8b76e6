//! An open file.

use std::path::{Component, Path, PathBuf};
use std::{borrow::Cow, ops::Range};

#[cfg(feature = "syntax")]
use jig_syntax::{Parse, Tree};

#[cfg(feature = "syntax")]
use super::reparse::Reparser;
use super::{Buffer, BufferMut, ChangeError, ChangeSet, buffer::whole};
use crate::edit::{Change, InvalidChange};
use crate::gate::Gates;
#[cfg(feature = "syntax")]
use crate::gate::Subject;
use crate::{Error, FileEdit, Files, Reason, Reply, Resolver, plan};

/// A copy of an open file that follows the user's typing, and checks replies against it.
///
/// With the `syntax` feature it keeps a parse. Typing only notes what changed: the text is parsed
/// again, incrementally, when something next needs the tree.
///
/// ```
/// use jig_edit::Reply;
/// use jig_edit::editor::{Document, Proposal};
///
/// let mut document = Document::new("wait.py", "retries = 1\n");
/// document.replace(0..0, "import time\n")?;
///
/// let reply = Reply::parse("<<<<<<< SEARCH\nretries = 1\n=======\nretries = 3\n>>>>>>> REPLACE\n")?;
/// let checked = document.plan(&reply)?;
/// Proposal::new(&checked.edit).accept_all(&mut document)?;
/// assert_eq!(document.text(), "import time\nretries = 3\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Document {
    path: String,
    text: String,
    gates: Gates,
    #[cfg(feature = "syntax")]
    reparser: Reparser,
}

impl Document {
    /// With the default gates. `path` tells the language, and is what replies call the file.
    pub fn new(path: impl Into<String>, text: &(impl Buffer + ?Sized)) -> Self {
        Self {
            path: path.into(),
            text: whole(text).into_owned(),
            gates: Gates::default(),
            #[cfg(feature = "syntax")]
            reparser: Reparser::default(),
        }
    }

    /// Replaces the gates, as a host does to bring its own parser.
    #[must_use]
    pub fn gates(self, gates: Gates) -> Self {
        Self { gates, ..self }
    }

    /// The path that it was given.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The text as it is now.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Makes one change, such as a keystroke. For several, [apply](ChangeSet::apply) a set.
    ///
    /// # Errors
    /// If `range` is reversed, passes the end or splits a character.
    pub fn replace(&mut self, range: Range<usize>, text: &str) -> Result<ChangeSet, ChangeError> {
        let changes = ChangeSet::new(self, [Change::new(range, text)])?;
        changes.apply(self)?;
        Ok(changes)
    }

    /// The syntax tree of the text. `None` for an unknown language or a text past the limits.
    #[cfg(feature = "syntax")]
    pub fn tree(&mut self) -> Option<Tree<'_>> {
        Some(self.reparser.parse(&self.path, &self.text)?.tree(&self.text))
    }

    /// An index of the text, to [locate](Resolver::locate) hunks in while a reply arrives.
    pub fn resolver(&mut self) -> Resolver<'_> {
        let resolver = Resolver::new(&self.path, &self.text);
        #[cfg(feature = "syntax")]
        if let Some(parse) = self.reparser.parse(&self.path, &self.text) {
            return resolver.with_parse(parse);
        }
        resolver
    }

    /// The edit that `reply` makes to this document, once the gates have passed it. The text stays
    /// as it is. Edits that name no file are taken to mean this one.
    ///
    /// # Errors
    /// Any refusal of [`plan`], and [`Reason::File`] if the reply concerns another file, or deletes
    /// or renames this one. For those, use [`Documents`](super::Documents).
    pub fn plan(&mut self, reply: &Reply) -> Result<FileEdit, Error> {
        let (reply, gates) = (reply.clone().assume_path(&self.path), self.gates.clone());
        match plan(&reply, self, &gates)?.into_files().pop() {
            Some(file) if file.new_path.is_some() => Ok(file),
            Some(_) => Err(self.only_edits(&self.path)),
            None => Err(Reason::NoChange.into()),
        }
    }

    fn only_edits(&self, path: &str) -> Error {
        let message = format!("only the text of `{}` can be edited here", self.path);
        Error::file(path, message)
    }
}

/// The one file that there is. If its path is absolute, any relative path that it ends in names it.
impl Files for Document {
    fn name(&mut self, path: &str) -> Result<String, Error> {
        let plain = |path: &str| -> PathBuf {
            Path::new(path).components().filter(|part| *part != Component::CurDir).collect()
        };
        let (ours, theirs) = (plain(&self.path), plain(path));
        if ours == theirs
            || ours.has_root() && theirs.file_name().is_some() && ours.ends_with(theirs)
        {
            Ok(self.path.clone())
        } else {
            Err(self.only_edits(path))
        }
    }

    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        self.name(path).map(|_| Some(self.text.clone()))
    }

    #[cfg(feature = "syntax")]
    fn parse(&mut self, _path: &str) -> Option<Parse> {
        self.reparser.parse(&self.path, &self.text)
    }

    #[cfg(feature = "syntax")]
    fn passed(&mut self, subject: &Subject<'_>) {
        if subject.edit().old_text() == self.text
            && subject.path() == self.path
            && let Some(parse) = subject.new_parse()
        {
            self.reparser.expect(parse, subject.edit());
        }
    }
}

impl Buffer for Document {
    fn byte_len(&self) -> usize {
        self.text.len()
    }

    fn text_in(&self, range: Range<usize>) -> Option<Cow<'_, str>> {
        self.text.text_in(range)
    }
}

impl BufferMut for Document {
    fn splice(&mut self, changes: &[Change]) -> Result<(), InvalidChange> {
        #[cfg(feature = "syntax")]
        if let Ok(changes) = ChangeSet::new(&self.text, changes.to_vec()) {
            self.reparser.note(&changes);
        }
        self.text.splice(changes)
    }
}
