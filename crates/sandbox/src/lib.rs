#![doc = include_str!("../README.md")]
//!
//! Start at [`Scratch`] and [`Confined`]. To run commands in a way of your own, see [`Sandbox`].

mod allowlisted;
mod command;
mod confined;
mod error;
mod excerpt;
mod grant;
#[doc(hidden)]
pub mod internal;
mod os;
mod patch;
mod run;
mod scratch;

#[doc(no_inline)]
pub use async_trait::async_trait;
#[doc(no_inline)]
pub use jig_files::Root;

pub use allowlisted::{Allowlisted, Approver};
pub use command::{Command, Exit, Output};
pub use confined::{Backend, Confined};
pub use error::Error;
pub use excerpt::excerpt;
pub use grant::{Grant, Grants};
pub use patch::{FileChange, Patch};
pub use run::{Sandbox, Unconfined};
pub use scratch::{Merged, Scratch, Snapshot};
