use std::sync::{Arc, Weak};

use jig_llm::{Cache, Effort, Message, Model, Request, ToolSpec, Usage};
use jig_tools::Registry;
use serde::{Deserialize, Serialize};

use crate::compaction::{Compactor, Memory};
use crate::journal::Past;
use crate::{
    Author, Budget, Compaction, Delta, Event, EventKind, EventSink, Handle, Hook, Journal,
    Patience, Stop, World,
};

/// A model, its tools and their conversation, which only grows until it fills the model's context.
pub struct Agent {
    pub(crate) setup: Setup,
    pub(crate) request: Request,
    pub(crate) compactor: Compactor,
    /// What goes with a conversation that was taken over, until the next turn takes it in.
    pub(crate) inherited: Option<Memory>,
    /// What is to be said before the next step.
    pub(crate) unsent: Vec<(Message, Author)>,
    /// The recorded steps that are still to be replayed. They are looked up at the first turn.
    pub(crate) past: Option<Past>,
    /// The `submit` tool, once there is one. It does nothing, so no policy has a say in it.
    pub(crate) submission: Registry,
    pub(crate) last_usage: Usage,
    pub(crate) was_told_to_wrap_up: bool,
    pub(crate) reader: Option<Weak<dyn EventSink>>,
}

/// What does not change in the course of a conversation.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) name: String,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) tools: Registry,
    pub(crate) budget: Budget,
    pub(crate) hooks: Vec<Arc<dyn Hook>>,
    pub(crate) patience: Patience,
    pub(crate) handle: Handle,
    pub(crate) journal: Journal,
    pub(crate) world: Option<Arc<dyn World>>,
    sinks: Vec<Arc<dyn EventSink>>,
}

/// How an agent's turn ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The model's last words, or the output of the tool that ended the turn.
    pub text: String,
    /// Whether a tool ended the turn, rather than a reply that called none.
    pub from_tool: bool,
    /// Whether the output cap or the model's context ended the reply.
    pub is_cut_short: bool,
}

impl Answer {
    /// An answer in words, for testing a [`Hook`].
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), from_tool: false, is_cut_short: false }
    }
}

/// Why a turn has no [`Answer`]. The conversation is left whole, so the agent can run again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Error {
    /// The budget is spent, the model is stuck, or the turn was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The model gave no reply.
    #[error(transparent)]
    Model(#[from] jig_llm::Error),
    /// The [`Journal`] cannot be followed, for the reason given.
    #[error("the record cannot be followed: {0}")]
    Diverged(String),
}

impl Agent {
    /// An agent called `agent`, with the default [`Limits`](crate::Limits) and [`Patience`] and no instructions.
    pub fn new(model: impl Model + 'static, tools: Registry) -> Self {
        let mut request = Request::default();
        (request.cache, request.tools) = (Cache::Short, tools.iter().map(spec).collect());
        let setup = Setup {
            name: "agent".into(),
            model: Arc::new(model),
            tools,
            budget: Budget::default(),
            hooks: Vec::new(),
            patience: Patience::default(),
            handle: Handle::default(),
            journal: Journal::default(),
            world: None,
            sinks: Vec::new(),
        };
        Self::assemble(setup, request, Compactor::default())
    }

    pub(crate) fn assemble(setup: Setup, request: Request, compactor: Compactor) -> Self {
        let (unsent, past, submission, last_usage, was_told_to_wrap_up, reader) =
            Default::default();
        Self {
            setup,
            request,
            compactor,
            inherited: None,
            unsent,
            past,
            submission,
            last_usage,
            was_told_to_wrap_up,
            reader,
        }
    }

    /// Sets the name in its events. Agents that share a trace need different ones.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.setup.name = name.into();
        self
    }

    /// Sets the system prompt, which is sent ahead of the next message.
    #[must_use]
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.unsent = vec![(Message::system(text), Author::Caller)];
        self
    }

    /// Spends from `budget`, which other agents may share, or from a new one with these [`Limits`](crate::Limits).
    /// It covers all turns together.
    #[must_use]
    pub fn budget(mut self, budget: impl Into<Budget>) -> Self {
        self.setup.budget = budget.into();
        self
    }

    /// Caps the length of each reply.
    #[must_use]
    pub fn max_output_tokens(mut self, cap: impl Into<Option<u32>>) -> Self {
        self.request.max_output_tokens = cap.into();
        self
    }

    /// Sets the sampling temperature.
    #[must_use]
    pub fn temperature(mut self, temperature: impl Into<Option<f64>>) -> Self {
        self.request.temperature = temperature.into();
        self
    }

    /// Sets how hard the model thinks.
    #[must_use]
    pub fn effort(mut self, effort: impl Into<Option<Effort>>) -> Self {
        self.request.effort = effort.into();
        self
    }

    /// Says what to keep when the conversation fills the model's context.
    #[must_use]
    pub fn compaction(mut self, compaction: Compaction) -> Self {
        self.compactor = Compactor::new(compaction);
        self
    }

    /// Says when the model counts as stuck.
    #[must_use]
    pub fn patience(mut self, patience: Patience) -> Self {
        self.setup.patience = patience;
        self
    }

    /// Adds a hook. Hooks are asked in the order they were added.
    #[must_use]
    pub fn hook(mut self, hook: impl Hook + 'static) -> Self {
        self.setup.hooks.push(Arc::new(hook));
        self
    }

    /// Adds a listener for every step.
    #[must_use]
    pub fn events(mut self, sink: impl EventSink + 'static) -> Self {
        self.setup.sinks.push(Arc::new(sink));
        self
    }

    /// Takes messages and cancellations from `handle`, which other agents may share.
    #[must_use]
    pub fn steered_by(mut self, handle: Handle) -> Self {
        self.setup.handle = handle;
        self
    }

    /// Replays the steps that `journal` holds under this agent's name, before it takes any new one.
    #[must_use]
    pub fn resume(mut self, journal: Journal) -> Self {
        self.setup.journal = journal;
        self
    }

    /// Records what each tool call changes in `world`, so that a resume can redo it.
    #[must_use]
    pub fn world(mut self, world: impl World + 'static) -> Self {
        self.setup.world = Some(Arc::new(world));
        self
    }

    /// A way to send messages to this agent, or cancel its turn, while it works.
    pub fn handle(&self) -> Handle {
        self.setup.handle.clone()
    }

    /// The name in its events.
    pub fn name(&self) -> &str {
        &self.setup.name
    }

    /// The conversation so far, as the model sees it.
    pub fn messages(&self) -> &[Message] {
        &self.request.messages
    }

    pub(crate) fn emit(&self, kind: EventKind) {
        let event = Event { agent: self.setup.name.clone(), kind };
        self.sinks().for_each(|sink| sink.emit(&event));
    }

    pub(crate) fn delta(&self, delta: &Delta) {
        self.sinks().for_each(|sink| sink.delta(&self.setup.name, delta));
    }

    fn sinks(&self) -> impl Iterator<Item = Arc<dyn EventSink>> {
        self.setup.sinks.iter().cloned().chain(self.reader.as_ref().and_then(Weak::upgrade))
    }
}

pub(crate) fn spec(tool: &dyn jig_tools::Tool) -> ToolSpec {
    ToolSpec::new(tool.name(), tool.description(), tool.parameters())
}

impl std::fmt::Debug for Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Setup { name, model, tools, .. } = &self.setup;
        let mut agent = f.debug_struct("Agent");
        agent.field("name", name).field("model", &model.name()).field("tools", tools);
        agent.finish_non_exhaustive()
    }
}
