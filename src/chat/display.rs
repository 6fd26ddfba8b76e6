//! Shows a chat's events as they happen: replies on standard output, the rest on standard error.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jig_agent::{Author, Delta, EventKind, EventSink};
use jig_orchestrate::{ChatEvent, Event};
use jig_tools::ErrorKind;

use crate::run::report;
use crate::terminal::{DIM, PLAIN, Terminal, paint};
use crate::trace::describe::{Detail, describe, of_call, of_deliberation, one_line};

const LONGEST_LINE: usize = 110;

pub(super) struct Display {
    terminal: Terminal,
    reply: Mutex<Reply>,
}

/// The reply that is being streamed.
#[derive(Default)]
struct Reply {
    has_begun: bool,
    /// A council's answer comes whole, and waits so that the proposals can be shown above it.
    is_a_councils: bool,
    /// White space that waits for more text, so that a reply ends in exactly one line break, and a
    /// CRLF that is split between pieces is still one.
    held: String,
}

impl Display {
    pub(super) fn new(terminal: &Terminal) -> Self {
        Self { terminal: terminal.clone(), reply: Mutex::default() }
    }

    fn write(&self, piece: &str) {
        let mut reply = self.reply();
        let text = std::mem::take(&mut reply.held) + piece;
        let (shown, held) = text.split_at(text.trim_end().len());
        reply.held = held.to_owned();
        let shown = if reply.has_begun { shown } else { shown.trim_start_matches(['\r', '\n']) };
        if !shown.is_empty() && !self.terminal.is_json() {
            self.terminal.print(&paint(PLAIN, shown));
        }
        reply.has_begun |= !shown.is_empty();
    }

    fn end_reply(&self) {
        if std::mem::take(&mut *self.reply()).has_begun && !self.terminal.is_json() {
            self.terminal.print("\n");
        }
    }

    /// A spinner would draw over a reply that has begun.
    fn busy(&self, doing: &str) {
        if !self.reply().has_begun {
            self.terminal.busy(doing);
        }
    }

    fn reply(&self) -> MutexGuard<'_, Reply> {
        self.reply.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, event: &Event) {
        for (style, line) in describe(event, Detail::Progress) {
            self.terminal.say(if style == PLAIN { DIM } else { style }, &line);
        }
    }

    fn step(&self, event: &Event, kind: &EventKind) {
        match kind {
            EventKind::Asked { model, .. } => self.busy(&format!("waiting for {model}")),
            EventKind::Replied { reply, .. } => {
                reply.warnings.iter().for_each(|warning| self.terminal.warn(warning));
            }
            EventKind::ToolStarted { call, .. } if call.name == "finish" => {}
            EventKind::ToolStarted { call, .. } => {
                self.describe(event);
                self.busy(&of_call(call));
            }
            EventKind::Answered { answer, .. } => {
                if answer.from_tool {
                    self.write(&answer.text);
                    self.end_reply();
                }
                if answer.is_cut_short {
                    self.terminal.warn("the reply was cut short by the output limit");
                }
            }
            EventKind::ToolFinished(outcome) if outcome.failure == Some(ErrorKind::Cancelled) => {}
            EventKind::Prompted { by: Author::Caller, .. } => {}
            _ => self.describe(event),
        }
    }

    fn own(&self, event: &ChatEvent) {
        match event {
            ChatEvent::Said { .. } => self.busy("reading the project"),
            ChatEvent::RolledBack { files, reason, .. } => {
                self.terminal.say(DIM, &format!("• not kept: {} ({reason})", named(files)));
            }
            ChatEvent::Refreshed { edited, set_aside, restored, .. } => {
                if !edited.is_empty() {
                    self.terminal.say(DIM, &format!("• taking in your edits to {}", named(edited)));
                }
                if !restored.is_empty() {
                    let said =
                        format!("• the changes to {} fit again, and are back", named(restored));
                    self.terminal.say(DIM, &said);
                }
                if !set_aside.is_empty() {
                    self.terminal.warn(
                        "your edits clash with these unapplied changes, so they are set aside. The model is shown them, and can make them again:",
                    );
                    self.terminal.say_painted(&report::diff(&format!("{set_aside:#}")));
                }
            }
            ChatEvent::Undone { files, .. } => {
                self.terminal.say(DIM, &format!("• undoing {}", named(files)));
            }
            _ => {}
        }
    }
}

pub(super) fn named(files: &[String]) -> String {
    one_line(&files.join(", "), LONGEST_LINE)
}

impl EventSink<Event> for Display {
    fn emit(&self, event: &Event) {
        if let Event::Agent(step) = event
            && let EventKind::Replied { reply, .. } = &step.kind
            && !self.reply().has_begun
        {
            let lines = reply.deliberation.iter().map(|it| of_deliberation(it, Detail::Progress));
            lines.flatten().for_each(|(style, line)| self.terminal.say(style, &line));
            // Not every model streams.
            self.write(&reply.message.text());
        }
        self.end_reply();
        match event {
            Event::Agent(step) => self.step(event, &step.kind),
            Event::Chat(event) => self.own(event),
            Event::Warned { message, .. } => self.terminal.warn(message),
            Event::Stage { doing, .. } => {
                self.describe(event);
                self.busy(doing);
            }
            // The turn's verdict tells the last one, and only a failure leads to another.
            Event::Assessed { assessment, .. } if assessment.feedback.is_none() => {}
            _ => self.describe(event),
        }
    }

    fn delta(&self, _: &str, delta: &Delta) {
        match delta {
            Delta::Text(text) if !self.reply().is_a_councils => self.write(text),
            Delta::Reasoning(_) => self.busy("thinking"),
            Delta::Progress { text, .. } => self.busy(text),
            Delta::Proposed { model, summary, .. } => {
                self.reply().is_a_councils = true;
                self.busy(&format!("{model} proposes: {summary}"));
            }
            Delta::Restart if self.reply().has_begun => {
                self.end_reply();
                self.terminal.say(DIM, "• that reply broke off, and begins again");
            }
            _ => {}
        }
    }
}
