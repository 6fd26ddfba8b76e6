//! A conversation about a project, in which each turn is equipped and judged as a run is.

mod changes;
mod event;
mod hooks;
mod news;
mod stored;
mod transcript;
mod turn;

use std::sync::{Arc, Mutex, MutexGuard};

use jig_agent::{Budget, Delta, EventSink, Limits, Trace};
use jig_sandbox::{Sandbox, Scratch, Snapshot};
use serde_json::Value;

use self::changes::Stamps;
pub use self::event::{ChatEvent, Mode, Undone};
pub use self::stored::ChatExt;
pub use self::transcript::Transcript;
use self::turn::Baseline;
pub use self::turn::Turn;
use crate::internal::Setup;
use crate::job::lock;
use crate::strategies::Seat;
use crate::{Error, Event, Run, Status, Team};

/// The name of the chat's agent in events.
const AGENT: &str = "chat";
/// Of [`ChatEvent`] and what is made of it.
const VERSION: u32 = 1;

type Equip = dyn Fn(Run, &str) -> Result<Run, Error> + Send + Sync;

/// A conversation about a project. Edits gather in a pending patch until the user applies it.
///
/// ```
/// use jig_llm::Scripted;
/// use jig_orchestrate::{Chat, Mode, Status};
/// use jig_sandbox::{Scratch, Unconfined};
/// use jig_verify::CommandCheck;
/// use serde_json::json;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let project = tempfile::tempdir()?;
/// std::fs::write(project.path().join("fees.txt"), "rate = 2\n")?;
/// // A script stands in for a real model, whose commands would need `Confined`.
/// let model = Scripted::new()
///     .say("It is 2.")
///     .call("edit_file", json!({"path": "fees.txt", "old_string": "2", "new_string": "3"}))
///     .say("Raised.");
///
/// let scratch = Scratch::create(project.path())?;
/// let mut chat = Chat::new(scratch, Unconfined, model)
///     .each_turn(|run, _| Ok(run.check(CommandCheck::parse("grep 3 fees.txt")?)));
///
/// assert_eq!(chat.send("What is the rate?", Mode::Talk).await?.answer, "It is 2.");
/// assert_eq!(chat.send("Make it 3", Mode::Code).await?.status, Status::Verified);
/// chat.apply()?;
/// # Ok(())
/// # }
/// ```
#[must_use]
pub struct Chat {
    /// Only a workbench: it is set from the project and the pending patch before each use.
    scratch: Arc<Scratch>,
    /// Of that copy as it was made.
    stamps: Stamps,
    sandbox: Arc<dyn Sandbox>,
    team: Team,
    equip: Box<Equip>,
    budget: Budget,
    log: Log,
    /// What is still to be reported at the start, if that has not been.
    opening: Option<Value>,
    /// The project as the model knows it, unless that was in an earlier process.
    project: Option<Snapshot>,
    baseline: Option<Baseline>,
    interrupter: Interrupter,
    setup: Option<Arc<Setup>>,
}

/// Ends a [`Chat`]'s turn from elsewhere. Clones reach the same chat.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<Mutex<Option<Budget>>>);

impl Interrupter {
    /// Ends the turn in progress, if there is one. Its edits are kept, and the chat can go on.
    pub fn interrupt(&self) {
        lock(&self.0).iter().for_each(Budget::interrupt);
    }
}

/// Where events go: to the transcript, then the trace, then the listeners.
#[derive(Clone, Default)]
struct Log {
    transcript: Arc<Mutex<Transcript>>,
    trace: Option<Trace>,
    sinks: Vec<Arc<dyn EventSink<Event>>>,
}

impl EventSink<Event> for Log {
    fn emit(&self, event: &Event) {
        let added = lock(&self.transcript).add(event);
        self.trace.iter().for_each(|trace| trace.emit(event));
        self.sinks.iter().for_each(|sink| sink.emit(event));
        if let Err(why) = added {
            self.emit(&Event::Warned { message: format!("a change could not be kept: {why}") });
        }
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        self.sinks.iter().for_each(|sink| sink.delta(agent, delta));
    }
}

impl Chat {
    /// A chat about the origin of `scratch` with a model, or a [`Team`]'s implementer. It has no
    /// checks, and the default [`Limits`] for each turn.
    pub fn new(
        scratch: impl Into<Arc<Scratch>>,
        sandbox: impl Sandbox + 'static,
        team: impl Into<Team>,
    ) -> Self {
        let scratch = scratch.into();
        Self {
            stamps: changes::stamps(&scratch),
            scratch,
            sandbox: Arc::new(sandbox),
            team: team.into(),
            equip: Box::new(|run, _| Ok(run)),
            budget: Budget::new(Limits::default()),
            log: Log::default(),
            opening: Some(Value::Null),
            project: None,
            baseline: None,
            interrupter: Interrupter::default(),
            setup: None,
        }
    }

    /// Gives each turn its checks, tools and policy, as one would a [`Run`]. `equip` also gets the
    /// user's message. The budget, trace and listeners are the chat's own.
    pub fn each_turn(
        self,
        equip: impl Fn(Run, &str) -> Result<Run, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { equip: Box::new(equip), ..self }
    }

    /// Holds each turn to the steps, tokens and time of `budget`, and the whole chat to its cost.
    pub fn budget(self, budget: impl Into<Budget>) -> Self {
        Self { budget: budget.into(), ..self }
    }

    /// Adds a listener for every step.
    pub fn events(mut self, sink: impl EventSink<Event> + 'static) -> Self {
        self.log.sinks.push(Arc::new(sink));
        self
    }

    /// Writes every step to `trace`, before any listener hears of it.
    pub fn trace(mut self, trace: Trace) -> Self {
        self.log.trace = Some(trace);
        self
    }

    /// Stores `settings` in the trace, for whoever sets the chat up again.
    pub fn settings(self, settings: Value) -> Self {
        Self { opening: Some(settings), ..self }
    }

    /// Goes on with a chat that was left or killed. Give it the [reopened](Transcript::reopen) trace.
    pub fn resume(self, transcript: Transcript) -> Self {
        *self.state() = transcript;
        self
    }

    /// A way to end a turn while [`send`](Self::send) is at work.
    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    /// Where the chat stands: its pending patch, its cost and more.
    pub fn transcript(&self) -> Transcript {
        self.state().clone()
    }

    /// Has another model, a council or a [`Team`]'s implementer answer from here on.
    pub fn switch(&mut self, team: impl Into<Team>) {
        self.begin();
        self.team = team.into();
        self.emit(ChatEvent::Switched { model: self.model(), settings: Value::Null });
    }

    fn model(&self) -> String {
        self.team.model(Seat::Implementer).name().to_owned()
    }

    /// Comes before anything that is reported.
    fn begin(&mut self) {
        if let Some(settings) = self.opening.take() {
            let root = self.scratch.origin().to_string_lossy().into_owned();
            self.emit(ChatEvent::Opened { version: VERSION, root, model: self.model(), settings });
        }
        // A kill leaves a turn open, and so does dropping its future.
        let open = self.state().turn.as_ref().map(|turn| turn.usage);
        if let Some(usage) = open {
            self.end_turn(Status::Stopped, "the turn was abandoned".into(), String::new(), usage);
        }
    }

    /// Opens the account of a turn, which the interrupter then reaches.
    fn account(&self) -> Budget {
        let budget = jig_agent::internal::renewed(
            &self.budget,
            self.state().usage().cost.unwrap_or_default(),
        );
        *lock(&self.interrupter.0) = Some(budget.clone());
        budget
    }

    fn state(&self) -> MutexGuard<'_, Transcript> {
        lock(&self.log.transcript)
    }

    fn emit(&self, event: impl Into<Event>) {
        self.log.emit(&event.into());
    }
}

impl std::fmt::Debug for Chat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut chat = f.debug_struct("Chat");
        chat.field("scratch", &self.scratch).field("team", &self.team).finish_non_exhaustive()
    }
}
