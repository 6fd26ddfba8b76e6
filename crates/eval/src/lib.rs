//! Measures a coding agent on a suite of tasks, and tells an improvement from noise. Knows nothing
//! of terminals.
//!
//! A [`Runner`] gives each [`Task`] of a [`Suite`] to a [`Solver`], in a copy of its own. An oracle
//! judges the patch alone, in another copy, and the results make a [`Report`]. A [`Comparison`]
//! says whether one report is better than another, and a [`Generator`] makes a suite from a project.
//!
//! ```
//! use std::sync::Arc;
//! use jig_eval::{Isolation, Runner, Suite, WithStrategy};
//! use jig_llm::Scripted;
//! use jig_orchestrate::Direct;
//! use jig_sandbox::Unconfined;
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (project, out) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! std::fs::write(project.path().join("fees.txt"), "rate = 2\n")?;
//! let suite = Suite::parse(
//!     r#"{"name": "fees", "tasks": [{"name": "rate", "goal": "Make it 3", "checks": ["grep 3 fees.txt"]}]}"#,
//! )?;
//! // A script stands in for a real model, whose commands would need `Isolation::confined`.
//! let model = Scripted::new()
//!     .call("edit_file", json!({"path": "fees.txt", "old_string": "2", "new_string": "3"}))
//!     .call("finish", json!({"summary": "Raised the rate."}));
//!
//! let isolation = Isolation::custom(Arc::new(Unconfined));
//! let runner = Runner::new(suite, WithStrategy::new(Direct::new(model)), isolation);
//! let ending = runner.root(project.path()).run(&out.path().join("report.json")).await?;
//! assert_eq!(ending.summary.solved, 1);
//! # Ok(())
//! # }
//! ```

mod compare;
mod error;
mod export;
mod generate;
mod git;
mod isolation;
mod metrics;
mod oracle;
mod proxy;
mod report;
mod runner;
mod solver;
mod suite;
pub mod swebench;
mod trees;

pub use compare::{Comparison, Delta, Finding, Moved, Tally};
pub use error::Error;
pub use export::atif;
pub use generate::{Generator, Kind};
pub use isolation::Isolation;
pub use metrics::{ContextTokens, Metrics};
pub use proxy::Upstream;
pub use report::{LabelChange, Labels, Report, Summary, TaskRun, Verdict};
pub use runner::{Ending, Progress, Runner, Shard};
pub use solver::{Assignment, Attempt, Blocked, Identity, Nothing, Solver, TrueFix};
pub use solver::{WithCommand, WithStrategy, relay};
pub use suite::{Changes, Suite, Task};

/// A short hash, for labels.
fn hash(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex().chars().take(16).collect()
}

/// The same of a file, or of a folder's files.
fn hash_files(path: &std::path::Path) -> String {
    let names = jig_files::Root::new(path).map(|root| root.files()).unwrap_or_default();
    let of = |path: &std::path::Path| hash(std::fs::read(path).unwrap_or_default());
    let inside = names.iter().map(|name| format!("{name}{}", of(&path.join(name))));
    hash(of(path) + &inside.collect::<String>())
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
