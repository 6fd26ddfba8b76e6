//! Refusals.

mod reason;

use std::fmt;

pub use self::reason::Reason;
use crate::gate::Objection;

/// A refusal: its [`Reason`], and the file that it concerns.
///
/// It displays as a message for the model, which starts with `nothing changed: ` and says what to
/// send instead.
///
/// ```
/// use jig_edit::{Hunk, Reason};
///
/// let error = jig_edit::resolve("x = 1\nx = 1\n", &[Hunk::replace("x = 1", "x = 2")]).unwrap_err();
/// assert!(matches!(error.reason(), Reason::Ambiguous { lines, .. } if lines == &[1, 2]));
/// assert!(error.to_string().starts_with("nothing changed: hunk 1 fits 2 places"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    reason: Reason,
    /// The file, if the reason does not name it.
    within: Option<String>,
}

impl Error {
    /// [`Reason::Malformed`], for a [`Dialect`](crate::dialect::Dialect). `problem` says what is
    /// wrong and gives the right form.
    pub fn malformed(problem: impl Into<String>) -> Self {
        Reason::malformed(problem).into()
    }

    /// [`Reason::File`], for a [`Files`](crate::Files). `message` says what is wrong, and names
    /// the file.
    pub fn file(path: impl Into<String>, message: impl Into<String>) -> Self {
        Reason::File { path: path.into(), message: message.into() }.into()
    }

    /// [`Reason::TooLarge`]: there are more than `limit` of `what`, such as `bytes in the reply`.
    pub fn too_large(what: &'static str, limit: usize) -> Self {
        Reason::TooLarge { what, limit }.into()
    }

    /// What is wrong.
    pub fn reason(&self) -> &Reason {
        &self.reason
    }

    /// The file at fault, where there is one.
    pub fn path(&self) -> Option<&str> {
        match &self.reason {
            Reason::File { path, .. } => Some(path),
            _ => self.within.as_deref(),
        }
    }

    /// The name of the [reason](Self::reason) in snake case, for logs and JSON.
    pub fn code(&self) -> &'static str {
        self.reason.code()
    }

    pub(crate) fn within(self, path: &str) -> Self {
        Self { within: Some(path.to_owned()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.within {
            Some(path) => write!(f, "nothing changed: in {path}, {}", self.reason),
            None => write!(f, "nothing changed: {}", self.reason),
        }
    }
}

impl std::error::Error for Error {}

impl From<Reason> for Error {
    fn from(reason: Reason) -> Self {
        Self { reason, within: None }
    }
}

impl From<Objection> for Error {
    fn from(objection: Objection) -> Self {
        Reason::Gate(objection).into()
    }
}
