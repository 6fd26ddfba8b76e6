//! A chat's whole state, which its events alone decide. So a resumed chat is the one that was left.

use std::io;
use std::path::{Path, PathBuf};

use jig_agent::{Author, Conversation, EventKind, Trace};
use jig_llm::{Role, Usage};
use jig_sandbox::Patch;
use jig_verify::Assessment;
use serde_json::Value;

use super::{AGENT, ChatEvent, Mode, Undone, VERSION, news};
use crate::recording::unreadable;
use crate::{Error, Event};

const TITLE_CHARACTERS: usize = 80;

/// Where a [`Chat`](crate::Chat) stands. Reading one from a trace needs no model and no copy.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    root: PathBuf,
    title: String,
    model: String,
    settings: Value,
    mode: Mode,
    turns: usize,
    usage: Usage,
    pub(super) pending: Pending,
    pub(super) conversation: Conversation,
    /// What the model has yet to be told.
    pub(super) news: Vec<String>,
    /// What can be undone, the latest last.
    pub(super) steps: Vec<Step>,
    pub(super) turn: Option<OpenTurn>,
}

/// The work that has not been applied. An undo goes back to an earlier one, whole.
#[derive(Clone, Debug, Default)]
pub(super) struct Pending {
    pub(super) patch: Patch,
    /// With the fingerprint of the tree that was judged.
    pub(super) assessed: Option<(String, Assessment)>,
    /// What the user has asked for in the turns that made the patch.
    pub(super) requests: Vec<String>,
    /// What clashes with the user's edits. They may only be on another branch for a moment.
    pub(super) set_aside: Patch,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) kind: Undone,
    pub(super) changes: Patch,
    /// The start of the user's message, if this is a turn.
    pub(super) title: String,
    before: Pending,
}

#[derive(Clone, Debug, Default)]
pub(super) struct OpenTurn {
    pub(super) said: String,
    pub(super) was_heard: bool,
    pub(super) changes: Patch,
    pub(super) usage: Usage,
    /// As its first change found it.
    before: Option<Pending>,
}

impl Transcript {
    /// Reads the trace of a chat, even one that is going on.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Trace::load(path).and_then(Self::of).map_err(|error| unreadable(path, &error))
    }

    /// Reads the trace of a chat, and locks it to go on writing it.
    pub fn reopen(path: impl AsRef<Path>) -> Result<(Self, Trace), Error> {
        let path = path.as_ref();
        let reopened = Trace::reopen(path).and_then(|(trace, entries)| {
            Ok((Self::of(entries.into_iter().map(|entry| entry.event).collect())?, trace))
        });
        reopened.map_err(|error| unreadable(path, &error))
    }

    fn of(events: Vec<Event>) -> io::Result<Self> {
        let version = |event: &Event| match event {
            Event::Chat(ChatEvent::Opened { version, .. }) => Some(*version),
            _ => None,
        };
        if events.first().is_some_and(|first| version(first).is_none()) {
            return Err(io::Error::other("it is not the trace of a chat"));
        }
        if let Some(other) = events.iter().filter_map(version).find(|it| *it != VERSION) {
            let why = format!("the chat has version {other}, and only {VERSION} can be read");
            return Err(io::Error::other(why));
        }
        let mut transcript = Self::default();
        let added = events.iter().try_for_each(|event| transcript.add(event));
        added.map_err(|_| io::Error::other("its changes do not follow from each other"))?;
        Ok(transcript)
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The start of the user's first message.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The name of the model that answers.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The caller's settings, as they last were.
    pub fn settings(&self) -> &Value {
        &self.settings
    }

    /// The mode of the last turn.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// How many messages the user has sent.
    pub fn turns(&self) -> usize {
        self.turns
    }

    /// What all the turns have taken.
    pub fn usage(&self) -> Usage {
        let mut usage = self.usage;
        self.turn.iter().for_each(|turn| usage += turn.usage);
        usage
    }

    /// The changes that have not been applied.
    pub fn patch(&self) -> &Patch {
        &self.pending.patch
    }

    /// What the checks say of that patch, unless it or the project has changed since they ran.
    pub fn assessment(&self) -> Option<&Assessment> {
        self.pending.assessed.as_ref().map(|(_, assessment)| assessment)
    }

    /// Whether there is something for [`Chat::undo`](crate::Chat::undo) to take back.
    pub fn can_undo(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Fails if `event` holds a change that was not made from the pending patch.
    pub(super) fn add(&mut self, event: &Event) -> Result<(), jig_sandbox::Error> {
        match event {
            Event::Chat(event) => {
                self.news.extend(news::of(event, self));
                self.add_own(event)?;
            }
            Event::Agent(event) if event.agent == AGENT => self.add_step(&event.kind),
            Event::Assessed { tree, assessment } => {
                self.news.extend(self.turn.is_none().then(|| news::of_checks(assessment)));
                self.pending.assessed = Some((tree.clone(), assessment.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_step(&mut self, event: &EventKind) {
        self.conversation.add(event);
        let Some(turn) = &mut self.turn else { return };
        match event {
            EventKind::Prompted { message, by: Author::Caller, .. }
                if message.role == Role::User =>
            {
                turn.was_heard = true;
                self.news.clear();
            }
            EventKind::Replied { reply, .. } => turn.usage += reply.usage,
            _ => {}
        }
    }

    fn add_own(&mut self, event: &ChatEvent) -> Result<(), jig_sandbox::Error> {
        match event {
            ChatEvent::Opened { root, model, settings, .. } => {
                (self.root, self.model) = (root.into(), model.clone());
                self.settings = settings.clone();
            }
            ChatEvent::Switched { model, settings } => {
                self.model.clone_from(model);
                if !settings.is_null() {
                    self.settings = settings.clone();
                }
            }
            ChatEvent::Said { text, mode } => {
                if self.turns == 0 {
                    self.title = title(text);
                }
                (self.mode, self.turns) = (*mode, self.turns + 1);
                self.turn = Some(OpenTurn { said: text.clone(), ..OpenTurn::default() });
            }
            ChatEvent::Changed { changes } => {
                if let Some(turn) = &mut self.turn {
                    turn.before.get_or_insert_with(|| self.pending.clone());
                    turn.changes = joined(&turn.changes, changes)?;
                }
                self.pending.set_aside = Patch::default();
                self.set_patch(joined(self.patch(), changes)?);
            }
            ChatEvent::TurnEnded { usage, .. } => {
                self.usage += *usage;
                let Some(OpenTurn { said, changes, before: Some(before), .. }) = self.turn.take()
                else {
                    return Ok(());
                };
                if changes.is_empty() {
                    self.pending = before;
                } else {
                    let title = title(&said);
                    self.steps.push(Step { kind: Undone::Turn, changes, title, before });
                    self.pending.requests.push(said);
                }
            }
            ChatEvent::Refreshed { set_aside, restored, pending, .. } => {
                self.pending.set_aside = match restored.is_empty() {
                    true => joined(&self.pending.set_aside, set_aside)
                        .unwrap_or_else(|_| set_aside.clone()),
                    false => set_aside.clone(),
                };
                self.set_patch(pending.clone());
            }
            ChatEvent::Applied { .. } => self.clear_patch(Undone::Apply),
            ChatEvent::Discarded { .. } => self.clear_patch(Undone::Discard),
            ChatEvent::Undone { .. } => {
                self.pending = self.steps.pop().map(|step| step.before).unwrap_or_default();
            }
            ChatEvent::RolledBack { .. } => {}
        }
        Ok(())
    }

    fn clear_patch(&mut self, kind: Undone) {
        let before = std::mem::take(&mut self.pending);
        self.steps.push(Step { kind, changes: before.patch.clone(), title: String::new(), before });
    }

    fn set_patch(&mut self, patch: Patch) {
        (self.pending.patch, self.pending.assessed) = (patch, None);
    }
}

/// A key may come to be hidden partway through a chat, and then one file reads in two ways.
fn joined(first: &Patch, next: &Patch) -> Result<Patch, jig_sandbox::Error> {
    jig_sandbox::internal::then_masked(first, next, Trace::HIDDEN)
}

fn title(message: &str) -> String {
    let mut characters = message.trim().lines().next().unwrap_or_default().chars();
    let start: String = characters.by_ref().take(TITLE_CHARACTERS).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
