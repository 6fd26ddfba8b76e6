#![doc = include_str!("../README.md")]
//!
//! Start at [`Reply::parse`] and [`plan()`], or for an editor at [`editor`].

mod anchor;
pub mod dialect;
mod edit;
pub mod editor;
mod error;
mod family;
pub mod gate;
mod hunk;
pub mod limits;
mod operation;
mod outline;
mod plan;
mod recovery;
mod reply;
mod resolve;
mod row;
mod source;
mod stream;
mod text;
mod view;
#[cfg(feature = "files")]
pub mod workspace;
mod write;

pub use edit::{Change, Edit, InvalidChange};
pub use error::{Error, Reason};
pub use hunk::Hunk;
/// The types behind [`workspace`].
#[cfg(feature = "files")]
pub use jig_files as files;
/// The trees that gates and documents give, and the languages.
#[cfg(feature = "syntax")]
pub use jig_syntax as syntax;
pub use operation::{Action, Operation};
pub use plan::{FileEdit, Files, Plan, plan};
pub use recovery::Recovery;
pub use reply::Reply;
pub use resolve::{Resolved, Resolver, resolve};
pub use stream::Stream;
pub use view::{counted, numbered};
