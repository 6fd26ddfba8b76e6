#![doc = include_str!("../README.md")]
//!
//! Start at [`Verifier`]. To check a project in a way of your own, see [`Check`].

mod assessment;
mod blocked;
mod cache;
mod calls;
mod change;
mod check;
mod command;
mod dependencies;
mod describe;
mod error;
mod evidence;
mod failure;
mod family;
mod gates;
mod hollow;
mod intent;
mod judges;
mod reach;
mod report;
mod rollback;
mod runners;
mod signatures;
mod strays;
mod suspects;
mod unstarted;
mod usual;
mod verifier;
mod words;
mod written;

#[doc(no_inline)]
pub use async_trait::async_trait;

pub use assessment::{Assessment, Verdict};
pub use change::{Change, Files};
pub use check::{Check, Scope};
pub use command::CommandCheck;
pub use error::Error;
pub use evidence::Evidence;
pub use gates::{Hit, HitKind, gates};
pub use intent::Intent;
pub use report::{Coverage, Location, Outcome, Report, Test, TestOutcome};
pub use signatures::changed_signatures;
pub use suspects::Suspect;
pub use usual::usual_check;
pub use verifier::{Verifier, VerifierBuilder};
pub use written::{Trial, WrittenCheck};

/// What Jig's other crates need of this one. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::judges::{RestoredTests, early_exit, restore_tests, with_tests_of};
}
