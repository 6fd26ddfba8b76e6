//! Earlier chats: finding one, listing them, and saying where one stood.

use std::cmp::Reverse;
use std::path::Path;

use jig_agent::Trace;
use jig_orchestrate::internal::{Folder, Store};
use jig_orchestrate::{ChatEvent, Event, Transcript};
use serde_json::json;

use super::session::files;
use crate::failure::Failure;
use crate::terminal::{BOLD, DIM, PLAIN, Terminal, YELLOW, paint};
use crate::trace::describe::one_line;

const RECAP_CHARACTERS: usize = 400;

/// The chat with this id, or else the latest of the project at `root`.
pub(super) fn find(
    chats: &Store,
    id: Option<&str>,
    root: &Path,
) -> Result<(Folder, Transcript), Failure> {
    let Some(id) = id else {
        let none = || Failure::usage(format!("there is no earlier chat in `{}`", root.display()));
        return of_project(chats, root).next().ok_or_else(none);
    };
    let folder = chats.get(id).ok_or_else(|| {
        Failure::usage(format!("there is no chat `{id}`; `jig chat --list` shows this project's"))
    })?;
    let transcript = Transcript::load(folder.trace())?;
    Ok((folder, transcript))
}

pub(super) fn list(chats: &Store, root: &Path, terminal: &Terminal) {
    let all: Vec<_> = of_project(chats, root).collect();
    if terminal.is_json() {
        let entry = |(folder, chat): &(Folder, Transcript)| {
            json!({
                "id": folder.id(),
                "started": folder.started().as_secs(),
                "title": chat.title(),
                "root": chat.root().to_string_lossy(),
                "turns": chat.turns(),
                "unapplied": files(chat.patch()),
                "usage": chat.usage(),
                "trace": folder.trace().to_string_lossy(),
            })
        };
        return terminal.print_json(&json!({"chats": all.iter().map(entry).collect::<Vec<_>>()}));
    }
    if all.is_empty() {
        terminal.say(PLAIN, "There is no earlier chat in this project.");
    }
    for (folder, chat) in &all {
        let unapplied = if chat.patch().is_empty() { "" } else { "  (unapplied changes)" };
        terminal.print(&format!(
            "{}  {}  {}{}\n",
            paint(BOLD, folder.id()),
            paint(DIM, &format!("{:>3} turns", chat.turns())),
            paint(PLAIN, chat.title()),
            paint(YELLOW, unapplied)
        ));
    }
}

/// Shows the last exchange.
pub(super) fn recap(folder: &Folder, terminal: &Terminal) {
    let (mut said, mut reply) = (String::new(), String::new());
    for event in Trace::load(folder.trace()).unwrap_or_default() {
        match event {
            Event::Chat(ChatEvent::Said { text, mode, .. }) => said = format!("{mode}> {text}"),
            Event::Chat(ChatEvent::TurnEnded { answer, reason, .. }) => {
                reply = if answer.trim().is_empty() { format!("({reason})") } else { answer };
            }
            _ => {}
        }
    }
    for text in [said, reply].iter().filter(|text| !text.is_empty()) {
        terminal.say(DIM, &format!("  {}", one_line(text, RECAP_CHARACTERS)));
    }
}

/// The last used first, and only those in which something was said.
fn of_project(chats: &Store, root: &Path) -> impl Iterator<Item = (Folder, Transcript)> {
    let read = |folder: Folder| Transcript::load(folder.trace()).ok().map(|chat| (folder, chat));
    let mut all = chats.all();
    all.sort_by_cached_key(|it| Reverse(it.trace().metadata().and_then(|it| it.modified()).ok()));
    let all = all.into_iter().filter_map(read);
    all.filter(move |(_, chat)| chat.root() == root && chat.turns() > 0)
}
