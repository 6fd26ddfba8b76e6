use std::path::PathBuf;
use std::sync::Arc;

use jig_agent::{Budget, EventSink, Handle, Limits, Trace};
use jig_edit::gate::Gate;
use jig_sandbox::{Sandbox, Scratch};
use jig_tools::{Policy, Registry, View, Workbench};
use jig_verify::Check;
use serde_json::Value;

use crate::job::Outfit;
use crate::{Error, Event, FollowUp, Recording};

/// One attempt at a goal, from the first run of the checks to the patch.
#[must_use]
pub struct Run {
    pub(crate) goal: String,
    pub(crate) notes: Vec<String>,
    pub(crate) scratch: Arc<Scratch>,
    pub(crate) sandbox: Arc<dyn Sandbox>,
    pub(crate) checks: Vec<Arc<dyn Check>>,
    pub(crate) baseline_cache: Option<PathBuf>,
    pub(crate) budget: Budget,
    pub(crate) outfit: Outfit,
    pub(crate) sinks: Vec<Arc<dyn EventSink<Event>>>,
    pub(crate) trace: Option<PathBuf>,
    pub(crate) settings: Value,
    pub(crate) past: Past,
    pub(crate) follows: Option<FollowUp>,
}

pub(crate) enum Past {
    None,
    Resumed(Recording),
    Replayed(Recording),
}

impl Past {
    pub(crate) fn recording(&self) -> Option<&Recording> {
        match self {
            Self::None => None,
            Self::Resumed(recording) | Self::Replayed(recording) => Some(recording),
        }
    }
}

impl Run {
    /// A run in `scratch`, which must be unchanged, with no checks and the default [`Limits`].
    pub fn new(
        goal: impl Into<String>,
        scratch: impl Into<Arc<Scratch>>,
        sandbox: impl Sandbox + 'static,
    ) -> Self {
        let (scratch, sandbox): (_, Arc<dyn Sandbox>) = (scratch.into(), Arc::new(sandbox));
        let workbench = Workbench::new(Arc::clone(&scratch), Arc::clone(&sandbox));
        let (view, tools, policy, standing, handle) = Default::default();
        Self {
            goal: goal.into(),
            notes: Vec::new(),
            scratch,
            sandbox,
            checks: Vec::new(),
            baseline_cache: None,
            budget: Budget::new(Limits::default()),
            outfit: Outfit { workbench, view, tools, policy, standing, handle },
            sinks: Vec::new(),
            trace: None,
            settings: Value::Null,
            past: Past::None,
            follows: None,
        }
    }

    /// Adds a check. With none, no patch can be verified.
    pub fn check(mut self, check: impl Check + 'static) -> Self {
        self.checks.push(Arc::new(check));
        self
    }

    /// Keeps the checks' results on the original tree in `folder`, for later runs on the same files.
    pub fn baseline_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { baseline_cache: Some(folder.into()), ..self }
    }

    /// Adds a section to the first prompt, such as a skill that the user has named.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    /// Chooses how files are shown to each model, by its name.
    pub fn view(mut self, view: impl Fn(&str) -> View + Send + Sync + 'static) -> Self {
        self.outfit.view = Some(Arc::new(view));
        self
    }

    /// Spends from `budget`. Keep a clone to [interrupt](Budget::interrupt) the run.
    pub fn budget(self, budget: impl Into<Budget>) -> Self {
        Self { budget: budget.into(), ..self }
    }

    /// Adds a gate, which may refuse any edit that an agent makes with the file tools.
    pub fn gate(self, gate: impl Gate + 'static) -> Self {
        self.workbench(|bench| bench.gate(gate))
    }

    /// Adjusts the built-in tools, such as how long a command may take.
    pub fn workbench(mut self, adjust: impl FnOnce(Workbench) -> Workbench) -> Self {
        self.outfit.workbench = adjust(self.outfit.workbench);
        self
    }

    /// Adds tools beside the built-in ones. Their approver, if they have one, serves for all.
    pub fn tools(mut self, tools: Registry) -> Self {
        self.outfit.tools = self.outfit.tools.merge(tools);
        self
    }

    /// Says which role may call which tool.
    pub fn policy(mut self, policy: Policy) -> Self {
        self.outfit.policy = policy;
        self
    }

    /// Sets text for the end of each system prompt, such as an index of skills.
    pub fn standing(mut self, text: impl Into<String>) -> Self {
        self.outfit.standing = text.into();
        self
    }

    /// Passes what the user says to `handle` on to the agent that takes the next step.
    pub fn steered_by(mut self, handle: Handle) -> Self {
        self.outfit.handle = handle;
        self
    }

    /// Adds a listener for every step.
    pub fn events(mut self, sink: impl EventSink<Event> + 'static) -> Self {
        self.sinks.push(Arc::new(sink));
        self
    }

    /// Writes every step to `trace`, before any listener hears of it.
    pub fn trace(mut self, trace: Trace) -> Self {
        self.trace = Some(trace.path().to_owned());
        self.sinks.insert(0, Arc::new(trace));
        self
    }

    /// Stores `settings` at the start of the trace, for whoever sets the run up again.
    pub fn settings(self, settings: Value) -> Self {
        Self { settings, ..self }
    }

    /// Goes on with a run that was killed or stopped. Set this one up with the same goal, checks and
    /// strategy, and give it the [reopened](Recording::reopen) trace.
    ///
    /// The strategy starts again and is fed the record, so no recorded model call, command or check
    /// runs twice, and what was spent counts against the budget. [`execute`](Self::execute) fails
    /// with [`Error::Recording`] if the project has changed.
    pub fn resume(self, recording: Recording) -> Self {
        Self { follows: recording.follows().cloned(), past: Past::Resumed(recording), ..self }
    }

    /// Takes a finished run's steps again from its record alone: the strategy's models are never
    /// asked. Listeners get the recorded events. [`execute`](Self::execute) fails with
    /// [`Error::Recording`] unless the strategy arrives at the same patch.
    pub fn replay(self, recording: Recording) -> Self {
        Self { follows: recording.follows().cloned(), past: Past::Replayed(recording), ..self }
    }

    /// Starts from a finished run's patch, and tells the strategy the user's `feedback` on it. This
    /// is a new run with a budget and a trace of its own, and its patch includes the earlier one.
    ///
    /// Fails if that run has not finished, or if a file that it patched has changed since.
    pub fn follow_up(
        self,
        earlier: &Recording,
        feedback: impl Into<String>,
    ) -> Result<Self, Error> {
        let patch = earlier.patch()?;
        // Tried now, so that a refusal comes before the checks have been waited for.
        self.scratch.reset_to(&patch).map_err(|error| match error {
            jig_sandbox::Error::Conflict { .. } => Error::Recording(
                "the files that that run patched have changed since; if its patch has been applied, \
                 start a new run"
                    .into(),
            ),
            other => other.into(),
        })?;
        self.scratch.restore(&self.scratch.original())?;
        let summary = earlier.ending().map(|(.., summary)| summary.to_owned()).unwrap_or_default();
        let said = earlier.feedback().iter().cloned();
        let feedback = said.chain([feedback.into()]).collect();
        Ok(Self { follows: Some(FollowUp { patch, summary, feedback }), ..self })
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run")
            .field("goal", &self.goal)
            .field("checks", &self.checks)
            .finish_non_exhaustive()
    }
}
