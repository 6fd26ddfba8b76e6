//! The rules that turn reports into a verdict.

use crate::assessment::BY_MODEL;
use crate::reach::Reach;
use crate::{Assessment, Evidence, Outcome, Report, Verdict, blocked};

/// The runs on which an assessment rests. Each slice has one report for each check.
#[derive(Default)]
pub(crate) struct Runs<'a> {
    pub(crate) before: &'a [Report],
    pub(crate) after: &'a [Report],
    /// The changed code under the original tests, if the change touches tests.
    pub(crate) with_original_tests: Option<&'a [Report]>,
    /// Why even that run cannot be trusted, if it cannot.
    pub(crate) doubt: Option<&'static str>,
    pub(crate) tests_changed: Vec<String>,
    /// The flips that did not happen again.
    pub(crate) flaky: Vec<String>,
    /// The added tests that fail on the original code.
    pub(crate) model_written: Vec<String>,
    pub(crate) goal: &'a str,
}

/// The reason of a patch that a model-written check could verify.
const UNPROVEN: &str = "nothing broke, but no check went from failing to passing";
const UNCHECKED: &str = "no check was run";

impl Runs<'_> {
    pub(crate) fn assess(self, reach: &Reach<'_>) -> Assessment {
        let judged = self.with_original_tests.unwrap_or(self.after);
        let mut evidence = Evidence::between(self.before, judged);
        evidence.doubt(&self.flaky);
        evidence.model_written.clone_from(&self.model_written);
        let (verdict, reason) = self.decide(judged, &evidence, reach);
        let is_unproven = [UNPROVEN, UNCHECKED].contains(&reason);
        let feedback = self.feedback(judged, &evidence).filter(|_| {
            verdict == Verdict::Failed
                || verdict == Verdict::Unverified
                    && !is_unproven
                    && !evidence.still_failing.is_empty()
        });
        let mut blocked: Vec<String> = self.after.iter().flat_map(blocked::reasons).collect();
        blocked.dedup();
        Assessment {
            verdict,
            reason: reason.into(),
            lacks_only_proof: is_unproven && self.doubt.is_none(),
            evidence,
            tests_changed: self.tests_changed,
            hits: Vec::new(),
            blocked,
            may_leave_failures: feedback.as_ref().is_some_and(|it| it.is_optional),
            feedback: feedback.map(|it| it.text),
        }
    }

    fn decide(
        &self,
        judged: &[Report],
        evidence: &Evidence,
        reach: &Reach<'_>,
    ) -> (Verdict, &'static str) {
        use Verdict::{Failed, Unverified, Verified};

        let pairs = |after| self.before.iter().zip::<&[Report]>(after);
        let (broke, fails) = (!evidence.broke.is_empty(), !evidence.still_failing.is_empty());
        let tests_changed = !self.tests_changed.is_empty();
        let lost_result = |after| pairs(after).any(|(was, is)| has_lost_result(was, is));
        let flipped = |(before, after): (&Report, &Report)| {
            let one = Evidence::of_check(before, after);
            let is_steady = one.fixed.iter().any(|id| evidence.fixed.contains(id));
            after.outcome == Outcome::Passed && one.still_failing.is_empty() && is_steady
        };
        let fixed = !evidence.fixed.is_empty();

        if self.before.is_empty() {
            (Unverified, UNCHECKED)
        } else if lost_result(self.after) {
            (Failed, "a check that gave a result before the change gives none after it")
        } else if tests_changed && fails {
            (Failed, "the patch changes tests, and an original test that was failing still fails")
        } else if self.with_original_tests.is_some() && self.own_tests_fail(evidence) {
            (Failed, "the patch fails its own version of the tests")
        } else if tests_changed && broke {
            (Unverified, "the patch passes only the tests as it changed them, not the originals")
        } else if broke {
            (Failed, "the patch breaks something that worked")
        } else if lost_result(judged) {
            (Unverified, "the patch changes tests, and the originals gave no result")
        } else if !fixed && fails && !reach.are_beside(&evidence.still_failing, self.goal) {
            (Failed, "what was failing still fails")
        } else if let Some(doubt) = self.doubt {
            (Unverified, doubt)
        } else if !self.flaky.is_empty() && (!fixed || reach.may_run_change(&self.flaky)) {
            (Unverified, "a test is flaky: it flipped, and did otherwise when it was run again")
        } else if !fixed && judged.iter().any(|report| !report.has_result()) {
            (Unverified, "a check gave no result, so the patch may have broken something")
        } else if !fixed && evidence.model_written.is_empty() {
            (Unverified, UNPROVEN)
        } else if !fixed {
            (Verified, BY_MODEL)
        } else if pairs(judged).any(flipped) {
            (Verified, "a check went from failing to passing, and nothing broke")
        } else if fails && reach.may_run_change(&evidence.still_failing) {
            (
                Unverified,
                "some tests were fixed, but others that may run the changed code still fail",
            )
        } else if !fails {
            (Verified, "tests were fixed and none broke")
        } else {
            (Verified, "tests were fixed and none broke; those still failing test other code")
        }
    }

    /// Whether the patched tree has failures beyond the old ones that it leaves alone.
    fn own_tests_fail(&self, evidence: &Evidence) -> bool {
        let is_old =
            |name: &String| evidence.still_failing.contains(name) || evidence.flaky.contains(name);
        self.after.iter().filter(|report| report.outcome == Outcome::Failed).any(|report| {
            let mut failures = report.failures().peekable();
            if failures.peek().is_none() {
                !is_old(&report.check)
            } else {
                failures.any(|test| !is_old(&test.id))
            }
        })
    }
}

/// Whether something that gave a result in `was` gives none in `is`.
pub(super) fn has_lost_result(was: &Report, is: &Report) -> bool {
    was.has_result() && (!is.has_result() || newly_blocked(was, is).next().is_some())
}

/// The tests that the environment let run in `was`, and blocks in `is`.
pub(super) fn newly_blocked<'a>(was: &Report, is: &'a Report) -> impl Iterator<Item = &'a str> {
    let blocked = is.tests.iter().filter(|test| test.blocked.is_some()).map(|test| &*test.id);
    blocked.filter(|id| was.tests.iter().any(|it| it.id == *id && it.blocked.is_none()))
}
