#![doc = include_str!("../README.md")]
//!
//! Start at [`Runner`]. To measure an agent that is no [`Strategy`](jig_orchestrate::Strategy) and no
//! command, implement [`Solver`].

mod compare;
mod error;
mod export;
mod generate;
mod git;
mod hash;
mod isolation;
mod json;
mod metrics;
mod oracle;
mod proxy;
mod report;
mod runner;
mod solver;
mod suite;
pub mod swebench;
mod trees;

pub use async_trait::async_trait;
pub use jig_agent::{Budget, Limits, Stop};
pub use jig_llm::Usage;
pub use jig_orchestrate::Status;

use hash::{hash, hash_files};

pub use compare::{Comparison, Delta, Finding, Moved, Tally};
pub use error::Error;
pub use export::atif;
pub use generate::{Generator, GeneratorProgress, TaskKind};
pub use isolation::Isolation;
pub use metrics::{ContextTokens, Metrics};
pub use proxy::Upstream;
pub use report::{LabelChange, Labels, Report, Summary, TaskRun, Verdict};
pub use runner::{Ending, Progress, Runner, Shard};
pub use solver::{Assignment, Attempt, Blocked, Identity, Nothing, Solver, TrueFix};
pub use solver::{WithCommand, WithStrategy, relay};
pub use suite::{Changes, Suite, Task};

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
