use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jig_sandbox::excerpt;
use serde::{Deserialize, Serialize};

const MOST_FAILURES_SHOWN: usize = 3;
const MOST_FAILURES_NAMED: usize = 6;
const MOST_LINE_CHARACTERS: usize = 240;
const MOST_MESSAGE_BYTES: usize = 1_200;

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

    /// The result in a few lines for a model, with the first failing assertions.
    pub fn describe(&self) -> String {
        self.describe_first(&[])
    }

    /// As [`describe`](Self::describe), but the failures in `first` lead.
    pub(crate) fn describe_first(&self, first: &[String]) -> String {
        let check = &self.check;
        let mut failures: Vec<&Test> = self.failures().collect();
        match &self.outcome {
            Outcome::Failed if failures.is_empty() => {
                return format!("`{check}` fails:\n{}", self.output);
            }
            Outcome::Failed => failures.sort_by_key(|test| !first.contains(&test.id)),
            outcome => return format!("`{check}` {outcome}."),
        }
        let mut text = format!("`{check}` fails {} of {} tests.", failures.len(), self.tests.len());
        // Failures that say the same are shown once. Modules fail alike if their last lines do.
        let mut groups: Vec<(&str, Vec<&Test>)> = Vec::new();
        let mut rest = Vec::new();
        for test in failures {
            let gist = match test.outcome {
                TestOutcome::NotLoaded => test.message.lines().rfind(|it| it.contains("Error")),
                _ => None,
            };
            let gist = gist.unwrap_or(&test.message);
            match groups.iter().position(|(known, _)| *known == gist && !gist.is_empty()) {
                Some(at) => groups[at].1.push(test),
                None if groups.len() < MOST_FAILURES_SHOWN => groups.push((gist, vec![test])),
                None => rest.push(test.id.as_str()),
            }
        }
        for (_, tests) in &groups {
            let [test, others @ ..] = &tests[..] else { continue };
            let lines: Vec<String> = test.message.lines().map(shortened).collect();
            let message = lines.join("\n");
            text += &format!("\n\nFAILED {}\n{}", test.id, excerpt(&message, MOST_MESSAGE_BYTES));
            if !others.is_empty() {
                let ids: Vec<&str> = others.iter().map(|test| test.id.as_str()).collect();
                text += &format!("\nAnd {} more the same: {}", others.len(), listed(&ids));
            }
        }
        if !rest.is_empty() {
            text += &format!("\n\nAlso failing: {}", listed(&rest));
        }
        text
    }
}

/// The first few of `ids`. Those that a runner numbered or left without words say nothing.
pub(crate) fn listed(ids: &[&str]) -> String {
    let is_telling = |id: &&&str| {
        let is_repeat = id.rsplit_once(" #").is_some_and(|(first, _)| ids.contains(&first));
        !is_repeat && id.contains(char::is_alphabetic)
    };
    let named = ids.iter().filter(is_telling).take(MOST_FAILURES_NAMED);
    let mut named: Vec<String> = named.map(|id| shortened(id)).collect();
    if named.len() < ids.len() {
        named.push(format!("{} more", ids.len() - named.len()));
    }
    named.join(", ")
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MOST_LINE_CHARACTERS) {
        Some((end, _)) => format!("{} [...]", crate::words::before(line, end)),
        None => line.to_owned(),
    }
}
