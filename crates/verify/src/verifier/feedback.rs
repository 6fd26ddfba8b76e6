//! What a model is told of a change that the checks do not accept.

use std::collections::{HashMap, HashSet};

use super::runs::Runs;
use crate::describe::listed;
use crate::reach::asks_for_passing;
use crate::{Evidence, Outcome, Report, TestOutcome};

pub(super) struct Feedback {
    pub(super) text: String,
    /// See [`Assessment::may_leave_failures`](crate::Assessment::may_leave_failures).
    pub(super) is_optional: bool,
}

impl Runs<'_> {
    /// `judged` is the run that gave `evidence`.
    pub(super) fn feedback(&self, judged: &[Report], evidence: &Evidence) -> Option<Feedback> {
        let own = Failures::of(self.before, self.after);
        let hides_one = evidence.still_failing.iter().any(|id| !own.has(id));
        let is_by_originals = self.with_original_tests.is_some()
            && (own.reports.is_empty() || !own.has_news && hides_one);
        let failures = if is_by_originals { Failures::of(self.before, judged) } else { own };

        // Beside news, an old failure's message would only draw the model away from its own fault.
        let unshown = if failures.has_news { &failures.as_before[..] } else { &[] };
        let describe = |report: &&Report| report.describe_some(&evidence.broke, unshown);
        let mut parts: Vec<String> = failures.reports.iter().map(describe).collect();
        if is_by_originals && !parts.is_empty() {
            let note = "Your changes to tests do not count: the original tests judge the work.";
            parts.push(note.into());
        }
        let still_failing: Vec<&str> = evidence.still_failing.iter().map(String::as_str).collect();
        if parts.is_empty() {
            parts.extend(naming("These must run and pass", &still_failing));
        }
        let lost = self.lost(judged, evidence);
        if parts.is_empty() && lost.is_none() {
            return None;
        }

        let is_optional = !(failures.has_news || hides_one || failures.as_before.is_empty())
            && lost.is_none()
            && self.after.iter().all(Report::has_result)
            && !asks_for_passing(self.goal);
        let caused: Vec<&str> =
            evidence.broke.iter().map(String::as_str).filter(|id| failures.has(id)).collect();
        let fixed: Vec<&str> = evidence.fixed.iter().map(String::as_str).collect();
        let account = [
            naming("Your change broke", &caused),
            lost,
            naming("Your change fixed", &fixed),
            naming("Failing just as before your change", &failures.as_before),
        ];
        let account = account.into_iter().flatten().collect::<Vec<_>>().join("\n");
        parts.extend(Some(account).filter(|it| !it.is_empty()));
        Some(Feedback { text: parts.join("\n\n"), is_optional })
    }

    /// A test that was skipped or removed shows in no report.
    fn lost(&self, judged: &[Report], evidence: &Evidence) -> Option<String> {
        let reports = || self.after.iter().chain(judged);
        let shown: HashSet<&str> = reports().flat_map(Report::failures).map(|it| &*it.id).collect();
        let is_unshown = |id: &&str| !shown.contains(id) && reports().all(|it| it.check != *id);
        let gone: Vec<&str> =
            evidence.broke.iter().map(String::as_str).filter(is_unshown).collect();
        let is_unloaded = judged.iter().any(|report| {
            report.outcome == Outcome::Failed && report.tests.is_empty()
                || report.failures().any(|test| test.outcome == TestOutcome::NotLoaded)
        });
        if is_unloaded && !gone.is_empty() {
            Some(format!("{} tests that passed before your change did not run.", gone.len()))
        } else {
            naming("These passed before your change, and now do not run", &gone)
        }
    }
}

/// What fails in one run of the checks.
struct Failures<'a> {
    reports: Vec<&'a Report>,
    ids: HashSet<&'a str>,
    /// The tests that fail with the message that they had on the original code.
    as_before: Vec<&'a str>,
    /// Whether anything else fails.
    has_news: bool,
}

impl<'a> Failures<'a> {
    fn of(before: &[Report], now: &'a [Report]) -> Self {
        let mut failures = Self {
            reports: Vec::new(),
            ids: HashSet::new(),
            as_before: Vec::new(),
            has_news: false,
        };
        for (before, now) in before.iter().zip(now).filter(|it| it.1.outcome == Outcome::Failed) {
            let said: HashMap<&str, &str> =
                before.failures().map(|test| (&*test.id, &*test.message)).collect();
            failures.reports.push(now);
            if now.failures().next().is_none() {
                failures.ids.insert(&now.check);
                failures.has_news = true;
            }
            for test in now.failures() {
                failures.ids.insert(&test.id);
                match said.get(&*test.id) {
                    Some(old) if unplaced(old) == unplaced(&test.message) => {
                        failures.as_before.push(&test.id);
                    }
                    _ => failures.has_news = true,
                }
            }
        }
        failures
    }

    fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }
}

fn naming(what: &str, ids: &[&str]) -> Option<String> {
    (!ids.is_empty()).then(|| format!("{what}: {}", listed(ids)))
}

/// `message` without its line numbers, which any edit above them moves.
fn unplaced(message: &str) -> String {
    let mut bare = String::with_capacity(message.len());
    for c in message.chars() {
        if !(c.is_ascii_digit() && (bare.ends_with(':') || bare.ends_with(", line "))) {
            bare.push(c);
        }
    }
    bare
}
