//! Tests that a patch adds are evidence if they fail on the original code.

use std::collections::HashSet;

use jig_sandbox::Scratch;

use crate::evidence::belongs;
use crate::failure::Novelties;
use crate::judges::Judge;
use crate::rollback::Rollback;
use crate::{Change, Error, Outcome, Report, Scope, Test, TestOutcome, Verifier};

impl Verifier {
    /// The tests that pass in `after`, are unknown to the runs with the original tests, and twice
    /// fail on the original code.
    pub(super) async fn proving_tests(
        &self,
        scratch: &Scratch,
        judges: &[Judge],
        changes: &[Change],
        after: &[Report],
        judged: &[Report],
    ) -> Result<Vec<String>, Error> {
        let mut proving = Vec::new();
        if are_hollow(judges, changes) {
            return Ok(proving);
        }
        for (((check, before), after), judged) in self.pairs().zip(after).zip(judged) {
            let known: HashSet<&str> =
                before.tests.iter().chain(&judged.tests).map(|it| &*it.id).collect();
            let mut added = passing(after);
            added.retain(|id| !known.contains(&**id));
            if added.is_empty() || !before.has_result() {
                continue;
            }
            let (scope, novelties) = (Scope::of(added.clone()), Novelties::of(changes));
            let rollback = Rollback::from_original(scratch)?;
            judges.iter().try_for_each(|judge| judge.put_on_original(scratch))?;
            for _ in 0..2 {
                if !added.is_empty() {
                    let report = self.run(check, scratch, &scope).await?;
                    added.retain(|id| fails(id, &report, &novelties));
                }
            }
            rollback.now()?;
            if !added.is_empty() {
                let again = passing(&self.run(check, scratch, &scope).await?);
                proving.extend(added.into_iter().filter(|id| again.contains(id)));
            }
        }
        Ok(proving)
    }
}

fn are_hollow(judges: &[Judge], changes: &[Change]) -> bool {
    let tests = changes.iter().filter(|it| judges.iter().any(|judge| judge.path == it.path));
    crate::hollow::why(&tests.map(added_lines).collect::<String>(), changes).is_some()
}

fn added_lines(change: &Change) -> String {
    let old: HashSet<&str> = change.old_text().split_inclusive('\n').collect();
    change.new_text().split_inclusive('\n').filter(|line| !old.contains(line)).collect()
}

fn passing(report: &Report) -> Vec<String> {
    let passed = report.tests.iter().filter(|test| test.outcome == TestOutcome::Passed);
    passed.map(|test| test.id.clone()).collect()
}

/// A test that cannot be built or loaded has failed only if it lacks something that the patch adds.
fn fails(id: &str, report: &Report, novelties: &Novelties) -> bool {
    let holds =
        |group: &&Test| group.outcome == TestOutcome::NotLoaded && belongs(id, &group.id, true);
    match report.tests.iter().find(|test| test.id == id) {
        Some(test) => test.is_failure(),
        None if report.tests.is_empty() => {
            report.outcome == Outcome::Failed && novelties.explain(&report.output)
        }
        None => report.failures().filter(holds).any(|group| novelties.explain(&group.message)),
    }
}
