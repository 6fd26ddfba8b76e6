//! The formats in which models write edits, and how to add one.
//!
//! A reply is read from the top. At each line every [`Dialect`] is asked whether an edit starts
//! there, and what none of them claims is prose.

mod calls;
mod diff_rows;
mod json;
mod lines;
mod patch;
mod paths;
mod scanner;
mod search_replace;
mod unified;
mod whole_file;

use std::fmt;
use std::sync::Arc;

pub use self::calls::Json;
pub use self::patch::ApplyPatch;
pub(crate) use self::scanner::Scanner;
pub use self::search_replace::SearchReplace;
pub use self::unified::UnifiedDiff;
pub use self::whole_file::WholeFile;
use crate::{Error, Operation};

/// A way of writing edits.
///
/// ```
/// use jig_edit::dialect::{Block, Cursor, Dialect, Dialects};
/// use jig_edit::{Action, Error, Hunk, Operation, Reply};
///
/// /// `SWAP path old new`
/// struct Swap;
///
/// impl Dialect for Swap {
///     fn read(&self, at: &Cursor<'_>) -> Result<Option<Block>, Error> {
///         let ["SWAP", path, old, new] = at.line().split(' ').collect::<Vec<_>>()[..] else {
///             return Ok(None);
///         };
///         let operation = Operation::new(path, Action::Edit(Hunk::replace(old, new)));
///         Ok(Some(Block::complete(at.line().len(), vec![operation])))
///     }
/// }
///
/// let reply = Reply::parse_with("Easy:\nSWAP a.py 1 2\n", &Dialects::default().with(Swap))?;
/// assert_eq!(reply.operations()[0].path, "a.py");
/// # Ok::<(), Error>(())
/// ```
pub trait Dialect: Send + Sync {
    /// The edits that start on the cursor's line, if any do. This is asked at every line of prose,
    /// so it should say no without reading far.
    ///
    /// # Errors
    /// If an edit in this dialect does start here, but breaks its rules.
    fn read(&self, at: &Cursor<'_>) -> Result<Option<Block>, Error>;
}

impl<D: Dialect + ?Sized> Dialect for Arc<D> {
    fn read(&self, at: &Cursor<'_>) -> Result<Option<Block>, Error> {
        (**self).read(at)
    }
}

impl<D: Dialect + ?Sized> Dialect for Box<D> {
    fn read(&self, at: &Cursor<'_>) -> Result<Option<Block>, Error> {
        (**self).read(at)
    }
}

/// A place in a reply: the start of a line, or the end of an edit.
#[derive(Debug, Clone, Copy)]
pub struct Cursor<'r> {
    prose: &'r str,
    rest: &'r str,
    line: &'r str,
    last_path: &'r str,
    is_fenced: bool,
    is_final: bool,
}

impl<'r> Cursor<'r> {
    /// The text from here to the end of the line, without the ending.
    pub fn line(&self) -> &'r str {
        self.line
    }

    /// The text from here on.
    pub fn rest(&self) -> &'r str {
        self.rest
    }

    /// The file that an edit here is for, if it names none itself: the one named just above, or
    /// else that of the edit before. Empty if there is neither.
    pub fn path(&self) -> String {
        paths::above(self.prose, self.last_path).unwrap_or(self.last_path).to_owned()
    }

    /// Whether the reply has arrived in full. If not, its last line may be unfinished.
    pub fn is_final(&self) -> bool {
        self.is_final
    }
}

/// What a [`Dialect`] read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    /// `None` if the text ended first.
    length: Option<usize>,
    operations: Vec<Operation>,
}

impl Block {
    /// Edits that take up `length` bytes from the cursor. With no operations, text to pass over.
    pub fn complete(length: usize, operations: Vec<Operation>) -> Self {
        Self { length: Some(length), operations }
    }

    /// Edits within which the text ends. The last operation is as much as there is of it.
    /// In a reply that has arrived in full, this is [`Reason::CutShort`](crate::Reason::CutShort).
    pub fn unfinished(operations: Vec<Operation>) -> Self {
        Self { length: None, operations }
    }
}

/// The dialects to look for. The default is all the built-in ones. Cloning is cheap.
#[derive(Clone)]
pub struct Dialects(Vec<Arc<dyn Dialect>>);

impl Default for Dialects {
    fn default() -> Self {
        Self::none()
            .with(WholeFile)
            .with(Json)
            .with(UnifiedDiff)
            .with(ApplyPatch)
            .with(SearchReplace)
    }
}

impl Dialects {
    /// No dialect at all.
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// Adds a dialect, which is asked before those already there.
    #[must_use]
    pub fn with(mut self, dialect: impl Dialect + 'static) -> Self {
        self.0.insert(0, Arc::new(dialect));
        self
    }
}

impl fmt::Debug for Dialects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Dialects").field(&self.0.len()).finish()
    }
}
