//! Checks on an edit that has found its place but is not yet written.
//!
//! A [`Gate`] judges a [`Subject`], and objects only to what the edit itself introduces. [`Gates`]
//! is a set of them, in which each either refuses or warns.

mod empty;
#[cfg(feature = "syntax")]
mod lints;
#[cfg(feature = "syntax")]
mod mapping;
mod objection;
#[cfg(feature = "syntax")]
mod parse;
mod placeholder;
mod set;
mod subject;

pub use empty::EmptyGate;
#[cfg(feature = "syntax")]
pub use lints::{DuplicateGate, RemovalGate, UndefinedGate, UnreachableGate};
pub use objection::{Objection, ObjectionKind};
#[cfg(feature = "syntax")]
pub use parse::ParseGate;
pub use placeholder::PlaceholderGate;
pub use set::{Gates, Passed};
pub use subject::Subject;

/// A reason to refuse an edit, or to warn of it.
///
/// ```
/// use jig_edit::Edit;
/// use jig_edit::gate::{Gate, Gates, Objection, Subject};
///
/// struct NoTodo;
///
/// impl Gate for NoTodo {
///     fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
///         match subject.added_lines().find(|(_, text)| text.contains("TODO")) {
///             Some((line, _)) => Err(Objection::new("do it instead of a TODO").with_line(line)),
///             None => Ok(()),
///         }
///     }
/// }
///
/// let gates = Gates::default().refuse(NoTodo);
/// let check = |old, new| gates.check(&Subject::new("a.py", &Edit::between(old, new)));
/// assert!(check("x = 1\n", "x = 1  # TODO\n").is_err());
/// assert!(check("# TODO\nx = 1\n", "# TODO\nx = 2\n").is_ok());
/// ```
pub trait Gate: Send + Sync {
    /// Judges one edit to one file.
    ///
    /// # Errors
    /// What the edit does wrong.
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection>;

    /// Whether [`check`](Self::check) judges the syntax of this subject. A host's own parse gate
    /// says so here, and [`Passed::parsed`] reports it.
    fn parses(&self, _subject: &Subject<'_>) -> bool {
        false
    }
}

impl<G: Gate + ?Sized> Gate for std::sync::Arc<G> {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        (**self).check(subject)
    }

    fn parses(&self, subject: &Subject<'_>) -> bool {
        (**self).parses(subject)
    }
}

impl<G: Gate + ?Sized> Gate for Box<G> {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        (**self).check(subject)
    }

    fn parses(&self, subject: &Subject<'_>) -> bool {
        (**self).parses(subject)
    }
}
