//! Runs whatever flipped again, on both trees, to tell a change's doing from chance.

use std::collections::HashSet;

use jig_sandbox::Scratch;

use crate::rollback::Rollback;
use crate::{Check, Error, Evidence, Report, Scope, TestOutcome, Verifier};

/// Flips that are to be seen again on one of the two trees.
struct Claim<'a> {
    ids: &'a [String],
    /// The whole run on this tree that showed them.
    first: &'a Report,
    /// The evidence, if a new report on this tree takes the place of the first.
    compare: &'a (dyn Fn(&Report) -> Evidence + Sync),
}

impl Claim<'_> {
    /// The flips that `report` does not show.
    fn denied_by(&self, report: &Report) -> HashSet<String> {
        let flips = |it: Evidence| {
            (HashSet::<String>::from_iter(it.fixed), HashSet::<String>::from_iter(it.broke))
        };
        let (first, now) = (flips((self.compare)(self.first)), flips((self.compare)(report)));
        let is_shown = |id: &String| {
            if first.0.contains(id) { now.0.contains(id) } else { now.1.contains(id) }
        };
        self.ids.iter().filter(|id| !is_shown(id)).cloned().collect()
    }
}

impl Verifier {
    /// The flips between `before` and `after` that do not happen again. `scratch` is as it was for
    /// `after`, and `look` is an earlier report on a part of it.
    pub(super) async fn flaky(
        &self,
        check: &dyn Check,
        scratch: &Scratch,
        before: &Report,
        after: &Report,
        look: Option<Report>,
    ) -> Result<Vec<String>, Error> {
        let Evidence { fixed: mut ids, broke, .. } = Evidence::of_check(before, after);
        // Code that does not build or load is not flaky, and the change has failed already.
        let is_unbuilt = after.tests.is_empty() && !before.tests.is_empty()
            || after
                .failures()
                .any(|it| it.outcome == TestOutcome::NotLoaded && broke.contains(&it.id));
        ids.extend(broke);
        if ids.is_empty() || is_unbuilt {
            return Ok(Vec::new());
        }
        let compare = |again: &Report| Evidence::of_check(before, again);
        let claim = Claim { ids: &ids, first: after, compare: &compare };
        let mut flaky = self.unsteady(check, scratch, &claim, look).await?;

        let rollback = Rollback::from_original(scratch)?;
        let compare = |again: &Report| Evidence::of_check(again, after);
        let claim = Claim { ids: &ids, first: before, compare: &compare };
        flaky.extend(self.unsteady(check, scratch, &claim, None).await?);
        rollback.now()?;
        ids.retain(|id| flaky.contains(id));
        Ok(ids)
    }

    async fn unsteady(
        &self,
        check: &dyn Check,
        scratch: &Scratch,
        claim: &Claim<'_>,
        look: Option<Report>,
    ) -> Result<HashSet<String>, Error> {
        let mut denials = Vec::new();
        let has_all =
            |look: &Report| claim.ids.iter().all(|id| look.tests.iter().any(|it| it.id == *id));
        if let Some(look) = look.filter(has_all) {
            denials.push(claim.denied_by(&look));
            if denials.iter().all(HashSet::is_empty) {
                return Ok(HashSet::new());
            }
        }
        let is_whole = claim.ids.iter().any(|id| id == check.name());
        let scope = Scope::of(if is_whole { Vec::new() } else { claim.ids.to_vec() });
        denials.push(claim.denied_by(&self.run(check, scratch, &scope).await?));
        if scope.only.is_empty() || denials.iter().all(HashSet::is_empty) {
            return Ok(denials.into_iter().flatten().collect());
        }

        // A test that needs the others is steady if it always does one thing alone, and the other
        // among them.
        denials.push(claim.denied_by(&self.run(check, scratch, &scope).await?));
        let mut flaky = claim.denied_by(&self.run(check, scratch, &Scope::default()).await?);
        let wavers = |id: &&String| !denials.iter().all(|denied| denied.contains(*id));
        flaky.extend(denials.iter().flatten().filter(wavers).cloned());
        Ok(flaky)
    }
}
