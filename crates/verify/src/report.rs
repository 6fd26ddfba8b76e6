use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Line numbers, from 1, by relative path.
pub type Coverage = BTreeMap<String, BTreeSet<usize>>;

/// What one run of a check showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The check's name.
    pub check: String,
    /// The result as a whole.
    pub outcome: Outcome,
    /// The result of each test. Empty if the check says no more than its outcome.
    pub tests: Vec<Test>,
    /// The telling part of what it printed, with its exit code.
    pub output: String,
    /// How long it took.
    pub duration: Duration,
    /// The lines that ran while the code was being loaded, if coverage was recorded.
    #[serde(default, skip_serializing_if = "Coverage::is_empty")]
    pub covered_on_load: Coverage,
}

/// The result of a check as a whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It passed.
    Passed,
    /// It failed.
    Failed,
    /// The environment kept it from passing, for this reason: no network, say, or a dependency that
    /// is not installed. Tests that it did not hinder still have their results.
    Blocked(String),
    /// It gave no result, for this reason: it timed out, say, or found no tests.
    Error(String),
}

impl Outcome {
    /// Why the check proves nothing, if it neither passed nor failed.
    pub fn inconclusive(&self) -> Option<&str> {
        match self {
            Self::Passed | Self::Failed => None,
            Self::Blocked(reason) | Self::Error(reason) => Some(reason),
        }
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passed => f.write_str("passes"),
            Self::Failed => f.write_str("fails"),
            Self::Blocked(reason) => write!(f, "is blocked by the environment: {reason}"),
            Self::Error(reason) => write!(f, "proves nothing: {reason}"),
        }
    }
}

/// The result of one test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Test {
    /// The runner's name for it.
    pub id: String,
    /// How it ended.
    pub outcome: TestOutcome,
    /// For a failure, the assertion or exception and the project's part of the traceback.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// For a failure, the project's part of the stack, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Location>,
    /// For a failure that is the environment's doing, the reason. It then proves nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked: Option<String>,
    /// The lines that it ran, if coverage was recorded.
    #[serde(default, skip_serializing_if = "Coverage::is_empty")]
    pub covered: Coverage,
    /// For a failure, the part of `covered` that the test's last statement ran.
    #[serde(default, skip_serializing_if = "Coverage::is_empty")]
    pub covered_last: Coverage,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TestOutcome {
    /// It passed.
    Passed,
    /// It failed or raised an error.
    Failed,
    /// It was skipped, or failed as expected.
    Skipped,
    /// A module or class of tests could not be loaded. Their ids start with this one.
    NotLoaded,
}

/// A line of a project's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The relative, `/`-separated path.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
}

impl Location {
    /// The line `line` of the file `path`.
    pub fn new(path: impl Into<String>, line: usize) -> Self {
        Self { path: path.into(), line }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

impl Test {
    /// A result with no details.
    pub fn new(id: impl Into<String>, outcome: TestOutcome) -> Self {
        let (message, frames, covered, covered_last) = Default::default();
        Self { id: id.into(), outcome, message, frames, blocked: None, covered, covered_last }
    }

    pub(crate) fn is_failure(&self) -> bool {
        matches!(self.outcome, TestOutcome::Failed | TestOutcome::NotLoaded)
            && self.blocked.is_none()
    }
}

impl Report {
    /// A report with no tests.
    pub fn new(check: impl Into<String>, outcome: Outcome, output: impl Into<String>) -> Self {
        let (tests, duration, covered_on_load) = Default::default();
        Self {
            check: check.into(),
            outcome,
            output: output.into(),
            tests,
            duration,
            covered_on_load,
        }
    }

    /// The tests that failed or could not be loaded, other than those that were blocked.
    pub fn failures(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.is_failure())
    }

    /// Whether it can be compared with another run.
    pub(crate) fn has_result(&self) -> bool {
        match self.outcome {
            Outcome::Passed | Outcome::Failed => true,
            Outcome::Blocked(_) => !self.tests.is_empty(),
            Outcome::Error(_) => false,
        }
    }

    /// The report that a run of only the tests `ids` would have given.
    pub(crate) fn restricted_to(&self, ids: &[String]) -> Self {
        let ids: BTreeSet<&String> = ids.iter().collect();
        let mut part = Self::new(&self.check, self.outcome.clone(), &self.output);
        part.tests = self.tests.iter().filter(|test| ids.contains(&test.id)).cloned().collect();
        if self.has_result() && !part.tests.is_empty() {
            let has_failure = part.failures().next().is_some();
            part.outcome = if has_failure { Outcome::Failed } else { Outcome::Passed };
        }
        part
    }
}
