//! One run, at one head.

mod fix;
mod publish;
mod respond;

use std::collections::BTreeMap;

use jig_agent::Budget;

use crate::command::{Options, Verb};
use crate::detect::{self, Analysis, Depth};
use crate::finding::rank;
use crate::ledger::Ledger;
use crate::marker::CardMarker;
use crate::plan::Plan;
use crate::redact::Redactor;
use crate::render::Page;
use crate::rules::Rules;
use crate::{
    Actor, Change, Error, ErrorKind, Finding, Forge, Outcome, Projection, Reviewer, Snapshot,
    Status,
};

/// How often publication is tried, each time from what the forge then shows.
const TRIES: u32 = 3;

pub(crate) struct Session<'a> {
    pub(crate) reviewer: &'a Reviewer,
    forge: &'a dyn Forge,
    pub(crate) change: Change,
    pub(crate) rules: Rules,
    pub(crate) safe: Redactor,
    pub(crate) budget: Budget,
}

impl<'a> Session<'a> {
    pub(crate) async fn open(
        reviewer: &'a Reviewer,
        forge: &'a dyn Forge,
        change: Change,
        budget: Budget,
    ) -> Result<Self, Error> {
        let mut rules = Rules::load(forge, &change).await?;
        rules.floor = reviewer.floor.unwrap_or(rules.floor);
        let safe = Redactor::new(&reviewer.secrets, change.web_url.as_deref());
        Ok(Self { reviewer, forge, change, rules, safe, budget })
    }

    pub(crate) async fn review(&self, depth: Depth, options: Options) -> Result<Outcome, Error> {
        let ledger = self.ledger().await?;
        let snapshot = self.snapshot().await?;
        let analysis = detect::analyse(self, &snapshot, &ledger, depth, options).await;

        let mut outcome = if options.dry_run || self.reviewer.is_dry {
            self.preview(Status::Previewed, &ledger, &analysis, &snapshot)
        } else {
            let mut tries = 1..TRIES;
            loop {
                match self.publish(&analysis, &snapshot).await {
                    Err(error)
                        if error.kind() == ErrorKind::Transient && tries.next().is_some() => {}
                    Err(error) if error.kind() == ErrorKind::Superseded => {
                        let preview =
                            self.preview(Status::Superseded, &ledger, &analysis, &snapshot);
                        break Outcome { message: error.to_string(), projection: None, ..preview };
                    }
                    result => break result?,
                }
            }
        };
        outcome.warnings.extend(analysis.progress.gaps);
        outcome.failure = analysis.progress.failure;
        (outcome.unreviewed, outcome.dropped) = (analysis.unreviewed, analysis.dropped);
        outcome.rules = analysis.rules;
        Ok(outcome)
    }

    fn preview(
        &self,
        status: Status,
        ledger: &Ledger,
        analysis: &Analysis,
        snapshot: &Snapshot,
    ) -> Outcome {
        let findings = Plan::new(ledger, analysis, snapshot, &self.rules).preview(ledger);
        Outcome { status, ..self.outcome(ledger, findings, &analysis.progress) }
    }

    fn outcome(
        &self,
        ledger: &Ledger,
        mut findings: Vec<Finding>,
        progress: &CardMarker,
    ) -> Outcome {
        findings.sort_by(rank);
        let projection =
            Projection::new(&self.page(ledger), &findings, progress, self.reviewer.fail_on);
        let (closed, findings) = findings.into_iter().partition(|it| it.state.is_closed());
        let (head, projection) = (self.change.head.clone(), Some(projection));
        Outcome { head, findings, closed, projection, ..Outcome::new(Status::Done, "") }
    }

    fn page<'b>(&'b self, ledger: &'b Ledger) -> Page<'b> {
        Page { safe: &self.safe, head: &self.change.head, ledger }
    }

    async fn ledger(&self) -> Result<Ledger, Error> {
        let mut posts = self.forge.posts().await?;
        let mut permissions = BTreeMap::new();
        for post in &mut posts {
            let Some(thread) = &mut post.thread else { continue };
            if post.by != Actor::Jig || thread.resolved_by != Some(Actor::Person) {
                continue;
            }
            let permission = match permissions.get(&thread.resolver) {
                Some(known) => *known,
                None => self.forge.permission(&thread.resolver).await?,
            };
            permissions.insert(thread.resolver.clone(), permission);
            // A forge lets a change's author resolve its threads. Without the right to dismiss,
            // that weighs no more than a program's doing so.
            if permission < Verb::Dismiss.needs() {
                thread.resolved_by = Some(Actor::Bot);
            }
        }
        Ok(Ledger::read(posts))
    }

    /// A forge may list a change's files without naming a commit, so the head is checked after.
    async fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut snapshot = self.forge.snapshot(&self.change).await?;
        self.ensure_current().await?;
        snapshot.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(snapshot)
    }

    async fn ensure_current(&self) -> Result<(), Error> {
        let now = self.forge.change().await?;
        if now.head == self.change.head && !now.is_closed {
            Ok(())
        } else {
            Err(Error::superseded())
        }
    }
}
