//! Several models that take each step together.

mod action;
mod follow_through;
mod member;
mod merger;
mod promise;
mod vote;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use jig_llm::{
    Basis, Capabilities, Deliberation, Delta, Error, ErrorKind, Finish, Model, OnDelta, Part,
    Proposal, Reply, Request, Usage,
};
use tokio::time::Instant;

pub use self::follow_through::FollowThrough;
use self::member::{Ballot, Member};
use self::vote::{Motion, Tally};
use crate::Prompts;

/// A model made of several. At each step its members propose in parallel, and one proposal becomes
/// the reply, word for word. [`Reply::deliberation`] says which, and why.
///
/// What two or more members agree on is taken by rule. Otherwise the [merger](Self::merger) chooses,
/// and if it fails, the proposal most like the others is taken. The step fails only if every member
/// does. A council runs no tools: an [`Agent`](jig_agent::Agent) does, as for any model.
///
/// ```
/// use jig_llm::{Basis, Message, Model, Request, Scripted};
/// use jig_orchestrate::Council;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), jig_llm::Error> {
/// let says = |text| Scripted::new().say(text);
/// let council = Council::new(says("Yes")).member(says("7 × 13")).member(says("7 × 13"));
///
/// let reply = council.complete(&Request::new([Message::user("Is 91 prime?")])).await?;
/// assert_eq!(reply.message.text(), "7 × 13");
/// assert_eq!(reply.deliberation.map(|it| it.basis), Some(Basis::Agreement));
/// # Ok(())
/// # }
/// ```
#[must_use]
pub struct Council {
    members: Vec<Member>,
    merger: Option<Arc<dyn Model>>,
    wait: Duration,
    prompts: Prompts,
}

/// A decision, before it is written down.
struct Choice {
    motion: Motion,
    basis: Basis,
    reason: String,
    merger: Option<Proposal>,
}

impl Council {
    pub(crate) const NAME: &str = "council";
    pub(crate) const WAIT: Duration = Duration::from_secs(60);

    /// A council of one. Earlier members win ties, so begin with the best.
    pub fn new(first: impl Model + 'static) -> Self {
        let members = vec![Member::new(first)];
        Self { members, merger: None, wait: Self::WAIT, prompts: Prompts::default() }
    }

    /// Adds a member.
    pub fn member(mut self, model: impl Model + 'static) -> Self {
        self.members.push(Member::new(model));
        self
    }

    /// Sets the model that chooses when no rule does. By default it is the first member that made a
    /// usable proposal in that step.
    pub fn merger(self, model: impl Model + 'static) -> Self {
        Self { merger: Some(Arc::new(model)), ..self }
    }

    /// Sets how long the other members have once one has proposed, and how long the merger has. The
    /// default is a minute. If only members that missed the last step are left, they get a quarter.
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// Sets where `council_choice.md`, the question to the merger, comes from.
    pub fn prompts(self, prompts: Prompts) -> Self {
        Self { prompts, ..self }
    }

    /// Asks every member. Nothing is spawned, so dropping the future cancels them all.
    async fn gather(&self, request: &Request, on_delta: OnDelta<'_>) -> Vec<Ballot> {
        let ask = async |seat: usize| (seat, self.members[seat].propose(request).await);
        let mut pending: FuturesUnordered<_> = (0..self.members.len()).map(ask).collect();
        let mut ballots: Vec<Option<Ballot>> = self.members.iter().map(|_| None).collect();
        // Until there is something to go on with, giving up would lose the step.
        let mut first_at: Option<Instant> = None;
        let mut wait = self.wait;
        loop {
            let next = match first_at {
                Some(at) => {
                    let left = wait.saturating_sub(at.elapsed());
                    tokio::time::timeout(left, pending.next()).await.unwrap_or_default()
                }
                None => pending.next().await,
            };
            let Some((seat, ballot)) = next else { break };
            first_at = first_at.or(ballot.reply.is_ok().then(Instant::now));
            announce(&ballot.proposal, on_delta);
            ballots[seat] = Some(ballot);
            let mut awaited = self.members.iter().zip(&ballots).filter(|(_, it)| it.is_none());
            if awaited.all(|(member, _)| member.was_late()) {
                wait = self.wait / 4;
            }
        }
        drop(pending);
        let ballots = self.members.iter().zip(ballots).map(|(member, ballot)| {
            ballot.unwrap_or_else(|| {
                let ballot = member.give_up(wait);
                announce(&ballot.proposal, on_delta);
                ballot
            })
        });
        ballots.collect()
    }

    async fn choose(&self, request: &Request, ballots: &[Ballot], tally: &Tally) -> Option<Choice> {
        let shortlist = tally.shortlist();
        let &best = shortlist.first()?;
        if shortlist.len() == 1 {
            let (basis, reason) = match tally.support(best) {
                1 => (Basis::Unopposed, "no other proposal was as fit to use".to_owned()),
                votes => (Basis::Agreement, format!("{votes} of {} members agree", ballots.len())),
            };
            return Some(Choice { motion: best, basis, reason, merger: None });
        }

        let model = self.merger.as_ref().unwrap_or(&self.members[tally.first_voter()?].model);
        let options: Vec<_> = (shortlist.iter())
            .map(|&it| (&ballots[it.seat].proposal, it.actions, tally.support(it)))
            .collect();
        let question = merger::question(request, &options, &self.prompts);
        let (said, picked) = merger::ask(model, &question, options.len(), self.wait).await;
        let (motion, basis, reason) = match picked {
            Some((at, reason)) => (shortlist[at], Basis::Merger, reason),
            None => {
                let fault = said.fault.as_deref().unwrap_or_default();
                let reason = format!("the best by rule, since the merger failed: {fault}");
                (best, Basis::Fallback, reason)
            }
        };
        Some(Choice { motion, basis, reason, merger: Some(said) })
    }
}

#[async_trait]
impl Model for Council {
    fn name(&self) -> &str {
        Self::NAME
    }

    /// What holds for every member.
    fn capabilities(&self) -> Capabilities {
        let mut shared = Capabilities::common(self.members.iter().map(Member::capabilities));
        let of_merger = self.merger.as_ref().and_then(|it| it.capabilities().context_tokens);
        shared.context_tokens = shared.context_tokens.into_iter().chain(of_merger).min();
        shared
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        let ballots = self.gather(request, on_delta).await;
        let tally = Tally::new(&ballots, &request.tools);
        let Some(choice) = self.choose(request, &ballots, &tally).await else {
            return Err(failure(ballots));
        };
        let overflowed = self.members.iter().zip(&ballots).filter(|(_, it)| it.overflowed());
        let overflowed: Vec<&Member> = overflowed.map(|(member, _)| member).collect();

        let reply = adopt(choice, ballots, &tally)?;
        overflowed.iter().for_each(|member| member.note_overflow(reply.prompt_tokens()));
        let text = reply.message.text();
        if !text.is_empty() {
            on_delta(Delta::Text(&text));
        }
        Ok(reply)
    }
}

impl std::fmt::Debug for Council {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let members: Vec<&str> = self.members.iter().map(|it| it.model.name()).collect();
        let merger = self.merger.as_ref().map(|it| it.name());
        let mut council = f.debug_struct("Council");
        council.field("members", &members).field("merger", &merger).finish_non_exhaustive()
    }
}

fn announce(proposal: &Proposal, on_delta: OnDelta<'_>) {
    on_delta(Delta::Proposed(proposal));
}

/// The chosen member's own reply, up to the last call that was chosen. Nothing is moved or mixed in,
/// since a provider's signatures cover what comes before them.
fn adopt(choice: Choice, ballots: Vec<Ballot>, tally: &Tally) -> Result<Reply, Error> {
    let Choice { motion, basis, reason, merger } = choice;
    let (mut proposals, mut replies): (Vec<_>, Vec<_>) =
        ballots.into_iter().map(|it| (it.proposal, it.reply)).unzip();
    let mut reply = replies.swap_remove(motion.seat)?;
    let parts = reply.message.parts.iter().enumerate();
    let mut calls = parts.filter(|(_, part)| matches!(part, Part::ToolCall(_))).map(|(at, _)| at);
    if let (Some(last), Some(_)) = (calls.nth(motion.actions - 1), calls.next()) {
        reply.message.parts.truncate(last + 1);
        // Only a reply's last call can have been cut short.
        reply.finish = Finish::ToolCalls;
    }
    for (seat, proposal) in proposals.iter_mut().enumerate() {
        proposal.agrees = tally.agrees(seat, motion);
    }
    reply.usage = total(proposals.iter().chain(&merger));
    reply.model.get_or_insert_with(|| proposals[motion.seat].model.clone());
    let mut deliberation = Deliberation::new(proposals, motion.seat, basis, reason);
    deliberation.merger = merger;
    reply.deliberation = Some(Box::new(deliberation));
    Ok(reply)
}

fn failure(ballots: Vec<Ballot>) -> Error {
    let usage = total(ballots.iter().map(|it| &it.proposal));
    let failures = ballots.into_iter().filter_map(|it| Some((it.proposal.model, it.reply.err()?)));
    let error = Error::of_all(failures);
    error
        .unwrap_or_else(|| Error::new(ErrorKind::Config, "a council needs a member"))
        .with_usage(usage)
}

fn total<'a>(proposals: impl Iterator<Item = &'a Proposal>) -> Usage {
    let mut total = Usage::default();
    proposals.for_each(|it| total += it.usage);
    total
}
