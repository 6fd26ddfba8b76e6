mod added;
mod assess;
mod builder;
mod feedback;
mod flips;
mod runs;
mod screen;

use std::sync::Arc;
use std::time::{Duration, Instant};

use jig_sandbox::{Sandbox, Scratch};

pub use self::builder::VerifierBuilder;
use crate::rollback::Rollback;
use crate::{Check, Error, Outcome, Report, Scope, Suspect, blocked, suspects};

/// Tracing slows tests down; beyond this many times their usual time it is not worth the wait.
const TRACING_SLOWDOWN: u32 = 15;
const TRACING_GRACE: Duration = Duration::from_secs(20);

/// A project's checks, and what they said before anything was changed.
///
/// Whatever a check writes to the project's files is undone, so it never becomes part of a patch.
#[derive(Debug)]
pub struct Verifier {
    checks: Vec<Arc<dyn Check>>,
    pub(crate) sandbox: Arc<dyn Sandbox>,
    baseline: Vec<Report>,
}

impl Verifier {
    /// Begins a verifier whose checks run in `sandbox`.
    pub fn builder(sandbox: impl Sandbox + 'static) -> VerifierBuilder {
        VerifierBuilder::new(Arc::new(sandbox))
    }

    /// Each check's report on the original tree, in the order given.
    pub fn baseline(&self) -> &[Report] {
        &self.baseline
    }

    /// The report on the original tree of the first check that failed.
    pub fn first_failure(&self) -> Option<&Report> {
        self.first_failing().map(|(_, report)| report)
    }

    /// Runs part of that check on `scratch`, to screen a change before it is assessed. `None` if no
    /// check failed.
    pub async fn retry_first_failure(
        &self,
        scratch: &Scratch,
        scope: &Scope,
    ) -> Result<Option<Report>, Error> {
        let Some((check, _)) = self.first_failing() else { return Ok(None) };
        self.run(check, scratch, scope).await.map(Some)
    }

    /// The lines that may be behind that failure, most suspect first. `scratch` must be unchanged.
    ///
    /// They are ranked by per-test coverage for Python, by the names that tests mention otherwise,
    /// and by the traceback in both cases.
    pub async fn suspects(&self, scratch: &Scratch) -> Result<Vec<Suspect>, Error> {
        let Some((check, report)) = self.first_failing() else { return Ok(Vec::new()) };
        let timeout =
            Some(report.duration.saturating_mul(TRACING_SLOWDOWN).saturating_add(TRACING_GRACE));
        let mut scope = Scope { coverage: true, timeout, ..Scope::default() };
        let mut traced = self.run(check, scratch, &scope).await?;
        if !traced.has_result() {
            scope.only = report.failures().map(|test| test.id.clone()).collect();
            traced.tests.retain(|test| !scope.only.contains(&test.id));
            traced.tests.extend(self.run(check, scratch, &scope).await?.tests);
        }
        Ok(suspects::rank(scratch.root(), report, &traced))
    }

    fn first_failing(&self) -> Option<(&dyn Check, &Report)> {
        self.pairs().find(|(_, report)| report.outcome == Outcome::Failed)
    }

    /// Each check with its report on the original tree.
    fn pairs(&self) -> impl Iterator<Item = (&dyn Check, &Report)> {
        self.checks.iter().map(Arc::as_ref).zip(&self.baseline)
    }

    pub(crate) async fn run(
        &self,
        check: &dyn Check,
        scratch: &Scratch,
        scope: &Scope,
    ) -> Result<Report, Error> {
        let mut report = match run(check, &*self.sandbox, scratch, scope).await {
            // It could be started before the change, so this is a result and not a mistake of usage.
            Err(Error::Unusable { check, reason }) => {
                Report::new(check, Outcome::Error(reason), "")
            }
            other => other?,
        };
        if let Some(before) = self.baseline.iter().find(|before| before.check == report.check) {
            blocked::blame_change(&mut report, before);
        }
        Ok(report)
    }
}

async fn run(
    check: &dyn Check,
    sandbox: &dyn Sandbox,
    scratch: &Scratch,
    scope: &Scope,
) -> Result<Report, Error> {
    let rollback = Rollback::new(scratch)?;
    let started = Instant::now();
    let mut report = check.run(sandbox, scratch, scope).await?;
    // Reports are paired with their checks by name, and timeouts are reckoned from their durations.
    check.name().clone_into(&mut report.check);
    if report.duration.is_zero() {
        report.duration = started.elapsed();
    }
    rollback.now()?;
    Ok(report)
}
