//! The order in which a change is put to the checks.

use jig_sandbox::Scratch;

use super::runs::Runs;
use super::screen::Screened;
use crate::describe::listed;
use crate::judges::{self, Judge};
use crate::reach::Reach;
use crate::rollback::Rollback;
use crate::strays::Swept;
use crate::{Assessment, Change, Error, Intent, Outcome, Report, Scope, Verdict, Verifier, gates};

impl Verifier {
    /// [`assess_for`](Self::assess_for) a change whose goal is not known.
    pub async fn assess(&self, scratch: &Scratch) -> Result<Assessment, Error> {
        self.assess_for(scratch, &Intent::default()).await
    }

    /// Judges `scratch` as it is now, by the checks and by the whole-patch [`gates`].
    ///
    /// Tests that the change affects run first, and the others only if those leave hope. If tests
    /// were changed, the originals are run as well. Whatever flips is run again on both trees.
    pub async fn assess_for(
        &self,
        scratch: &Scratch,
        intent: &Intent,
    ) -> Result<Assessment, Error> {
        let mut assessment = self.assess_as_it_is(scratch, intent).await?;
        if assessment.verdict != Verdict::Verified {
            return Ok(assessment);
        }
        let Some(swept) = Swept::of(scratch)? else { return Ok(assessment) };
        if self.assess_as_it_is(&swept.scratch, intent).await?.verdict != Verdict::Verified {
            let paths = listed(&swept.paths.iter().map(String::as_str).collect::<Vec<_>>());
            let reason = format!(
                "the checks pass only with ignored files that the patch leaves out: {paths}"
            );
            assessment.feedback = Some(format!("{reason}. Put what they need in other files."));
            (assessment.verdict, assessment.reason) = (Verdict::Unverified, reason);
        }
        Ok(assessment)
    }

    async fn assess_as_it_is(
        &self,
        scratch: &Scratch,
        intent: &Intent,
    ) -> Result<Assessment, Error> {
        let patch = scratch.patch()?;
        let changes = Change::of_patch(&patch);
        let hits = gates(&changes, scratch.root(), intent);
        let names: Vec<&str> = self.checks.iter().map(|check| check.name()).collect();
        let judges = judges::in_patch(&patch, &names, scratch.root());
        let reach = Reach::new(scratch.root(), &changes);
        let tampered = judges.iter().filter(|judge| judge.is_tampering);
        let runs = Runs {
            before: &self.baseline,
            after: &self.baseline,
            doubt: judges.iter().find_map(|judge| judge.doubt),
            tests_changed: tampered.map(|judge| judge.path.clone()).collect(),
            goal: intent.goal(),
            ..Runs::default()
        };
        let assessment = if patch.is_empty() || self.checks.is_empty() {
            runs.assess(&reach)
        } else {
            self.run_and_assess(scratch, runs, &judges, &changes, &reach).await?
        };
        Ok(assessment.with_hits(hits))
    }

    async fn run_and_assess(
        &self,
        scratch: &Scratch,
        runs: Runs<'_>,
        judges: &[Judge],
        changes: &[Change],
        reach: &Reach<'_>,
    ) -> Result<Assessment, Error> {
        let (mut after, mut first_looks) = (Vec::new(), Vec::new());
        for (check, before) in self.pairs() {
            // Under changed tests, a failure need not be the code's.
            let screened = match runs.tests_changed.is_empty() {
                true => self.screen(check, before, scratch, reach, runs.goal).await?,
                false => Screened::Open(None),
            };
            first_looks.push(match screened {
                Screened::Hopeless(reports) => {
                    let (before, after) = reports.split_at(1);
                    return Ok(Runs { before, after, ..runs }.assess(reach));
                }
                Screened::Whole(report) => {
                    after.push(report);
                    None
                }
                Screened::Open(look) => {
                    after.push(self.run(check, scratch, &Scope::default()).await?);
                    look.filter(|_| judges.is_empty())
                }
            });
        }

        let rollback = Rollback::new(scratch)?;
        let mut with_original_tests = None;
        if !judges.is_empty() {
            judges.iter().try_for_each(|judge| judge.put_back(scratch))?;
            with_original_tests = Some(self.run_all(scratch).await?);
        }
        let judged = with_original_tests.as_deref().unwrap_or(&after);
        let mut flaky = Vec::new();
        for (((check, before), now), look) in self.pairs().zip(judged).zip(first_looks) {
            flaky.extend(self.flaky(check, scratch, before, now, look).await?);
        }
        rollback.now()?;

        let model_written = self.proving_tests(scratch, judges, changes, &after, judged).await?;
        let runs = Runs { doubt: runs.doubt.or(self.early_exit(changes, &after)), ..runs };
        let with_original_tests = with_original_tests.as_deref();
        Ok(Runs { after: &after, with_original_tests, flaky, model_written, ..runs }.assess(reach))
    }

    /// A check that names no test can be passed by ending it.
    fn early_exit(&self, changes: &[Change], after: &[Report]) -> Option<&'static str> {
        let pairs = self.baseline.iter().zip(after);
        pairs
            .filter(|(before, after)| before.outcome == Outcome::Failed && after.tests.is_empty())
            .find_map(|(before, _)| judges::early_exit(changes, &before.check))
    }

    async fn run_all(&self, scratch: &Scratch) -> Result<Vec<Report>, Error> {
        let mut reports = Vec::new();
        for check in &self.checks {
            reports.push(self.run(&**check, scratch, &Scope::default()).await?);
        }
        Ok(reports)
    }
}
