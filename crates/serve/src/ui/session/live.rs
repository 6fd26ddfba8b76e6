//! A session that this server works on: all that the page must know of it beyond its trace.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jig_agent::{Budget, Delta, EventSink, Limits};
use jig_llm::layers::Outcome;
use jig_orchestrate::Event;
use jig_orchestrate::internal::{Notice, Question, User};
use jig_orchestrate::settings::Models;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use super::drafts::{self, Drafts};
use crate::ui::lock;
use crate::ui::refusal::Refusal;

const MOST_NOTICES: usize = 50;
/// As in a trace, a shorter key is taken for a placeholder.
const SHORTEST_SECRET: usize = 8;

/// Clones share the session.
#[derive(Clone)]
pub(super) struct Live {
    inner: Arc<Mutex<Inner>>,
    changed: watch::Sender<()>,
}

struct Inner {
    view: View,
    /// Interrupted to cancel the work in hand.
    stop: Budget,
    answers: Vec<(u64, oneshot::Sender<bool>)>,
    asked: u64,
    secrets: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct View {
    running: bool,
    /// A chat's message that its trace does not hold yet.
    queued: Option<String>,
    activity: Option<String>,
    notices: Vec<Value>,
    error: Option<String>,
    questions: Vec<Value>,
    drafts: Drafts,
}

/// Takes a question off the page when its asker stops waiting, however that happens.
struct OpenQuestion<'a>(&'a Live, u64);

impl Live {
    pub(super) fn new(changed: watch::Sender<()>) -> Self {
        let (view, answers, asked, secrets) = Default::default();
        let inner = Inner { view, stop: Budget::new(Limits::none()), answers, asked, secrets };
        Self { inner: Arc::new(Mutex::new(inner)), changed }
    }

    /// Marks the session as running, and gives what [`cancel`](Self::cancel) will interrupt.
    pub(super) fn begin(&self, queued: Option<String>) -> Result<Budget, Refusal> {
        self.change(|inner| {
            if inner.view.running {
                return Err(Refusal::conflict("it is still working: wait, or stop it"));
            }
            (inner.view.running, inner.view.error, inner.view.queued) = (true, None, queued);
            inner.stop = Budget::new(Limits::none());
            Ok(inner.stop.clone())
        })
    }

    pub(super) fn end(&self, error: Option<String>) {
        self.change(|Inner { view, .. }| {
            let (notices, queued) = (std::mem::take(&mut view.notices), view.queued.take());
            *view = View { notices, queued, error, ..View::default() };
        });
    }

    pub(super) fn cancel(&self) {
        lock(&self.inner).stop.interrupt();
    }

    pub(super) fn is_running(&self) -> bool {
        lock(&self.inner).view.running
    }

    pub(super) fn has_failed(&self) -> bool {
        lock(&self.inner).view.error.is_some()
    }

    pub(super) fn answer(&self, question: u64, yes: bool) -> Result<(), Refusal> {
        let waiting = lock(&self.inner).answers.extract_if(.., |(id, _)| *id == question).next();
        let sent = waiting.and_then(|(_, answer)| answer.send(yes).ok());
        sent.ok_or_else(|| Refusal::conflict("that question is no longer open"))
    }

    /// Keeps the keys of `models` off the page, and says why a call to one of them takes long.
    pub(super) fn watch(&self, models: &Models) {
        models.secrets().iter().for_each(|secret| self.hide(secret));
        let live = self.clone();
        models.ledger().watch(move |attempt| {
            if let Outcome::Failed(error) = &attempt.outcome {
                live.notify(Notice::Busy(format!("{}: an attempt failed: {error}", attempt.model)));
            }
        });
    }

    pub(super) fn hide(&self, secret: &str) {
        let secrets = &mut lock(&self.inner).secrets;
        if secret.len() >= SHORTEST_SECRET && !secrets.iter().any(|it| it == secret) {
            secrets.push(secret.to_owned());
            // One secret may hold another.
            secrets.sort_by_key(|it| std::cmp::Reverse(it.len()));
        }
    }

    pub(super) fn view(&self) -> Value {
        let (mut view, secrets) = {
            let inner = lock(&self.inner);
            (inner.view.clone(), inner.secrets.clone())
        };
        view.drafts = view.drafts.shown(&secrets);
        let mut view = json!(view);
        hide_in(&mut view, &secrets);
        view
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Inner) -> T) -> T {
        let result = edit(&mut lock(&self.inner));
        self.changed.send_replace(());
        result
    }
}

fn hide_in(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) => drafts::hide(text, secrets),
        Value::Array(items) => items.iter_mut().for_each(|it| hide_in(it, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|it| hide_in(it, secrets)),
        _ => {}
    }
}

#[async_trait]
impl User for Live {
    async fn confirm(&self, question: &Question) -> Option<bool> {
        let (kind, text, subject) = match question {
            Question::Command(line) => {
                ("command", "Run this command with all your rights?".into(), Some(line))
            }
            Question::Tool { name, arguments } => {
                ("tool", format!("Call {name} with these arguments?"), Some(arguments))
            }
            Question::Check(line) => {
                ("check", "Check the work with this command?".into(), Some(line))
            }
            Question::Unconfined(_) => ("unconfined", question.to_string(), None),
            _ => ("other", question.to_string(), None),
        };
        let (answer, answered) = oneshot::channel();
        let id = self.change(|inner| {
            inner.asked += 1;
            let (id, default) = (inner.asked, question.suggested());
            inner.answers.push((id, answer));
            let shown =
                json!({"id": id, "kind": kind, "text": text, "subject": subject, "default": default});
            inner.view.questions.push(shown);
            id
        });
        let _open = OpenQuestion(self, id);
        Some(answered.await.unwrap_or(false))
    }

    fn notify(&self, notice: Notice) {
        self.change(|Inner { view, .. }| {
            let notice = match notice {
                Notice::Busy(doing) => return view.activity = Some(doing),
                Notice::Warning(text) => json!({"level": "warning", "text": text}),
                Notice::Info(text) => json!({"level": "info", "text": text}),
                _ => return,
            };
            if !view.notices.contains(&notice) {
                view.notices.drain(..view.notices.len().saturating_sub(MOST_NOTICES - 1));
                view.notices.push(notice);
            }
        });
    }
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        self.0.change(|inner| {
            inner.answers.retain(|(id, _)| *id != self.1);
            inner.view.questions.retain(|question| question["id"] != self.1);
        });
    }
}

/// The trace has each event by now, and the page reads it from there.
impl EventSink<Event> for Live {
    fn emit(&self, event: &Event) {
        self.change(|Inner { view, .. }| {
            view.activity = None;
            match event {
                Event::Agent(event) => view.drafts.settle(event),
                Event::Chat(jig_orchestrate::ChatEvent::Said { .. }) => view.queued = None,
                _ => {}
            }
        });
    }

    fn delta(&self, agent: &str, delta: &Delta) {
        self.change(|inner| inner.view.drafts.add(agent, delta, &inner.secrets));
    }
}
