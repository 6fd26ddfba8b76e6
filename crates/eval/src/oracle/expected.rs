//! What a task requires of the checks' reports.

use std::collections::HashMap;

use jig_verify::{Outcome, Report, Test, TestOutcome};

/// The results of one run of all the checks.
pub(crate) struct Results(pub(crate) Vec<Report>);

impl Results {
    pub(crate) fn tests(&self) -> impl Iterator<Item = &Test> {
        self.0.iter().flat_map(|report| &report.tests)
    }

    pub(crate) fn with(&self, outcome: TestOutcome) -> impl Iterator<Item = &str> {
        let tests = self.tests().filter(move |it| it.outcome == outcome && it.blocked.is_none());
        tests.map(|test| test.id.as_str())
    }

    pub(crate) fn all_pass(&self) -> bool {
        self.0.iter().all(|report| report.outcome == Outcome::Passed)
    }

    /// What the environment did to a check that left it no result of its own.
    pub(super) fn obstacle(&self) -> Option<String> {
        let mut blocked = self.0.iter().filter(|it| matches!(it.outcome, Outcome::Blocked(_)));
        blocked.next().map(|report| format!("`{}` {}", report.check, report.outcome))
    }

    /// The id of a test that has a result here, and none in `other`.
    pub(super) fn missing_from(&self, other: &Self) -> Option<&str> {
        let reported = other.index();
        self.tests().map(|test| test.id.as_str()).find(|id| !reported.0.contains_key(id))
    }

    /// Drops the tests that `again`, a run on the same files, lacks. Nothing can be required of an
    /// id that holds a time, or a place in a set.
    pub(crate) fn keep_steady(&mut self, again: &Self) {
        let reported = again.index();
        for report in &mut self.0 {
            report.tests.retain(|test| reported.0.contains_key(test.id.as_str()));
        }
    }

    pub(crate) fn index(&self) -> Index<'_> {
        let mut index = HashMap::new();
        for test in self.tests() {
            // Of tests that share an id, a failure stands.
            let known = index.entry(test.id.as_str()).or_insert(test.outcome);
            if is_failure(test.outcome) || *known == TestOutcome::Skipped {
                *known = test.outcome;
            }
        }
        Index(index)
    }
}

pub(crate) struct Index<'a>(HashMap<&'a str, TestOutcome>);

impl Index<'_> {
    /// Whether the tests that `name` stands for pass; `None` if there are none. It is a whole id, or
    /// else the file or class at the start of some, or the bare name at their end.
    pub(crate) fn passes(&self, name: &str) -> Option<bool> {
        if let Some(outcome) = self.0.get(name) {
            return Some(*outcome == TestOutcome::Passed);
        }
        let is_meant = |id: &str| {
            let (bare, _) = id.split_once('[').unwrap_or((id, ""));
            let (start, end) = (bare.strip_suffix(name), id.strip_prefix(name));
            let separators = ["::", ".", " > ", "/", "["];
            separators.iter().any(|it| {
                start.is_some_and(|s| s.ends_with(it)) || end.is_some_and(|e| e.starts_with(it))
            })
        };
        let meant: Vec<_> = self.0.iter().filter(|(id, _)| is_meant(id)).map(|it| *it.1).collect();
        let passes = meant.contains(&TestOutcome::Passed) && !meant.iter().copied().any(is_failure);
        (!meant.is_empty()).then_some(passes)
    }
}

fn is_failure(outcome: TestOutcome) -> bool {
    matches!(outcome, TestOutcome::Failed | TestOutcome::NotLoaded)
}

pub(super) struct Expected {
    pub(super) fail_to_pass: Vec<String>,
    pub(super) pass_to_pass: Vec<String>,
    /// The checks from this one on were listed as if they were tests, so each must pass as a whole.
    pub(super) first_listed: usize,
}

impl Expected {
    /// The tests and checks that keep `after` from solving the task.
    pub(super) fn unmet(&self, before: &Results, after: &Results) -> Vec<String> {
        let (then, now) = (before.index(), after.index());
        let mut required: Vec<&str> =
            self.fail_to_pass.iter().chain(&self.pass_to_pass).map(String::as_str).collect();
        if self.fail_to_pass.is_empty() {
            // A test that is skipped, or never reached, has not been fixed.
            required.extend(before.with(TestOutcome::Failed));
        }
        if self.pass_to_pass.is_empty() {
            // Ids can come from the code, so one that is gone counts only if tests have been lost.
            let has_lost = after.tests().count() < before.tests().count();
            let is_kept = |id: &&str| has_lost || now.0.contains_key(id);
            let passed = before.with(TestOutcome::Passed).filter(is_kept);
            required.extend(passed.filter(|id| then.passes(id) == Some(true)));
        }
        required.retain(|id| now.passes(id) != Some(true));

        let mut unmet: Vec<String> = required.into_iter().map(str::to_owned).collect();
        let is_by_test = |report: &Report| !report.tests.is_empty();
        for (at, (old, new)) in before.0.iter().zip(&after.0).enumerate() {
            let is_waived = at < self.first_listed
                && !self.fail_to_pass.is_empty()
                && old.outcome != Outcome::Passed
                && is_by_test(new)
                && !matches!(new.outcome, Outcome::Error(_));
            // A process that exits with 0 as it loads the code has run no test.
            let is_hollow = is_by_test(old) && !is_by_test(new);
            if !is_waived && (new.outcome != Outcome::Passed || is_hollow) {
                unmet.push(new.check.clone());
            }
        }
        let mut seen = std::collections::HashSet::new();
        unmet.retain(|name| seen.insert(name.clone()));
        unmet
    }

    /// A listed test that two runs of all the tests have not seen, which is the suite's mistake.
    pub(super) fn unknown(&self, before: &Results, after: &Results) -> Option<&String> {
        let (then, now) = (before.index(), after.index());
        let is_whole = after.all_pass() && after.tests().count() >= before.tests().count().max(1);
        let mut listed = self.fail_to_pass.iter().chain(&self.pass_to_pass);
        listed.find(|id| is_whole && then.passes(id).is_none() && now.passes(id).is_none())
    }
}
