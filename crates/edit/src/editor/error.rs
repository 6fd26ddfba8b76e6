use std::ops::Range;

use super::lsp::Position;
use crate::edit::InvalidChange;

/// Why changes could not be made, moved or converted. Nothing was changed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// The ranges do not fit the text.
    #[error(transparent)]
    Invalid(#[from] InvalidChange),
    /// The text has another length than the changes expect, or other content where they apply.
    #[error("the changes were made for another version of the text")]
    OtherText,
    /// Someone else changed the same place.
    #[error("bytes {range:?} have been changed in the meantime")]
    #[non_exhaustive]
    Conflict {
        /// The change or suggestion that cannot be made.
        range: Range<usize>,
    },
    /// The suggestion has been accepted or rejected already, or there is no such one.
    #[error("suggestion {index} is not open")]
    #[non_exhaustive]
    NotOpen {
        /// As it was given.
        index: usize,
    },
    /// The suggestion to revert has not been accepted, or there is no such one.
    #[error("suggestion {index} has not been accepted")]
    #[non_exhaustive]
    NotAccepted {
        /// As it was given.
        index: usize,
    },
    /// An LSP position lies inside a character, a sign that the two sides count differently.
    #[error(
        "position {}:{} is inside a character; check the position encoding",
        position.line,
        position.character
    )]
    #[non_exhaustive]
    InsideCharacter {
        /// As it was given.
        position: Position,
    },
}
