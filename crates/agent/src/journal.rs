//! Recorded events, sorted into the steps that each agent can take again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jig_llm::{Message, Reply, Usage};
use jig_tools::ErrorKind;

use crate::{Agent, Author, Error, Event, EventKind, Stop, ToolOutcome};

/// What agents did in an earlier process, for them to [resume](Agent::resume) from.
///
/// Run the same program again, with the same names for its agents. Each is fed its recorded replies
/// and tool results, and goes on from where they end, so only a call that was in flight is paid for
/// twice. An error that ended the earlier process is tried afresh; one that it survived is replayed.
///
/// ```no_run
/// use jig_agent::{Agent, Event, Journal, Trace};
///
/// # async fn resume(agent: Agent) -> Result<(), Box<dyn std::error::Error>> {
/// let (trace, entries) = Trace::reopen::<Event>("trace.jsonl")?;
/// let journal = Journal::new(entries.into_iter().map(|entry| entry.event));
/// agent.resume(journal).events(trace).run("The same request as before").await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Journal {
    agents: Arc<Mutex<BTreeMap<String, Past>>>,
    is_sealed: bool,
}

/// One agent's part of a journal.
#[derive(Debug, Default)]
pub(crate) struct Past {
    steps: VecDeque<Step>,
    /// What was recorded since the last whole step.
    begun: Begun,
    /// How many steps have been replayed, and how many results of the last one. `None` if the agent
    /// has no record, or has left it behind.
    replayed: Option<(usize, usize)>,
    /// What its last turn ended with, as a calling agent would be told.
    last_word: Option<String>,
}

#[derive(Debug, Default)]
struct Begun {
    said: Vec<(Message, Author)>,
    compactions: Vec<Vec<Message>>,
    was_asked: bool,
}

/// One call of the model or one reason for making none, with all that led to it and came of it.
#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) said: Vec<(Message, Author)>,
    pub(crate) compactions: Vec<Vec<Message>>,
    pub(crate) was_asked: bool,
    pub(crate) ending: Result<Reply, Error>,
    pub(crate) spent: Usage,
    pub(crate) outcomes: Vec<ToolOutcome>,
    /// Where its last event stands among all the events.
    position: usize,
}

impl Journal {
    /// A journal to resume from.
    pub fn new(events: impl IntoIterator<Item = Event>) -> Self {
        let (mut agents, last_work) = sort(events);
        agents.values_mut().for_each(|past| past.reopen(last_work));
        Self { agents: Arc::new(Mutex::new(agents)), is_sealed: false }
    }

    /// A journal to replay exactly, errors included. No model is asked and no tool is run: an agent
    /// that gets past its record fails with [`Error::Diverged`].
    pub fn sealed(events: impl IntoIterator<Item = Event>) -> Self {
        Self { agents: Arc::new(Mutex::new(sort(events).0)), is_sealed: true }
    }

    /// The name for a conversation about `task`, of the agent `name` called as a tool: one that was
    /// cut short if there is any, and otherwise a new one.
    pub(crate) fn name_call(&self, name: &str, task: &Message) -> String {
        let (mut agents, prefix) = (self.agents(), format!("{name}/"));
        let calls = || agents.iter().filter(|(name, _)| name.starts_with(&prefix));
        let is_about_task = |past: &Past| {
            past.steps.front().is_some_and(|step| step.said.iter().any(|(it, _)| it == task))
        };
        if let Some((name, _)) = calls().find(|(_, past)| is_about_task(past)) {
            return name.clone();
        }
        let numbers = calls().filter_map(|(name, _)| name.strip_prefix(&prefix)?.parse().ok());
        let name = format!("{prefix}{}", numbers.max().unwrap_or(0u64).saturating_add(1));
        agents.insert(name.clone(), Past::default());
        name
    }

    fn agents(&self) -> MutexGuard<'_, BTreeMap<String, Past>> {
        self.agents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Each agent's past, and the position of the last event that shows work done.
fn sort(events: impl IntoIterator<Item = Event>) -> (BTreeMap<String, Past>, usize) {
    let (mut agents, mut last_work) = (BTreeMap::<String, Past>::new(), 0);
    for (position, Event { agent, kind }) in events.into_iter().enumerate() {
        match &kind {
            EventKind::Replied { .. } => last_work = position,
            EventKind::ToolFinished(outcome) if !is_cancelled(outcome) => {
                last_work = position;
                // An agent that was called as a tool is done with once its answer is delivered.
                let is_delivered = |(name, past): &(&String, &mut Past)| {
                    name.contains('/') && past.last_word.as_ref() == Some(&outcome.result.text)
                };
                if let Some((_, past)) = agents.iter_mut().find(is_delivered) {
                    *past = Past::default();
                }
            }
            _ => {}
        }
        agents.entry(agent).or_default().add(kind, position);
    }
    (agents, last_work)
}

fn is_cancelled(outcome: &ToolOutcome) -> bool {
    outcome.failure == Some(ErrorKind::Cancelled)
}

impl Past {
    pub(crate) fn next_step(&mut self) -> Option<Step> {
        let step = self.steps.pop_front()?;
        self.replayed = self.replayed.map(|(steps, _)| (steps + 1, step.outcomes.len()));
        Some(step)
    }

    /// Whether the agent's events are new ones.
    pub(crate) fn is_over(&self) -> bool {
        self.replayed.is_none()
    }

    /// Whether the user spoke next. `None` if the record does not say.
    pub(crate) fn has_mail(&self) -> Option<bool> {
        let said = self.steps.front().map_or(&self.begun.said, |step| &step.said);
        said.first().map(|(_, by)| *by == Author::User).or(self.steps.front().map(|_| false))
    }

    fn add(&mut self, kind: EventKind, position: usize) {
        self.replayed = Some((0, 0));
        let (ending, spent) = match kind {
            EventKind::Replied { reply, spent } => (Ok(reply), spent),
            EventKind::Halted { error, spent } => (Err(error), spent),
            EventKind::Prompted { message, by } => return self.begun.said.push((message, by)),
            EventKind::Compacted { messages, .. } => return self.begun.compactions.push(messages),
            EventKind::Asked { .. } => return self.begun.was_asked = true,
            // A kill can come before an answer's event, so `last_word` does not rest on it.
            EventKind::ToolStarted { .. } | EventKind::Answered { .. } => return,
            EventKind::ToolFinished(outcome) => {
                let Some(step) = self.steps.back_mut() else { return };
                step.position = position;
                if outcome.is_final {
                    self.last_word = Some(outcome.result.text.clone());
                }
                return step.outcomes.push(outcome);
            }
            EventKind::Recovered { steps, results } => {
                self.steps.truncate(steps);
                self.steps.back_mut().into_iter().for_each(|step| step.outcomes.truncate(results));
                return self.begun = Begun::default();
            }
        };
        self.last_word = match &ending {
            Ok(reply) => reply.message.tool_calls().next().is_none().then(|| reply.message.text()),
            Err(error) => Some(error.to_string()),
        };
        let Begun { said, compactions, was_asked } = std::mem::take(&mut self.begun);
        let outcomes = Vec::new();
        self.steps.push_back(Step {
            said,
            compactions,
            was_asked,
            ending,
            spent,
            outcomes,
            position,
        });
    }

    /// Forgets the errors and cancellations that the earlier process ended on.
    fn reopen(&mut self, last_work: usize) {
        let ended_it = |step: &mut Step| match step.ending {
            Err(Error::Stopped(Stop::Interrupted)) => true,
            Err(_) => step.position > last_work,
            Ok(_) => false,
        };
        while let Some(step) = self.steps.pop_back_if(ended_it) {
            self.begun.said.splice(..0, step.said);
        }
        if let Some(Step { outcomes, position, .. }) = self.steps.back_mut()
            && *position > last_work
        {
            outcomes.truncate(outcomes.iter().take_while(|it| !is_cancelled(it)).count());
        }
    }
}

impl Agent {
    pub(crate) fn past(&mut self) -> &mut Past {
        let (journal, name) = (&self.setup.journal, &self.setup.name);
        let claim = || journal.agents().get_mut(name).map(std::mem::take).unwrap_or_default();
        self.past.get_or_insert_with(claim)
    }

    /// Leaves the record behind, before anything is done that it does not hold.
    pub(crate) fn go_live(&mut self) -> Result<(), Error> {
        if self.setup.journal.is_sealed || !self.past().steps.is_empty() {
            return Err(Error::Diverged(format!("it lacks the next step of `{}`", self.name())));
        }
        let Past { replayed, begun, .. } = std::mem::take(self.past());
        if let Some((steps, results)) = replayed {
            self.emit(EventKind::Recovered { steps, results });
        }
        // All else that was said is said again by whoever said it.
        for (message, _) in begun.said.iter().filter(|(_, by)| *by == Author::User) {
            self.setup.handle.say(message.text());
        }
        Ok(())
    }
}
