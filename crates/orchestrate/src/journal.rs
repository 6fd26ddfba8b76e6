//! Where a run's events go, and what it can reuse of those from an earlier process.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jig_agent::{Agent, Delta, EventSink};
use jig_verify::Assessment;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Event;
use crate::job::lock;

const LONGEST_NAME: usize = 80;
/// Far longer than replaying one step takes.
const REPLAY_PAUSE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Journal {
    sinks: Vec<Arc<dyn EventSink<Event>>>,
    pub(crate) is_replay: bool,
    agents: jig_agent::Journal,
    values: HashMap<String, Value>,
    assessments: HashMap<String, Assessment>,
    /// The other recorded events, as JSON, and how many of each have yet to come round again.
    reported: Mutex<HashMap<String, usize>>,
    /// How often each name of an agent or a step has been used.
    names: Mutex<HashMap<String, usize>>,
    has_progressed: AtomicBool,
}

impl Journal {
    pub(crate) fn new(
        sinks: Vec<Arc<dyn EventSink<Event>>>,
        past: &[Event],
        is_replay: bool,
    ) -> Self {
        let mut journal = Self { sinks, is_replay, ..Self::default() };
        let mut steps = Vec::new();
        for event in past {
            match event.clone() {
                Event::Agent(event) => steps.push(event),
                Event::Recorded { name, value } => _ = journal.values.insert(name, value),
                Event::Assessed { tree, assessment } => {
                    _ = journal.assessments.insert(tree, assessment)
                }
                Event::Started { .. } | Event::Resumed { .. } | Event::Finished { .. } => {}
                other => *lock(&journal.reported).entry(json(&other)).or_default() += 1,
            }
        }
        let agents = if is_replay { jig_agent::Journal::sealed } else { jig_agent::Journal::new };
        Self { agents: agents(steps), ..journal }
    }

    /// Reports `event`, unless an earlier process did.
    pub(crate) fn emit(&self, event: &Event) {
        let mut reported = lock(&self.reported);
        if !reported.is_empty()
            && let Some(left @ 1..) = reported.get_mut(&json(event))
        {
            return *left -= 1;
        }
        drop(reported);
        self.send(event);
    }

    fn send(&self, event: &Event) {
        self.sinks.iter().for_each(|sink| sink.emit(event));
    }

    /// Names `agent`, and connects it to its record and to the listeners.
    pub(crate) fn enrol(self: &Arc<Self>, name: &str, agent: Agent) -> Agent {
        let name = self.numbered("agent", name);
        agent.named(name).resume(self.agents.clone()).events(Nested(Arc::clone(self)))
    }

    pub(crate) async fn recorded<T: Serialize + DeserializeOwned, E>(
        &self,
        name: &str,
        step: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let name = self.numbered("step", &shortened(name));
        if let Some(value) = self.values.get(&name).and_then(|value| T::deserialize(value).ok()) {
            return Ok(value);
        }
        let result = step.await?;
        // A result that JSON cannot hold is only worked out again.
        if let Ok(value) = serde_json::to_value(&result) {
            self.send(&Event::Recorded { name, value });
        }
        Ok(result)
    }

    pub(crate) fn assessment(&self, tree: &str) -> Option<Assessment> {
        self.assessments.get(tree).cloned()
    }

    pub(crate) fn note_progress(&self) {
        self.has_progressed.store(true, Relaxed);
    }

    /// Waits while recorded steps are being replayed, so that a stop does not cut off work already done.
    pub(crate) async fn caught_up(&self) {
        while self.has_progressed.swap(false, Relaxed) {
            tokio::time::sleep(REPLAY_PAUSE).await;
        }
    }

    fn numbered(&self, kind: &str, name: &str) -> String {
        let mut names = lock(&self.names);
        let uses = names.entry(format!("{kind} {name}")).or_default();
        *uses += 1;
        // Doubled, so that a name that holds a `#` is never taken for a numbered one.
        let name = name.replace('#', "##");
        if *uses == 1 { name } else { format!("{name}#{uses}") }
    }
}

fn shortened(name: &str) -> String {
    if name.len() <= LONGEST_NAME {
        return name.to_owned();
    }
    let start = name.get(..name.floor_char_boundary(LONGEST_NAME / 4)).unwrap_or_default();
    format!("{start}…{:.32}", blake3::hash(name.as_bytes()).to_hex().as_str())
}

fn json(event: &Event) -> String {
    serde_json::to_string(event).unwrap_or_default()
}

/// Passes an agent's events on as the run's.
struct Nested(Arc<Journal>);

impl EventSink for Nested {
    fn emit(&self, event: &jig_agent::Event) {
        self.0.send(&Event::Agent(event.clone()));
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        self.0.sinks.iter().for_each(|sink| sink.delta(agent, delta));
    }
}
