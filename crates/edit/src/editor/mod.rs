//! For editors: edits as values that keep up with a text while its user types.
//!
//! Everything here is synchronous and does no IO. It works on any [`Buffer`], such as a `String`
//! or a `ropey::Rope`, and offsets count UTF-8 bytes.
//!
//! - A [`ChangeSet`] can be applied, inverted, composed and rebased, and maps cursors.
//! - A [`Proposal`] is an edit to accept hunk by hunk. It reports conflicts with later typing.
//! - A [`Document`] follows the user's typing, reparses incrementally and checks replies.
//! - [`Documents`] lends several of them to one reply.
//! - [`lsp`] converts to and from the Language Server Protocol's positions and edits.

mod buffer;
mod change_set;
mod compose;
mod document;
mod documents;
mod error;
pub mod lsp;
mod proposal;
#[cfg(feature = "syntax")]
mod reparse;

pub use buffer::{Buffer, BufferMut};
pub use change_set::{Bias, ChangeSet};
pub use document::Document;
pub use documents::Documents;
pub use error::ChangeError;
pub use proposal::{Proposal, Status, Suggestion};
