//! Shows a run's events as they happen, and passes them on to the trace.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jig_agent::{Delta, EventKind as AgentEvent, EventSink, Trace};
use jig_llm::ToolCall;
use jig_orchestrate::Event;
use jig_verify::Outcome;

use crate::terminal::{DIM, GREEN, PLAIN, Terminal, YELLOW};

const LONGEST_LINE: usize = 110;
const SUSPECTS_SHOWN: usize = 3;
/// Without a terminal there is no live line, so a long search reports now and then.
const TRIES_PER_REPORT: usize = 100;

pub(super) struct Progress {
    terminal: Terminal,
    trace: Trace,
    tried: AtomicUsize,
    bytes_streamed: AtomicUsize,
}

impl Progress {
    pub(super) fn new(terminal: Terminal, trace: Trace) -> Self {
        Self { terminal, trace, tried: 0.into(), bytes_streamed: 0.into() }
    }

    fn show(&self, event: &Event) {
        let terminal = &self.terminal;
        match event {
            Event::Stage { doing } => {
                terminal.say(PLAIN, &format!("• {doing}"));
                terminal.busy(doing);
            }
            Event::Baseline { check, outcome, tests, failing } => {
                let result = match outcome {
                    Outcome::Passed => "passes".to_owned(),
                    Outcome::Inconclusive(reason) => format!("proves nothing: {reason}"),
                    Outcome::Failed if failing.is_empty() => "fails".to_owned(),
                    Outcome::Failed => format!("fails {} of {tests} tests", failing.len()),
                };
                terminal.say(DIM, &format!("  `{check}` {result}"));
            }
            Event::Suspected { lines } => {
                let first: Vec<String> =
                    lines.iter().take(SUSPECTS_SHOWN).map(ToString::to_string).collect();
                terminal.say(DIM, &format!("  most suspect: {}", first.join(", ")));
            }
            Event::Consulted { about, .. } => {
                terminal.busy(&format!("asking the model about {about}"))
            }
            Event::Tried { at, text, passed } => {
                let count = self.tried.fetch_add(1, Relaxed) + 1;
                terminal.busy(&format!("edit {count}: {at} {text}"));
                if *passed {
                    terminal.say(GREEN, &format!("  edit {count} passes: {at} {}", one_line(text)));
                } else if count.is_multiple_of(TRIES_PER_REPORT) {
                    terminal.say(DIM, &format!("  {count} edits tried"));
                }
            }
            Event::Assessed { assessment, .. } => {
                terminal.say(DIM, &format!("  {}", assessment.reason))
            }
            Event::Agent(event) => self.show_agent(&event.kind),
            _ => {}
        }
    }

    fn show_agent(&self, event: &AgentEvent) {
        let terminal = &self.terminal;
        match event {
            AgentEvent::Asked { step, model } => {
                self.bytes_streamed.store(0, Relaxed);
                terminal.busy(&format!("step {step}: waiting for {model}"));
            }
            AgentEvent::Replied { reply, .. } => {
                reply.warnings.iter().for_each(|warning| terminal.warn(warning));
                let text = one_line(&reply.message.text());
                if !text.is_empty() {
                    terminal.say(DIM, &format!("  {text}"));
                }
            }
            AgentEvent::Compacted { tokens_before, tokens_after, .. } => {
                let sizes = format!("about {tokens_before} tokens to {tokens_after}");
                terminal.say(DIM, &format!("  the context is full: cut from {sizes}"));
            }
            AgentEvent::ToolStarted { call } => {
                let line = one_line(&format!("{} {}", call.name, subject(call)));
                terminal.say(PLAIN, &format!("• {line}"));
                terminal.busy(&line);
            }
            AgentEvent::ToolFinished(outcome) if outcome.result.is_error => {
                terminal.say(YELLOW, &format!("  {}", one_line(&outcome.result.text)));
            }
            _ => {}
        }
    }
}

impl EventSink<Event> for Progress {
    fn emit(&self, event: &Event) {
        self.trace.emit(event);
        self.show(event);
    }

    fn delta(&self, _: &str, delta: &Delta) {
        let (doing, text) = match delta {
            Delta::Text(text) => ("writing", text),
            Delta::Reasoning(text) => ("thinking", text),
            Delta::Restart => return self.bytes_streamed.store(0, Relaxed),
            _ => return,
        };
        let bytes = self.bytes_streamed.fetch_add(text.len(), Relaxed) + text.len();
        self.terminal.busy(&format!("the model is {doing} ({bytes} bytes)"));
    }
}

fn subject(call: &ToolCall) -> &str {
    let keys = ["pattern", "command", "path"];
    keys.iter().find_map(|key| call.arguments[key].as_str()).unwrap_or_default()
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
