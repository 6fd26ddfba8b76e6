//! The agent under test.

mod assignment;
mod command;
mod controls;
mod relay;
mod strategy;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use jig_agent::Limits;
use jig_orchestrate::Status;

pub use self::assignment::Assignment;
pub use self::command::WithCommand;
pub use self::controls::{Nothing, TrueFix};
pub use self::relay::relay;
pub use self::strategy::WithStrategy;

const NO_REPLY: &str = "the endpoint failed: no reply came before the time limit";

/// An agent under test. Its result is the tree as it leaves it.
///
/// ```
/// use jig_eval::{Assignment, Attempt, Blocked, Identity, Solver, async_trait};
///
/// struct AlwaysThree;
///
/// #[async_trait]
/// impl Solver for AlwaysThree {
///     fn identity(&self) -> Identity {
///         Identity::new("always-three")
///     }
///
///     async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
///         let file = assignment.scratch().root().path().join("fees.txt");
///         std::fs::write(file, "rate = 3\n").map_err(Blocked::because)?;
///         Ok(Attempt::new("Raised the rate."))
///     }
/// }
/// ```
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

#[async_trait]
impl<S: Solver + ?Sized> Solver for Arc<S> {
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
    pub settings: BTreeMap<String, String>,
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
    pub fn note_files(&mut self, key: impl Into<String>, path: impl AsRef<Path>) {
        self.settings.insert(key.into(), crate::hash_files(path.as_ref()));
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
pub struct Blocked(String);

impl Blocked {
    /// One that displays as `reason`. It suits `map_err`.
    pub fn because(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}
