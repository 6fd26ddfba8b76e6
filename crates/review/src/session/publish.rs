//! Brings the forge in line with an analysis. Every step first reads what is there, so any of
//! them can be cut short and run again.

use super::Session;
use crate::detect::Analysis;
use crate::error::unless;
use crate::ledger::{Entry, Ledger};
use crate::marker::{CardMarker, FindingMarker};
use crate::plan::{self, Plan};
use crate::{
    Actor, Error, ErrorKind, Finding, Outcome, Post, PostKind, Snapshot, projection, render,
};

const SPARE_CARD: &str = "The status of this review is in an earlier comment.";
const CANNOT_RESOLVE: &str =
    "threads were left as they are, since this account may not resolve them";

impl Session<'_> {
    pub(super) async fn publish(
        &self,
        analysis: &Analysis,
        snapshot: &Snapshot,
    ) -> Result<Outcome, Error> {
        let mut ledger = self.ledger().await?;
        let plan = Plan::new(&ledger, analysis, snapshot, &self.rules);
        let planned = plan.preview(&ledger);
        self.ensure_current().await?;

        let mut progress = analysis.progress.clone();
        if !plan.new.is_empty() {
            let inline = if self.change.lacks_threads { 0 } else { self.rules.inline };
            let draft =
                |inline| self.page(&ledger).draft(&plan.new, snapshot, &analysis.summary, inline);
            // The forge does not say which anchor it refused, so the second try has none.
            let sent = unless(ErrorKind::Rejected, self.forge.publish(&draft(inline)).await)?;
            if sent.is_none() {
                self.ensure_current().await?;
                self.forge.publish(&draft(0)).await?;
            }
        }
        let mut warnings = Vec::new();
        for (index, finding) in &plan.known {
            warnings.extend(self.settle(&mut ledger, *index, finding).await?);
        }

        let ledger = self.ledger().await?;
        let is_held = |it: &&Finding| ledger.entries.iter().all(|entry| entry.finding.id != it.id);
        let held: Vec<_> = plan.new.iter().filter(is_held).cloned().collect();
        if !held.is_empty() {
            progress.reviewed.clear();
            progress.gaps.push(
                "More was found than one review can hold. The next run publishes more.".into(),
            );
        }
        // The forge has the last word on a finding's state, and this run knows more of the rest.
        let findings = ledger.entries.iter().map(|Entry { finding, .. }| {
            let fuller = planned.iter().find(|it| it.id == finding.id).unwrap_or(finding);
            Finding { state: finding.state, ..fuller.clone() }
        });
        let mut outcome = self.project(&ledger, findings.chain(held).collect(), &progress).await?;
        warnings.dedup();
        outcome.warnings.extend(warnings);
        Ok(outcome)
    }

    /// Records `finding` in its marker, and then brings its thread in step. In that order, a run
    /// that is cut short leaves a disagreement, never a thread closed for no recorded reason.
    pub(super) async fn settle(
        &self,
        ledger: &mut Ledger,
        index: usize,
        finding: &Finding,
    ) -> Result<Option<String>, Error> {
        let Some(entry) = ledger.entries.get(index) else { return Ok(None) };
        let Some(post) = ledger.posts.get_mut(entry.post) else { return Ok(None) };
        let mut marker = plan::marker(entry, finding, &self.change.head);
        let is_closed = finding.state.is_closed();
        let astray = entry.thread.as_ref().filter(|it| it.resolved_by.is_some() != is_closed);
        let Some(thread) = astray else {
            return self.mark(post, entry.slot, &marker).await.map(|()| None);
        };
        // Until it is reopened, a thread that a person once resolved would read as a dismissal.
        marker.detached = thread.resolved_by == Some(Actor::Person)
            || entry.marker.as_ref().is_some_and(|old| old.detached);
        self.mark(post, entry.slot, &marker).await?;
        let done = unless(ErrorKind::Denied, self.forge.resolve(thread, is_closed).await)?;
        marker.detached = done.is_none();
        self.mark(post, entry.slot, &marker).await?;
        Ok(marker.detached.then(|| CANNOT_RESOLVE.to_owned()))
    }

    async fn mark(
        &self,
        post: &mut Post,
        slot: Option<usize>,
        marker: &FindingMarker,
    ) -> Result<(), Error> {
        let mut body = render::with_marker(&post.body, slot, marker);
        if post.kind == PostKind::Inline {
            body = render::with_state(&body, marker.state);
        }
        self.rewrite(post, &body).await?;
        (post.body, post.is_altered) = (body, false);
        Ok(())
    }

    async fn rewrite(&self, post: &Post, body: &str) -> Result<(), Error> {
        let is_same = post.body.trim().lines().eq(body.trim().lines());
        if is_same && !post.is_altered { Ok(()) } else { self.forge.edit(post, body).await }
    }

    /// Shows one state everywhere. The card is last, since it records that the work was done.
    pub(super) async fn project(
        &self,
        ledger: &Ledger,
        findings: Vec<Finding>,
        progress: &CardMarker,
    ) -> Result<Outcome, Error> {
        let mut outcome = self.outcome(ledger, findings, progress);
        let Some(projection) = &outcome.projection else { return Ok(outcome) };
        self.ensure_current().await?;
        for (index, body) in projection::summaries(ledger) {
            if let Some(post) = ledger.posts.get(index) {
                self.rewrite(post, &body).await?;
            }
        }
        outcome.warnings = self.forge.show(&self.change, projection).await?;
        let cards: Vec<_> = ledger.cards().collect();
        let (mut cards, card) = (cards.into_iter(), projection.card(progress));
        match cards.next() {
            Some(oldest) => self.rewrite(oldest, &card).await?,
            None => self.forge.comment(&card, None).await?,
        }
        for spare in cards {
            self.rewrite(spare, SPARE_CARD).await?;
        }
        Ok(outcome)
    }
}
