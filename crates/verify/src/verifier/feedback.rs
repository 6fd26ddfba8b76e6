//! What a model is told of a change that the checks do not accept.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::runs::{Runs, has_lost_result, newly_blocked};
use crate::describe::listed;
use crate::reach::asks_for_passing;
use crate::{Evidence, Outcome, Report, TestOutcome};

/// A line number, with what marks it as one: a file's extension, or Python's words.
static PLACE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(\.[a-zA-Z]+:|, line )[0-9]+(?::[0-9]+)?").ok());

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
            && (own.reports.is_empty() || own.are_as_before() && hides_one);
        let failures = if is_by_originals { Failures::of(self.before, judged) } else { own };

        // Beside a new failure, an old one's message would draw the model away from its own fault.
        let describe = |(report, old): &(&Report, Vec<&str>)| {
            report.describe_some(&evidence.broke, if failures.has_new { old } else { &[] })
        };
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

        let pairs = || self.before.iter().zip(self.after);
        // A wrong fix leaves its test failing as before too, so the patch must show something else.
        let has_progress = [&evidence.fixed, &evidence.model_written, &self.tests_changed]
            .iter()
            .any(|it| !it.is_empty());
        let is_optional = failures.are_as_before()
            && has_progress
            && !hides_one
            && lost.is_none()
            && pairs().all(|(was, is)| is.has_result() && !has_lost_result(was, is))
            && !asks_for_passing(self.goal);
        let caused: Vec<&str> =
            evidence.broke.iter().map(String::as_str).filter(|id| failures.has(id)).collect();
        let blocked: Vec<&str> = pairs().flat_map(|(was, is)| newly_blocked(was, is)).collect();
        let old = failures.reports.iter().flat_map(|(_, old)| old.iter().copied());
        let old: Vec<&str> = old.filter(|id| !caused.contains(id)).collect();
        let fixed: Vec<&str> = evidence.fixed.iter().map(String::as_str).collect();
        let account = [
            naming("Your change broke", &caused),
            lost,
            naming("Your change made these need what they cannot have here", &blocked),
            naming("Your change fixed", &fixed),
            naming("Failing just as before your change", &old),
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
#[derive(Default)]
struct Failures<'a> {
    /// Each failed check, with those of its failures that say what they said on the original code.
    reports: Vec<(&'a Report, Vec<&'a str>)>,
    ids: HashSet<&'a str>,
    /// Whether anything fails that did not.
    has_new: bool,
    /// Whether an old failure may now be another.
    has_changed: bool,
}

impl<'a> Failures<'a> {
    fn of(before: &[Report], now: &'a [Report]) -> Self {
        let mut failures = Self::default();
        for (before, now) in before.iter().zip(now).filter(|it| it.1.outcome == Outcome::Failed) {
            // A check that names no test may have stopped early, so the same output shows nothing.
            if now.failures().next().is_none() {
                failures.ids.insert(&now.check);
                failures.has_changed = true;
                failures.has_new |= before.outcome != Outcome::Failed;
            }
            let said: HashMap<&str, &str> = messages(before).collect();
            let mut old = Vec::new();
            for (id, message) in messages(now) {
                failures.ids.insert(id);
                match said.get(id) {
                    Some(was) if unplaced(was) == unplaced(message) => old.push(id),
                    Some(_) => failures.has_changed = true,
                    None => failures.has_new = true,
                }
            }
            failures.reports.push((now, old));
        }
        failures
    }

    fn are_as_before(&self) -> bool {
        !(self.reports.is_empty() || self.has_new || self.has_changed)
    }

    fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }
}

fn messages(report: &Report) -> impl Iterator<Item = (&str, &str)> {
    report.failures().map(|test| (&*test.id, &*test.message))
}

fn naming(what: &str, ids: &[&str]) -> Option<String> {
    (!ids.is_empty()).then(|| format!("{what}: {}", listed(ids)))
}

/// `message` without its line numbers, which any edit above them moves.
fn unplaced(message: &str) -> Cow<'_, str> {
    PLACE.as_ref().map_or(message.into(), |place| place.replace_all(message, "$1"))
}

#[cfg(test)]
mod tests {
    use super::unplaced;

    #[test]
    fn only_line_numbers_are_left_out() {
        let message = r#"src/a.rs:12:5: File "a.py", line 7: got 10:15 and {"n":1}"#;
        assert_eq!(unplaced(message), r#"src/a.rs:: File "a.py", line : got 10:15 and {"n":1}"#);
    }
}
