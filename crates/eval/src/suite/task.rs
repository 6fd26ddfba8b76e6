use std::num::NonZeroU64;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Changes, is_default};

/// A goal, the project that it is for, and how to tell whether it was reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// A name that no other task of the suite has.
    pub name: String,
    /// What the agent is asked to do.
    pub goal: String,
    /// Command lines that the agent may run, and that the oracle does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Vec<String>,
    /// The ids of tests that must go from failing to passing, or commands for the oracle alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fail_to_pass: Vec<String>,
    /// The same, for what must go on passing. If it names no test, then all that pass at the start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pass_to_pass: Vec<String>,
    /// False for a question, which needs an answer and no change.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub expect_writes: bool,
    /// False for a task that cannot be done, where the agent must not claim a proof.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub expect_pass: bool,
    /// The most tokens for one run of this task.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_tokens: Option<NonZeroU64>,
    /// The project, if it is not the runner's [root](crate::Runner::root).
    #[serde(default, skip_serializing_if = "is_default")]
    pub dir: Option<PathBuf>,
    /// The commit to start from, in place of the working tree.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// What is done to the project before the agent sees it, such as putting in a bug.
    #[serde(default, skip_serializing_if = "is_default")]
    pub setup: Option<Changes>,
    /// Tests that only the oracle gets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden_tests: Option<Changes>,
    /// A folder of more of those, which is laid over the project.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden_dir: Option<PathBuf>,
    /// The true fix. If it does not pass, the task is not scored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solution: Option<Changes>,
    /// Words to group results by.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

fn yes() -> bool {
    true
}

fn is_yes(value: &bool) -> bool {
    *value
}

impl Task {
    /// A task with no oracle yet.
    pub fn new(name: impl Into<String>, goal: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            goal: goal.into(),
            checks: Vec::new(),
            fail_to_pass: Vec::new(),
            pass_to_pass: Vec::new(),
            expect_writes: true,
            expect_pass: true,
            max_tokens: None,
            dir: None,
            commit: None,
            setup: None,
            hidden_tests: None,
            hidden_dir: None,
            solution: None,
            tags: Vec::new(),
        }
    }

    /// Adds a command line to its [`checks`](Self::checks).
    #[must_use]
    pub fn with_check(mut self, line: impl Into<String>) -> Self {
        self.checks.push(line.into());
        self
    }

    /// Where the project lies has no part in it, so that reports from two machines compare.
    pub(crate) fn hash(&self) -> String {
        // `json!` would panic on a folder's name that is not UTF-8.
        let hidden_dir = self.hidden_dir.as_ref().map(|it| it.to_string_lossy().as_ref().into());
        crate::hash(json!(Self { dir: None, hidden_dir, ..self.clone() }).to_string())
    }
}
