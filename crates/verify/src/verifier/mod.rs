mod added;
mod assess;
mod flips;
mod runs;
mod screen;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jig_sandbox::{Sandbox, Scratch};

use crate::cache::Cache;
use crate::rollback::Rollback;
use crate::{Check, Error, Outcome, Report, Scope, Suspect, TestOutcome, blocked, suspects};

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
    /// Runs `checks` on `scratch`, which must be unchanged so far.
    ///
    /// Fails with [`Error::Unusable`] if one of them cannot be started.
    pub async fn start(
        checks: Vec<Arc<dyn Check>>,
        sandbox: Arc<dyn Sandbox>,
        scratch: &Scratch,
    ) -> Result<Self, Error> {
        let mut baseline = Vec::new();
        for check in &checks {
            baseline.push(run(&**check, &*sandbox, scratch, &Scope::default()).await?);
        }
        Ok(Self { checks, sandbox, baseline })
    }

    /// As [`start`](Self::start), but keeps the reports in `folder`. For a tree and a check that it
    /// has seen, it runs only the tests that did not pass, and all of them if those have changed.
    pub async fn start_cached(
        checks: Vec<Arc<dyn Check>>,
        sandbox: Arc<dyn Sandbox>,
        scratch: &Scratch,
        folder: &Path,
    ) -> Result<Self, Error> {
        let cache = (!checks.is_empty()).then(|| Cache::new(folder, &*sandbox, scratch));
        let mut baseline = Vec::new();
        for (check, cache) in checks.iter().zip(cache.iter().cycle()) {
            let report = match cache.load(&**check) {
                Some(old) => refresh(old, &**check, &*sandbox, scratch).await?,
                None => run(&**check, &*sandbox, scratch, &Scope::default()).await?,
            };
            if report.has_result() {
                // A cache that cannot be written costs time and nothing else.
                let _ = cache.store(&**check, &report);
            }
            baseline.push(report);
        }
        Ok(Self { checks, sandbox, baseline })
    }

    /// A verifier for a run that is resumed, from its recorded [`baseline`](Self::baseline). Fails
    /// with [`Error::OtherBaseline`] unless that has one report for each check, in order.
    pub fn from_baseline(
        checks: Vec<Arc<dyn Check>>,
        sandbox: Arc<dyn Sandbox>,
        baseline: Vec<Report>,
    ) -> Result<Self, Error> {
        let given: Vec<String> = checks.iter().map(|check| check.name().to_owned()).collect();
        let recorded: Vec<String> = baseline.iter().map(|report| report.check.clone()).collect();
        if given != recorded {
            return Err(Error::OtherBaseline { recorded, given });
        }
        Ok(Self { checks, sandbox, baseline })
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
    let report = check.run(sandbox, scratch, scope).await?;
    rollback.now()?;
    Ok(report)
}

/// `old` if all in it that did not pass still ends the same way, and otherwise a new report.
async fn refresh(
    old: Report,
    check: &dyn Check,
    sandbox: &dyn Sandbox,
    scratch: &Scratch,
) -> Result<Report, Error> {
    let doubtful: Vec<_> =
        old.tests.iter().filter(|it| it.outcome != TestOutcome::Passed).collect();
    if old.outcome == Outcome::Passed && doubtful.is_empty() {
        return Ok(old);
    }
    // A failure that no test accounts for can only be seen again in a whole run.
    if old.outcome == Outcome::Passed || old.failures().next().is_some() {
        let scope = Scope::of(doubtful.iter().map(|test| test.id.clone()).collect());
        let fresh = run(check, sandbox, scratch, &scope).await?;
        if doubtful.iter().all(|test| fresh.tests.contains(test)) {
            return Ok(old);
        }
    }
    run(check, sandbox, scratch, &Scope::default()).await
}
