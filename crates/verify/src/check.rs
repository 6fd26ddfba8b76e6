use std::time::Duration;

use async_trait::async_trait;
use jig_sandbox::{Sandbox, Scratch};

use crate::{Error, Report};

/// A way to tell whether a project works.
#[async_trait]
pub trait Check: Send + Sync + std::fmt::Debug {
    /// A name for people and models. For a command, the command line.
    fn name(&self) -> &str;

    /// Checks the tree as it is now. Commands must go through `sandbox`.
    async fn run(
        &self,
        sandbox: &dyn Sandbox,
        scratch: &Scratch,
        scope: &Scope,
    ) -> Result<Report, Error>;
}

/// Hints that make a run quicker or more informative. A check may ignore any of them, so a verdict
/// rests only on runs with the default scope.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scope {
    /// Run only the tests with these ids, in this order. Empty means all. An id up to its `[`
    /// stands for all cases of a test, and a file or class for the tests in it.
    pub only: Vec<String>,
    /// Stop at the first failure.
    pub fail_fast: bool,
    /// Leave out what only explains a failure, such as the values in an assertion.
    pub is_brief: bool,
    /// Record the lines that each test runs.
    pub coverage: bool,
    /// Give up sooner than the check's own timeout.
    pub timeout: Option<Duration>,
}

impl Scope {
    /// More ids than this might not fit on a command line, and then all tests are run.
    const MOST_IDS: usize = 400;

    pub(crate) fn of(ids: Vec<String>) -> Self {
        Self { only: if ids.len() > Self::MOST_IDS { Vec::new() } else { ids }, ..Self::default() }
    }
}
