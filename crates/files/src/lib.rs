#![doc = include_str!("../README.md")]
//!
//! Start at [`Root`].

mod atomic;
mod encoding;
mod entry;
mod error;
mod folder;
mod root;
mod secret;
mod text;
mod transaction;

pub use atomic::write_atomic;
pub use error::Error;
pub use root::Root;
pub use secret::is_secret;
pub use text::{Text, TextError};
pub use transaction::{Interrupted, Link, Transaction, Undo};

/// For Jig's other crates. This is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::folder::FolderKind;
}
