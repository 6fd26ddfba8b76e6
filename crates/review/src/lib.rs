#![doc = include_str!("../README.md")]
//!
//! Start at [`Reviewer`]. To review on another host, see [`Forge`].
//!
//! All that a review remembers is in hidden markers in its own posts. Identity, lifecycle and
//! projection are pure functions of those, so a run that is repeated or cut short converges.

mod command;
mod detect;
mod diff;
mod error;
mod finding;
mod fixer;
mod forge;
mod git;
pub mod github;
mod identity;
mod ledger;
mod local;
mod marker;
mod outcome;
mod plan;
mod projection;
mod redact;
mod render;
mod reviewer;
mod rules;
pub mod score;
mod session;
mod snapshot;
mod text;
mod versioned;

#[doc(no_inline)]
pub use async_trait::async_trait;

pub use diff::{FileDiff, Omission};
pub use error::{Error, ErrorKind};
pub use finding::{Category, Finding, Severity, Source, State};
pub use fixer::Fixer;
pub use forge::{
    Actor, Anchor, Branch, Change, Draft, DraftComment, Forge, Permission, Post, PostKind, Thread,
};
pub use local::Local;
pub use outcome::{Dropped, Outcome, Status, Unreviewed};
pub use projection::{Conclusion, Projection};
pub use reviewer::{Comment, Reviewer, Trigger};
pub use snapshot::Snapshot;
