use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::family::{Family, family};
use crate::{Outcome, Report, Test, TestOutcome};

/// What a change did to the checks. Each entry is a test's id, or the name of a check that has no
/// test to account for its result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// Failed before, and passes now.
    pub fixed: Vec<String>,
    /// Passed before or is new, and now fails, is skipped or is gone.
    pub broke: Vec<String>,
    /// Failed before, and does not pass now.
    pub still_failing: Vec<String>,
    /// Was blocked or gave no result, before or after, or is flaky.
    pub unknown: Vec<String>,
    /// The part of `unknown` that flipped, and did otherwise when it was run again.
    #[serde(default)]
    pub flaky: Vec<String>,
    /// Tests that the change adds, and checks that a model wrote, which fail on the original code
    /// and pass now. The other lists hold only the project's own.
    #[serde(default)]
    pub model_written: Vec<String>,
    /// How many passed both times.
    pub unchanged: usize,
}

impl Evidence {
    /// Compares each check's report from before a change with its report from after.
    pub fn between(before: &[Report], after: &[Report]) -> Self {
        let mut evidence = Self::default();
        for (before, after) in before.iter().zip(after) {
            let one = Self::of_check(before, after);
            evidence.fixed.extend(one.fixed);
            evidence.broke.extend(one.broke);
            evidence.still_failing.extend(one.still_failing);
            evidence.unknown.extend(one.unknown);
            evidence.unchanged += one.unchanged;
        }
        evidence
    }

    /// Takes the flips of `flaky` back.
    pub(crate) fn doubt(&mut self, flaky: &[String]) {
        self.fixed.retain(|id| !flaky.contains(id));
        self.broke.retain(|id| !flaky.contains(id));
        self.unknown.extend_from_slice(flaky);
        self.flaky.extend_from_slice(flaky);
    }

    pub(crate) fn of_check(before: &Report, after: &Report) -> Self {
        use Outcome::{Blocked, Failed, Passed};

        let mut evidence = Self::default();
        let check = after.check.clone();
        if !(before.has_result() && after.has_result()) {
            let fails = after.outcome == Failed;
            if fails { &mut evidence.still_failing } else { &mut evidence.unknown }.push(check);
            return evidence;
        }
        evidence.compare_tests(before, after);
        let (none_broke, none_fail) =
            (evidence.broke.is_empty(), evidence.still_failing.is_empty());
        match (&before.outcome, &after.outcome) {
            (Passed, Failed) if none_broke => evidence.broke.push(check),
            (Failed | Blocked(_), Failed) if none_broke && none_fail => {
                evidence.still_failing.push(check);
            }
            (Failed, Passed) if none_fail && evidence.fixed.is_empty() => {
                evidence.fixed.push(check);
            }
            (Passed, Passed) if before.tests.is_empty() => evidence.unchanged += 1,
            _ => {}
        }
        evidence
    }

    fn compare_tests(&mut self, before: &Report, after: &Report) {
        use TestOutcome::{Failed, NotLoaded, Passed, Skipped};

        let (earlier, later) = (outcomes(before), outcomes(after));
        let (was_blocked, is_blocked) = (blocked(before), blocked(after));
        let renumbered = passing_with_as_many_cases(before, after);
        let members = |group: &str| {
            let is_member =
                |test: &&Test| belongs(&test.id, group, !earlier.contains_key(&*test.id));
            after.tests.iter().filter(is_member).collect::<Vec<_>>()
        };
        let all_pass = |tests: Vec<&Test>| {
            tests.iter().any(|test| test.outcome == Passed)
                && tests.iter().all(|test| matches!(test.outcome, Passed | Skipped))
        };
        for id in distinct(before.tests.iter()) {
            let now =
                later.get(id).or_else(|| renumbered.contains(function(id)).then_some(&Passed));
            let list = match (earlier.get(id), now) {
                _ if is_blocked.contains(id) => &mut self.unknown,
                (_, Some(Passed | Skipped) | None) if was_blocked.contains(id) => &mut self.unknown,
                (Some(Passed), Some(Passed)) => {
                    self.unchanged += 1;
                    continue;
                }
                (Some(Passed), _) | (Some(Skipped), Some(Failed)) => &mut self.broke,
                (Some(Skipped) | None, _) => continue,
                (Some(Failed), Some(Passed)) => &mut self.fixed,
                (Some(NotLoaded), None) if all_pass(members(id)) => &mut self.fixed,
                (Some(Failed | NotLoaded), _) => &mut self.still_failing,
            };
            list.push(id.to_owned());
        }
        // A failure never seen before is the change's doing, unless that test could not run then.
        let unloaded: Vec<_> = before.tests.iter().filter(|it| it.outcome == NotLoaded).collect();
        let none_ran = before.outcome != Outcome::Passed && unloaded.len() == before.tests.len();
        let unsuccessful = after.tests.iter().filter(|it| matches!(it.outcome, Failed | NotLoaded));
        for id in distinct(unsuccessful).filter(|id| !earlier.contains_key(id)) {
            let is_old = none_ran || unloaded.iter().any(|group| belongs(id, &group.id, true));
            let list = match is_old {
                _ if is_blocked.contains(id) => &mut self.unknown,
                true => &mut self.still_failing,
                false => &mut self.broke,
            };
            list.push(id.to_owned());
        }
    }
}

fn blocked(report: &Report) -> HashSet<&str> {
    report.tests.iter().filter(|test| test.blocked.is_some()).map(|test| &*test.id).collect()
}

fn distinct<'a>(tests: impl Iterator<Item = &'a Test>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    tests.map(|test| test.id.as_str()).filter(move |id| seen.insert(*id))
}

fn outcomes(report: &Report) -> HashMap<&str, TestOutcome> {
    let mut outcomes = HashMap::new();
    for test in &report.tests {
        // Two targets can hold tests of one name; then it has passed only if both have.
        let outcome = outcomes.entry(test.id.as_str()).or_insert(test.outcome);
        if test.is_failure() || *outcome == TestOutcome::Skipped {
            *outcome = test.outcome;
        }
    }
    outcomes
}

/// A parametrised test's id without its case.
fn function(id: &str) -> &str {
    id.split_once('[').map_or(id, |(function, _)| function)
}

/// The parametrised tests that pass in every case and have lost none. Their cases need not be
/// matched by id, which changes from run to run if the parameters come from a set or a clock.
fn passing_with_as_many_cases<'a>(before: &'a Report, after: &'a Report) -> HashSet<&'a str> {
    let cases = |report: &'a Report| report.tests.iter().filter(|test| test.id.contains('['));
    let mut lacking: HashMap<&str, usize> = HashMap::new();
    for test in cases(before).filter(|test| test.outcome != TestOutcome::Skipped) {
        *lacking.entry(function(&test.id)).or_default() += 1;
    }
    for test in cases(after) {
        if test.is_failure() {
            lacking.remove(function(&test.id));
        } else if test.outcome == TestOutcome::Passed {
            lacking.entry(function(&test.id)).and_modify(|count| *count = count.saturating_sub(1));
        }
    }
    lacking.into_iter().filter(|(_, count)| *count == 0).map(|(function, _)| function).collect()
}

/// Whether the test `id` is in the folder, file, module, package or class `group`.
pub(crate) fn belongs(id: &str, group: &str, is_new: bool) -> bool {
    if let Some(package) = group.strip_suffix("::*") {
        return id.split_once("::").is_some_and(|(own, _)| own == package);
    }
    // Node's runner does not say which file a test is in, but a file's tests appear once it loads.
    if family(group) == Some(Family::Script) && !id.contains("::") {
        return is_new;
    }
    // unittest may name a module without its package, so the group need not lead the id.
    let dotted = |name: &str| format!(".{}.", name.replace([':', '/'], "."));
    dotted(id).contains(&dotted(group))
}
