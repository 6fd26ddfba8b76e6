//! A session as lines of JSON: its trace from a cursor on, and its whole state whenever that changes.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::Stream;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::live::View;
use super::summary::Summary;
use super::tail::Tail;
use super::{Kind, Phase, Stored};
use crate::ui::app::App;
use crate::ui::refusal::Refusal;

/// Changes that come faster are sent together.
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// Another process gives no word when it writes.
const LONGEST_PAUSE: Duration = Duration::from_millis(400);
/// Only a write shows that the page has gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

struct Watcher {
    app: Arc<App>,
    stored: Stored,
    tail: Tail,
    summary: Arc<Summary>,
    /// As the page has it.
    state: Value,
    has_backlog: bool,
    changed: watch::Receiver<()>,
    is_over: bool,
}

/// Fails at once if the trace cannot be read. The stream ends when the server does.
pub(in crate::ui) fn stream(
    app: Arc<App>,
    stored: Stored,
    cursor: usize,
) -> Result<impl Stream<Item = io::Result<String>>, Refusal> {
    stored.folder.decision()?;
    let watcher = Watcher {
        summary: Summary::of(&app, &stored)?,
        changed: app.sessions.changed.subscribe(),
        tail: Tail::after(cursor),
        state: Value::Null,
        has_backlog: true,
        is_over: false,
        app,
        stored,
    };
    Ok(futures::stream::try_unfold(watcher, Watcher::next))
}

impl Watcher {
    async fn next(mut self) -> io::Result<Option<(String, Self)>> {
        let since = Instant::now();
        while !self.is_over {
            if !self.has_backlog {
                tokio::time::sleep(SHORTEST_PAUSE).await;
                let _ = tokio::time::timeout(LONGEST_PAUSE, self.changed.changed()).await;
            }
            let news;
            (news, self) = tokio::task::spawn_blocking(move || (self.news(), self)).await?;
            match news? {
                news if !news.is_empty() => return Ok(Some((news, self))),
                _ if since.elapsed() > HEARTBEAT => return Ok(Some(("\n".into(), self))),
                _ => {}
            }
        }
        Ok(None)
    }

    fn news(&mut self) -> io::Result<String> {
        // Taken before the events, so that it never says of one still to come that it has happened.
        let is_closed = *self.app.sessions.phase.borrow() == Phase::Closed;
        let mut state = self.look();
        let (events, has_more) = self.tail.read(&self.stored.folder.trace())?;
        (self.has_backlog, self.is_over) = (has_more, is_closed && !has_more);

        let mut lines = String::new();
        if !events.is_empty() {
            lines += &format!("{}\n", json!({"events": events, "cursor": self.tail.cursor()}));
            // Those events may have completed a draft, which must not be shown twice.
            let now = self.view();
            ["drafts", "queued"].into_iter().for_each(|name| state[name] = now[name].clone());
        }
        if !has_more && state != self.state {
            lines += &format!("{}\n", json!({"state": state}));
            self.state = state;
        }
        Ok(lines)
    }

    fn view(&self) -> Value {
        let own = self.app.sessions.get(self.stored.folder.id());
        own.map_or_else(|| json!(View::default()), |own| own.live.view())
    }

    fn look(&mut self) -> Value {
        let (mut state, is_foreign) = (self.view(), self.stored.is_foreign(&self.app.sessions));
        // Reading a whole trace for each event of a turn would take longer and longer.
        let is_settled = state["running"] == false || self.summary.title.is_empty();
        if self.stored.kind == Kind::Chat
            && is_settled
            && let Ok(summary) = Summary::of(&self.app, &self.stored)
        {
            self.summary = summary;
        }
        state["kind"] = json!(self.stored.kind);
        state["root"] = self.summary.root.to_string_lossy().into();
        state["title"] = self.summary.title.as_str().into();
        state["running"] = (state["running"] == true || is_foreign).into();
        state["ours"] = (!is_foreign).into();
        state["decision"] = json!(self.stored.folder.decision().unwrap_or_default());
        for name in ["patch", "assessment", "can_undo", "model"] {
            state[name] = self.summary.of_chat[name].clone();
        }
        state
    }
}
