//! Runs the tests that a change affects before the others, to be done sooner with a wrong one.

use std::collections::HashSet;

use jig_sandbox::Scratch;

use crate::reach::Reach;
use crate::rollback::Rollback;
use crate::{Check, Error, Evidence, Outcome, Report, Scope, Test, TestOutcome, Verifier};

pub(super) enum Screened {
    /// The change has failed, by these reports on the affected tests before and after it.
    Hopeless(Box<[Report; 2]>),
    /// The check cannot run a part of itself, and gave this report on the whole.
    Whole(Report),
    /// The whole check must decide. This is the report on the affected tests, if they were run.
    Open(Option<Report>),
}

impl Verifier {
    pub(super) async fn screen(
        &self,
        check: &dyn Check,
        before: &Report,
        scratch: &Scratch,
        reach: &Reach<'_>,
        goal: &str,
    ) -> Result<Screened, Error> {
        // The share is counted in tests and not in seconds, so that equal runs give equal feedback.
        let most = before.tests.len() / 2;
        let is_affected = |test: &&Test| {
            test.is_failure() || test.outcome == TestOutcome::Passed && reach.calls_change(&test.id)
        };
        let affected = before.tests.iter().filter(|_| most > 0).filter(is_affected).take(most + 1);
        let scope = Scope::of(affected.map(|test| test.id.clone()).collect());
        if !before.has_result() || !(1..=most).contains(&scope.only.len()) {
            return Ok(Screened::Open(None));
        }
        let look = self.run(check, scratch, &scope).await?;
        if ran_the_rest_too(before, &scope, &look) {
            return Ok(Screened::Whole(look));
        }

        let (was, is) = (before.restricted_to(&scope.only), look.restricted_to(&scope.only));
        let evidence = Evidence::of_check(&was, &is);
        let fails = |id: &String| is.failures().any(|test| test.id == *id);
        let is_only_failure =
            self.baseline.iter().filter(|it| it.outcome == Outcome::Failed).count() == 1;
        let fixes_nothing = is_only_failure
            && evidence.fixed.is_empty()
            && evidence.still_failing.iter().any(fails)
            && !reach.are_beside(&evidence.still_failing, goal);
        let is_complete = is.tests.len() == was.tests.len() && evidence.unknown.is_empty();
        if !is_complete || !fixes_nothing && !evidence.broke.iter().any(fails) {
            return Ok(Screened::Open(Some(look)));
        }

        // A test may be flaky, or need the others: alone, both trees must give the same again.
        let same =
            |again: Report, first: &Report| again.restricted_to(&scope.only).tests == first.tests;
        if !same(self.run(check, scratch, &scope).await?, &is) {
            return Ok(Screened::Open(Some(look)));
        }
        let rollback = Rollback::from_original(scratch)?;
        let is_steady = same(self.run(check, scratch, &scope).await?, &was);
        rollback.now()?;
        Ok(if is_steady {
            Screened::Hopeless(Box::new([was, is]))
        } else {
            Screened::Open(Some(look))
        })
    }
}

/// Whether the runner ignored `scope`, and ran every test.
fn ran_the_rest_too(before: &Report, scope: &Scope, look: &Report) -> bool {
    // nextest lists the tests outside the scope as skipped.
    let is_run = |test: &&Test| test.outcome != TestOutcome::Skipped;
    let ran: HashSet<&str> = look.tests.iter().filter(is_run).map(|test| &*test.id).collect();
    let mut others =
        before.tests.iter().filter(is_run).filter(|it| !scope.only.contains(&it.id)).peekable();
    others.peek().is_some() && others.all(|test| ran.contains(&*test.id))
}
