//! Shows a run's events as they happen.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use jig_agent::{Delta, EventKind, EventSink};
use jig_orchestrate::Event;

use crate::terminal::{DIM, Terminal};
use crate::trace::describe::{Detail, describe, of_call};

/// Without a terminal there is no live line, so a long search reports now and then.
const TRIES_PER_REPORT: usize = 100;

pub(crate) struct Progress {
    terminal: Terminal,
    tried: AtomicUsize,
    bytes_streamed: AtomicUsize,
    agents: Mutex<HashSet<String>>,
}

impl Progress {
    pub(crate) fn new(terminal: Terminal) -> Self {
        Self { terminal, tried: 0.into(), bytes_streamed: 0.into(), agents: Mutex::default() }
    }

    /// What marks a line as `agent`'s. Until there is a second agent, nothing does.
    fn label(&self, agent: &str) -> String {
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        agents.insert(agent.to_owned());
        if agents.len() > 1 { format!("[{agent}] ") } else { String::new() }
    }

    /// What to show beside the spinner from this event on.
    fn activity(&self, event: &Event) -> Option<String> {
        Some(match event {
            Event::Stage { doing, .. } => doing.clone(),
            Event::Consulted { about, .. } => format!("asking the model about {about}"),
            Event::Tried { at, text, .. } => {
                let count = self.tried.fetch_add(1, Relaxed) + 1;
                if count.is_multiple_of(TRIES_PER_REPORT) {
                    self.terminal.say(DIM, &format!("  {count} edits tried"));
                }
                format!("edit {count}: {at} {text}")
            }
            Event::Agent(event) => match &event.kind {
                EventKind::Asked { step, model, .. } => {
                    self.bytes_streamed.store(0, Relaxed);
                    format!("step {step}: {} waits for {model}", event.agent)
                }
                EventKind::ToolStarted { call, .. } => of_call(call),
                _ => return None,
            },
            _ => return None,
        })
    }
}

impl EventSink<Event> for Progress {
    fn emit(&self, event: &Event) {
        let mut label = String::new();
        if let Event::Agent(event) = event {
            label = self.label(&event.agent);
            if let EventKind::Replied { reply, .. } = &event.kind {
                reply.warnings.iter().for_each(|warning| self.terminal.warn(warning));
            }
        }
        for (style, line) in describe(event, Detail::Progress) {
            self.terminal.say(style, &format!("{label}{line}"));
        }
        if let Some(activity) = self.activity(event) {
            self.terminal.busy(&activity);
        }
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        let (doing, text) = match delta {
            Delta::Text(text) => ("writing", text),
            Delta::Reasoning(text) => ("thinking", text),
            Delta::Restart => return self.bytes_streamed.store(0, Relaxed),
            Delta::Progress { text, .. } => return self.terminal.busy(text),
            _ => return,
        };
        let bytes = self.bytes_streamed.fetch_add(text.len(), Relaxed) + text.len();
        self.terminal.busy(&format!("{agent} is {doing} ({bytes} bytes)"));
    }
}
