//! Keeps a long conversation inside the model's context, by rule.

mod archive;
mod memory;
mod rule;
mod size;

use std::sync::Arc;

use jig_llm::{Message, Request, Role, ToolCall};

use self::archive::Archive;
pub(crate) use self::memory::Memory;
use self::size::Density;
use crate::EventKind;

/// Left free for a reply whose length has no cap, unless the window is small.
const USUAL_REPLY_TOKENS: u64 = 8_192;

type Notes = dyn Fn() -> Vec<String> + Send + Sync;
type Ranker = dyn Fn(&str, &[&str]) -> Vec<usize> + Send + Sync;

/// What an [`Agent`](crate::Agent) does when its conversation fills the model's context.
///
/// Until then the conversation only grows, so that providers' caches hit. Then it is cut to half
/// the room, with no model involved. What stays is the instructions, the goal, the user's last
/// message, each tool's last failure, the [notes](Self::notes) and the newest turns, each call with
/// its result.
///
/// ```
/// use jig_agent::{Agent, Compaction};
///
/// # let (model, tools) = (jig_llm::Scripted::new(), jig_tools::Registry::new());
/// let compaction = Compaction::new().window(32_000).notes(|| vec!["Booked: 2 of 5".to_owned()]);
/// let agent = Agent::new(model, tools).compaction(compaction);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Compaction {
    window: Option<u32>,
    goal: Option<String>,
    notes: Option<Arc<Notes>>,
    ranker: Option<Arc<Ranker>>,
}

impl Compaction {
    /// Compacts at the model's context size if that is known, and whenever the provider says that a
    /// request is too long.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the context size, in place of the model's own. A smaller one makes each call cheaper.
    pub fn window(self, tokens: u32) -> Self {
        Self { window: Some(tokens), ..self }
    }

    /// Sets what stands in for the user's first message, if only part of that is worth keeping.
    pub fn goal(self, goal: impl Into<String>) -> Self {
        Self { goal: Some(goal.into()), ..self }
    }

    /// Sets a source of what must survive, such as the present diff. It is asked at each compaction.
    pub fn notes(self, notes: impl Fn() -> Vec<String> + Send + Sync + 'static) -> Self {
        Self { notes: Some(Arc::new(notes)), ..self }
    }

    /// Lets the model search what was dropped, with a `recall` tool that appears at the first
    /// compaction. `ranker` takes a query and passages, and gives the matching ones' indices, best
    /// first.
    pub fn recall(
        self,
        ranker: impl Fn(&str, &[&str]) -> Vec<usize> + Send + Sync + 'static,
    ) -> Self {
        Self { ranker: Some(Arc::new(ranker)), ..self }
    }
}

impl std::fmt::Debug for Compaction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compaction").field("window", &self.window).finish_non_exhaustive()
    }
}

/// A [`Compaction`] at work on one conversation.
#[derive(Default)]
pub(crate) struct Compactor {
    settings: Compaction,
    density: Density,
    /// As in [`Memory`].
    counted: Option<(u64, u64)>,
    /// The size of the smallest request that the provider has refused.
    refused: Option<u64>,
    /// What the last compaction wrote, which the next one replaces.
    briefing: Option<Message>,
    kept: rule::Kept,
    archive: Option<Archive>,
}

impl Compactor {
    pub(crate) fn new(settings: Compaction) -> Self {
        Self { settings, ..Self::default() }
    }

    /// One with the same settings, for another conversation.
    pub(crate) fn fresh(&self) -> Self {
        Self::new(self.settings.clone())
    }

    /// Learns from a provider's count how its model turns bytes into tokens.
    pub(crate) fn observe(&mut self, request: &Request, tokens: u64) {
        let size = size::of_request(request);
        self.density.learn(size, tokens);
        if tokens > 0 {
            self.counted = Some((size.saturating_sub(size::of_tools(&request.tools)), tokens));
        }
    }

    /// Compacts `request` if it leaves no room for a reply in the model's `context`.
    pub(crate) fn fit(&mut self, request: &mut Request, context: Option<u32>) -> Option<EventKind> {
        let by_window = self.settings.window.or(context).map(u64::from).map(|window| {
            let usual = USUAL_REPLY_TOKENS.min(window / 8);
            window - request.max_output_tokens.map_or(usual, u64::from).min(window / 2)
        });
        let by_window = by_window.map(|tokens| self.density.bytes(tokens));
        let room = by_window.into_iter().chain(self.refused).min()?;
        (size::of_request(request) >= room).then(|| self.compact(request, room / 2))?
    }

    /// Compacts a `request` that the provider found too long. `None` if nothing more can go.
    pub(crate) fn shrink(&mut self, request: &mut Request) -> Option<EventKind> {
        let size = size::of_request(request);
        self.refused = Some(self.refused.map_or(size, |earlier| earlier.min(size)));
        self.compact(request, size / 2)
    }

    /// Answers `call` if it is one of the `recall` tool.
    pub(crate) fn recall(&self, call: &ToolCall) -> Option<Result<String, String>> {
        let (archive, ranker) = self.archive.as_ref().zip(self.settings.ranker.as_deref())?;
        (call.name == archive::TOOL).then(|| archive.search(&call.arguments, ranker))
    }

    fn compact(&mut self, request: &mut Request, target: u64) -> Option<EventKind> {
        let before = size::of_request(request);
        let mut tools = request.tools.clone();
        let name_is_free = tools.iter().all(|tool| tool.name != archive::TOOL);
        let adds_recall = self.settings.ranker.is_some() && name_is_free;
        tools.extend(adds_recall.then(archive::tool));

        let is_system = |message: &&Message| message.role == Role::System;
        let instructions = request.messages.iter().take_while(is_system).count();
        let (instructions, turns) = request.messages.split_at(instructions);
        let turns = match turns {
            [first, rest @ ..] if Some(first) == self.briefing.as_ref() => rest,
            _ => turns,
        };
        let fixed = size::of_tools(&tools) + size::of_messages(instructions);
        let mut kept = self.kept.clone().updated(turns);
        kept.goal = self.settings.goal.clone().or(kept.goal);
        let notes = self.settings.notes.as_ref().map(|notes| notes()).unwrap_or_default();
        let can_recall = adds_recall || self.archive.is_some();
        let cut = rule::cut(turns, &kept, &notes, can_recall, target.saturating_sub(fixed));

        // A small gain is not worth a cache miss, and asking for one again would never end.
        let after = fixed + size::of_messages(&cut.messages);
        if after > before - before / 5 {
            return None;
        }
        if can_recall {
            self.archive.get_or_insert_default().add(&cut.dropped);
        }
        (self.kept, self.briefing) = (kept, cut.messages.first().cloned());
        request.messages = instructions.iter().cloned().chain(cut.messages).collect();
        request.tools = tools;
        Some(EventKind::Compacted {
            tokens_before: self.density.tokens(before),
            tokens_after: self.density.tokens(after),
            messages: request.messages.clone(),
        })
    }
}
