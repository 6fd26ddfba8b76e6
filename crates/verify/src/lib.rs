//! Runs a project's checks before and after a change, and says what that proves. Knows nothing of
//! models.
//!
//! A [`Check`] gives a [`Report`]. A [`Verifier`] compares reports into an [`Assessment`], and
//! ranks the [`Suspect`] lines behind a failure. Where the project has no test for a change, it can
//! try a [`WrittenCheck`]. The whole-patch [`gates()`] need only text, and run nothing.
//!
//! ```
//! use std::sync::Arc;
//! use jig_sandbox::{Scratch, Unconfined};
//! use jig_verify::{Check, CommandCheck, Verdict, Verifier};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let project = tempfile::tempdir()?;
//! std::fs::write(project.path().join("rate.txt"), "2\n")?;
//! let scratch = Scratch::create(project.path(), &std::env::temp_dir())?;
//!
//! let check: Arc<dyn Check> = Arc::new(CommandCheck::parse("grep 3 rate.txt")?);
//! let verifier = Verifier::start(vec![check], Arc::new(Unconfined), &scratch).await?;
//! std::fs::write(scratch.root().path().join("rate.txt"), "3\n")?;
//! assert_eq!(verifier.assess(&scratch).await?.verdict, Verdict::Verified);
//! # Ok(())
//! # }
//! ```

mod assessment;
mod blocked;
mod cache;
mod calls;
mod change;
mod check;
mod command;
mod dependencies;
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

pub use assessment::{Assessment, Verdict};
pub use change::{Change, Files};
pub use check::{Check, Scope};
pub use command::CommandCheck;
pub use error::Error;
pub use evidence::Evidence;
pub use gates::{Hit, HitKind, gates};
pub use intent::Intent;
pub use judges::{RestoredTests, early_exit, restore_tests, with_tests_of};
pub use report::{Coverage, Location, Outcome, Report, Test, TestOutcome};
pub use signatures::changed_signatures;
pub use suspects::Suspect;
pub use usual::usual_check;
pub use verifier::Verifier;
pub use written::{Trial, WrittenCheck};
