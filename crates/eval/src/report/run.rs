use std::path::PathBuf;

use jig_orchestrate::Status;
use serde::{Deserialize, Serialize};

use crate::{Metrics, is_default};

/// What the oracle made of one run. Only the first two count towards a score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The agent did what the task expects.
    Solved,
    /// It did not, or it crashed.
    Failed,
    /// The task has nothing to judge a patch by.
    NoOracle,
    /// The task's checks pass before any edit.
    AlreadyPassing,
    /// The endpoint or the environment failed. A resumed suite tries again.
    #[default]
    Blocked,
}

impl Verdict {
    /// Whether it says anything of the agent.
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Solved | Self::Failed)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Solved => "solved",
            Self::Failed => "failed",
            Self::NoOracle => "no oracle",
            Self::AlreadyPassing => "already passing",
            Self::Blocked => "blocked",
        })
    }
}

/// One run of one task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskRun {
    /// The task's name.
    pub name: String,
    /// Its place in the suite, from 0.
    #[serde(default)]
    pub position: usize,
    /// Which repetition this is, from 1.
    #[serde(default)]
    pub rep: u32,
    /// What the oracle made of it.
    pub verdict: Verdict,
    /// Why, in a sentence.
    #[serde(default)]
    pub reason: String,
    /// If it was solved and the true fix is known, whether the patch changes only what that does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: Option<bool>,
    /// The first hundred tests and checks that should pass and do not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failing: Vec<String>,
    /// The tests that the patch changed, which the oracle put back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests_changed: Vec<String>,
    /// How the agent thought that it did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claim: Option<Status>,
    /// What it had to say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: String,
    /// What the run took.
    #[serde(default)]
    pub metrics: Metrics,
    /// The agent's patch, as `git apply` takes it.
    #[serde(default)]
    pub patch: String,
    /// Where the trace is, if traces were kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trace: Option<PathBuf>,
    /// The task's tags.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// A hash of the task.
    #[serde(default)]
    pub task_hash: String,
}
