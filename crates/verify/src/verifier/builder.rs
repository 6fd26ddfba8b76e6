//! Gets a verifier its baseline: from a run, from the cache or from a record.

use std::path::PathBuf;
use std::sync::Arc;

use jig_sandbox::{Sandbox, Scratch};

use super::{Verifier, run};
use crate::cache::Cache;
use crate::{Check, Error, Outcome, Report, Scope, TestOutcome};

/// The checks and options of a [`Verifier`], from [`Verifier::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct VerifierBuilder {
    checks: Vec<Arc<dyn Check>>,
    sandbox: Arc<dyn Sandbox>,
    cache: Option<PathBuf>,
}

impl VerifierBuilder {
    pub(super) fn new(sandbox: Arc<dyn Sandbox>) -> Self {
        Self { checks: Vec::new(), sandbox, cache: None }
    }

    /// Adds a check. They run in the order given.
    pub fn check(mut self, check: impl Check + 'static) -> Self {
        self.checks.push(Arc::new(check));
        self
    }

    /// Adds several checks.
    pub fn checks(self, checks: impl IntoIterator<Item = impl Check + 'static>) -> Self {
        checks.into_iter().fold(self, Self::check)
    }

    /// Keeps the reports on the original tree in `folder`. For a tree and a check that it has seen,
    /// [`start`](Self::start) runs only the tests that did not pass, and all if those have changed.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Runs the checks on `scratch`, which must be unchanged so far.
    ///
    /// Fails with [`Error::Unusable`] if one of them cannot be started.
    pub async fn start(self, scratch: &Scratch) -> Result<Verifier, Error> {
        let Self { checks, sandbox, cache } = self;
        let folder = cache.as_deref().filter(|_| !checks.is_empty());
        let cache = folder.map(|folder| Cache::new(folder, &*sandbox, scratch));
        let mut baseline = Vec::new();
        for check in &checks {
            let report = match cache.as_ref().and_then(|cache| cache.load(&**check)) {
                Some(old) => refresh(old, &**check, &*sandbox, scratch).await?,
                None => run(&**check, &*sandbox, scratch, &Scope::default()).await?,
            };
            if let Some(cache) = cache.as_ref().filter(|_| report.has_result()) {
                // A cache that cannot be written costs time and nothing else.
                let _ = cache.store(&**check, &report);
            }
            baseline.push(report);
        }
        Ok(Verifier { checks, sandbox, baseline })
    }

    /// Takes a recorded [`Verifier::baseline`], and runs nothing.
    ///
    /// Fails with [`Error::OtherBaseline`] unless it has one report for each check, in order.
    pub fn resume(self, baseline: impl IntoIterator<Item = Report>) -> Result<Verifier, Error> {
        let (Self { checks, sandbox, .. }, baseline) = (self, Vec::from_iter(baseline));
        let given: Vec<String> = checks.iter().map(|check| check.name().to_owned()).collect();
        let recorded: Vec<String> = baseline.iter().map(|report| report.check.clone()).collect();
        if given != recorded {
            return Err(Error::OtherBaseline { recorded, given });
        }
        Ok(Verifier { checks, sandbox, baseline })
    }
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
