use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jig_sandbox::{Sandbox, Scratch};

use crate::{Error, Report};

/// A way to tell whether a project works.
///
/// ```
/// use jig_sandbox::{Sandbox, Scratch, Unconfined};
/// use jig_verify::{Check, Error, Outcome, Report, Scope, Test, TestOutcome, Verifier, async_trait};
///
/// /// Every page has a title.
/// #[derive(Debug)]
/// struct Titles;
///
/// #[async_trait]
/// impl Check for Titles {
///     fn name(&self) -> &str {
///         "titles"
///     }
///
///     async fn run(&self, _: &dyn Sandbox, scratch: &Scratch, _: &Scope) -> Result<Report, Error> {
///         let mut report = Report::new(self.name(), Outcome::Passed, "");
///         for page in ["a.md", "b.md"] {
///             let mut test = Test::new(page, TestOutcome::Passed);
///             if !std::fs::read(scratch.root().path().join(page))?.starts_with(b"# ") {
///                 (test.outcome, test.message) = (TestOutcome::Failed, "it has no title".into());
///                 report.outcome = Outcome::Failed;
///             }
///             report.tests.push(test);
///         }
///         Ok(report)
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let project = tempfile::tempdir()?;
/// std::fs::write(project.path().join("a.md"), "# A\n")?;
/// std::fs::write(project.path().join("b.md"), "B\n")?;
/// let scratch = Scratch::create(&project)?;
/// let verifier = Verifier::builder(Unconfined).check(Titles).start(&scratch).await?;
///
/// std::fs::write(scratch.root().path().join("b.md"), "# B\n")?;
/// assert_eq!(verifier.assess(&scratch).await?.evidence.fixed, ["b.md"]);
/// # Ok(())
/// # }
/// ```
#[async_trait]
pub trait Check: Send + Sync + std::fmt::Debug {
    /// A name for people and models. For a command, the command line.
    fn name(&self) -> &str;

    /// Checks the tree as it is now. Commands must go through `sandbox`.
    ///
    /// A [`Verifier`](crate::Verifier) gives the report this check's name, and times it if its
    /// duration is left at zero.
    async fn run(
        &self,
        sandbox: &dyn Sandbox,
        scratch: &Scratch,
        scope: &Scope,
    ) -> Result<Report, Error>;
}

macro_rules! forward_check {
    ($($pointer:ident),*) => {$(
        #[async_trait]
        impl<C: Check + ?Sized> Check for $pointer<C> {
            fn name(&self) -> &str {
                (**self).name()
            }

            async fn run(
                &self,
                sandbox: &dyn Sandbox,
                scratch: &Scratch,
                scope: &Scope,
            ) -> Result<Report, Error> {
                (**self).run(sandbox, scratch, scope).await
            }
        }
    )*};
}

forward_check!(Arc, Box);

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
    pub brief: bool,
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
