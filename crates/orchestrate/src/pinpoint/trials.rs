//! Runs the failing check on candidate edits, several at a time.

use std::slice::from_ref;
use std::time::Duration;

use jig_sandbox::Scratch;
use jig_verify::{Evidence, Outcome, Report, Scope, Test, TestOutcome};
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::source::Source;
use crate::{Error, Job};

const MOST_TREES: usize = 8;
/// Each further tree starts with a cold build, which pays only if the first one was quick.
const QUICK_BASELINE: Duration = Duration::from_secs(15);
const MOST_SCREENING_TESTS: usize = 3;
/// An edit can make a loop endless, so a trial gets this many times the usual time, and a little.
const PATIENCE: u32 = 3;
const GRACE: Duration = Duration::from_secs(2);

/// How far an edit got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Trial {
    Fails,
    /// It fixes some of the tests that it was screened with.
    Helps,
    /// The whole check passes.
    Passes,
}

pub(super) struct Trials<'a> {
    job: &'a Job,
    baseline: &'a Report,
    spare_trees: Vec<Scratch>,
    /// A few of the failing tests. Starting the runner costs more than running them.
    screen: Option<Scope>,
}

impl<'a> Trials<'a> {
    pub(super) async fn new(job: &'a Job, baseline: &'a Report) -> Result<Self, Error> {
        let screen = screen(job, baseline).await?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_TREES);
        let spares = if baseline.duration < QUICK_BASELINE { cores - 1 } else { 0 };
        let spare_trees =
            (0..spares).map(|_| job.scratch().duplicate()).collect::<Result<Vec<_>, _>>()?;
        // Builds them now, so that the first trial in each is not taken for an endless loop.
        let mut unhurried = screen.clone().unwrap_or_else(|| whole(baseline));
        unhurried.timeout = None;
        let warm =
            spare_trees.iter().map(|tree| job.verifier().retry_first_failure(tree, &unhurried));
        futures::future::try_join_all(warm).await?;
        Ok(Self { job, baseline, spare_trees, screen })
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = &Scratch> {
        [self.job.scratch()].into_iter().chain(&self.spare_trees)
    }

    pub(super) async fn run(
        &self,
        tree: &Scratch,
        source: &Source,
        candidate: &Candidate,
    ) -> Result<Trial, Error> {
        let (lines, text) = candidate.lines(source);
        let name = format!("trial {} {lines:?} {text}", source.path);
        self.job.recorded(&name, self.run_anew(tree, source, candidate)).await
    }

    async fn run_anew(
        &self,
        tree: &Scratch,
        source: &Source,
        candidate: &Candidate,
    ) -> Result<Trial, Error> {
        let Some(_edit) = Temporary::write(tree, source, candidate) else {
            return Ok(Trial::Fails);
        };
        let is_old = |test: &Test| self.baseline.failures().any(|old| old.id == test.id);
        let helps = |report: &Report| {
            let fixes = |test: &Test| test.outcome == TestOutcome::Passed && is_old(test);
            report.tests.iter().any(fixes) && report.failures().all(is_old)
        };
        for scope in self.screen.iter().chain([&whole(self.baseline)]) {
            match self.job.verifier().retry_first_failure(tree, scope).await? {
                Some(report) if report.outcome != Outcome::Passed => {
                    return Ok(if helps(&report) { Trial::Helps } else { Trial::Fails });
                }
                Some(report) if scope.only.is_empty() => {
                    // A check also passes if the edit makes it skip its tests.
                    let evidence = Evidence::between(from_ref(self.baseline), from_ref(&report));
                    if evidence.broke.is_empty() && evidence.still_failing.is_empty() {
                        return Ok(Trial::Passes);
                    }
                }
                _ => {}
            }
        }
        Ok(Trial::Fails)
    }
}

fn whole(baseline: &Report) -> Scope {
    let mut scope = Scope::default();
    (scope.fail_fast, scope.brief) = (true, true);
    scope.timeout = Some(baseline.duration * PATIENCE + GRACE);
    scope
}

/// The smallest part of the check that fails as the whole does: a few of the failing tests, or all
/// their cases, or their files. A test that depends on those before it fails alone whatever the edit.
async fn screen(job: &Job, baseline: &Report) -> Result<Option<Scope>, Error> {
    let failing: Vec<&Test> = baseline.failures().collect();
    let spread = || failing.iter().step_by(failing.len().div_ceil(MOST_SCREENING_TESTS).max(1));
    let widenings: [fn(&str) -> &str; 3] = [
        |id| id,
        |id| id.split('[').next().unwrap_or(id),
        |id| id.split_once("::").or(id.rsplit_once('.')).map_or(id, |(group, _)| group),
    ];
    let mut scope = whole(baseline);
    for (widen, width) in widenings.into_iter().zip(0..) {
        let mut only: Vec<String> = spread().map(|test| widen(&test.id).to_owned()).collect();
        only.dedup();
        if only == scope.only {
            continue;
        }
        // Exact tests are all run, so that one which no edit can fix does not hide the others.
        (scope.only, scope.fail_fast) = (only, width > 0);
        let retry = async { Ok(job.verifier().retry_first_failure(job.scratch(), &scope).await?) };
        let Some(alone) = job.recorded("screen", retry).await? else { break };
        let as_before =
            |test: &Test| failing.iter().any(|old| old.frames.last() == test.frames.last());
        let has_stable_ids = width > 0 || alone.failures().count() >= scope.only.len();
        if has_stable_ids && alone.failures().next().is_some() && alone.failures().all(as_before) {
            scope.timeout = if scope.fail_fast {
                scope.timeout
            } else {
                Some(alone.duration * PATIENCE + GRACE)
            };
            return Ok(Some(scope));
        }
    }
    Ok(None)
}

/// An edit that is undone when this is dropped, so that an interrupt never hands over a guess.
pub(super) struct Temporary<'a> {
    tree: &'a Scratch,
    source: &'a Source,
}

impl<'a> Temporary<'a> {
    /// `None` if the edit cannot be written, as when the file's encoding lacks one of its characters.
    pub(super) fn write(
        tree: &'a Scratch,
        source: &'a Source,
        candidate: &Candidate,
    ) -> Option<Self> {
        tree.root()
            .write_text(&source.path, &source.file.with_content(candidate.applied_to(source)))
            .ok()?;
        Some(Self { tree, source })
    }
}

impl Drop for Temporary<'_> {
    fn drop(&mut self) {
        // If this fails the edit stays, and the final assessment judges it like any other.
        let _ = self.tree.root().write_text(&self.source.path, &self.source.file);
    }
}
