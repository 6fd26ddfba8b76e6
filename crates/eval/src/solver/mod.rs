//! The agent under test.

mod command;
mod controls;
mod strategy;

use std::sync::Arc;

use async_trait::async_trait;
use jig_agent::{EventSink, Limits};
use jig_orchestrate::{Event, Status};
use jig_sandbox::{Sandbox, Scratch};
use jig_verify::CommandCheck;

pub use self::command::{WithCommand, relay};
pub use self::controls::{Nothing, TrueFix};
pub use self::strategy::WithStrategy;
use crate::runner::Tap;
use crate::{Isolation, Task};

const NO_REPLY: &str = "the endpoint failed: no reply came before the time limit";

/// An agent under test. Its result is the tree as it leaves it.
#[async_trait]
pub trait Solver: Send + Sync {
    /// What a report is labelled with.
    fn identity(&self) -> Identity;

    /// Works on one task, perhaps beside others. A panic fails that task alone.
    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked>;
}

#[async_trait]
impl<S: Solver + ?Sized> Solver for Box<S> {
    fn identity(&self) -> Identity {
        (**self).identity()
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
        (**self).work(assignment).await
    }
}

/// What tells one [`Solver`] from another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// A short name.
    pub name: String,
    /// The models that it uses.
    pub models: Vec<String>,
    /// Everything else that can change a result, by dotted key. It is stored, so leave out secrets.
    pub settings: std::collections::BTreeMap<String, String>,
}

impl Identity {
    /// One with no models or settings.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn note_limits(&mut self, limits: Limits) {
        self.settings.insert("limits".into(), limits.to_string());
    }

    /// Sets `key` to a hash of a file or of a folder's files, such as prompts, so that an edit shows.
    pub fn note_files(&mut self, key: &str, path: &std::path::Path) {
        self.settings.insert(key.into(), crate::hash_files(path));
    }
}

/// What a [`Solver`] says of its work. Only the oracle decides whether that is right.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// How it thinks that it did, if it says.
    pub claim: Option<Status>,
    /// What it did, or its answer to a question.
    pub summary: String,
    /// What cut its work short, such as a limit. The patch is judged all the same.
    pub trouble: Option<String>,
}

impl Attempt {
    /// One with no claim.
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }
}

/// The endpoint or the environment failed, so the run says nothing of the agent and is not scored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Blocked(pub String);

impl Blocked {
    /// For use with `map_err`.
    pub fn because(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

/// All that a [`Solver`] is told of a task.
pub struct Assignment {
    pub(crate) task: Task,
    pub(crate) checks: Vec<CommandCheck>,
    pub(crate) scratch: Arc<Scratch>,
    pub(crate) sandbox: Arc<dyn Sandbox>,
    pub(crate) isolation: Isolation,
    pub(crate) tap: Tap,
}

impl Assignment {
    /// What is asked for.
    pub fn goal(&self) -> &str {
        &self.task.goal
    }

    /// The checks that the agent may know of.
    pub fn checks(&self) -> &[CommandCheck] {
        &self.checks
    }

    /// The task's own limit on tokens, which the solver must keep to.
    pub fn max_tokens(&self) -> Option<std::num::NonZeroU64> {
        self.task.max_tokens
    }

    /// The tree to change.
    pub fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    /// Where commands must run.
    pub fn sandbox(&self) -> &dyn Sandbox {
        &*self.sandbox
    }

    /// Adds a step to the trace, from which the metrics and the suite's spending are folded.
    pub fn emit(&self, event: &Event) {
        self.tap.emit(event);
    }
}

impl std::fmt::Debug for Assignment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Assignment").field("goal", &self.goal()).finish_non_exhaustive()
    }
}
