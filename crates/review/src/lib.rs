//! Reviews a diff or a pull request, and keeps its findings true as the branch moves. Knows nothing
//! of terminals.
//!
//! A [`Reviewer`] reads a change from a [`Forge`], looks for faults with the gates and, if it has
//! one, a model, and publishes [`Finding`]s there. [`Local`] is a git repository as a forge, and
//! [`github`] has the other.
//!
//! ```
//! use jig_review::{Local, Reviewer};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let project = folder.path();
//! # let git = |words: &str| std::process::Command::new("git").current_dir(project)
//! #     .env("GIT_CONFIG_GLOBAL", "/dev/null").args(words.split(' ')).output();
//! std::fs::write(project.join("fees.py"), "def rate():\n    return 2\n")?;
//! std::fs::write(project.join("bill.py"), "import fees\n\nprint(fees.rate())\n")?;
//! # git("init")?; git("add .")?; git("-c user.name=a -c user.email=a@example.com commit -m a")?;
//! // Since the last commit, the function has been renamed and its caller has not.
//! std::fs::write(project.join("fees.py"), "def daily_rate():\n    return 2\n")?;
//!
//! let outcome = Reviewer::new().review(&Local::open(project, "HEAD")?).await?;
//! assert_eq!((outcome.findings[0].path.as_str(), outcome.findings[0].line), ("bill.py", 3));
//! # Ok(())
//! # }
//! ```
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
