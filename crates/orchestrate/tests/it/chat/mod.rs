//! Conversations, with a script for a model.

mod changes;
mod resuming;
mod turns;

use std::fs;
use std::sync::Arc;

use jig_llm::{Model, Scripted};
use jig_orchestrate::{Chat, Mode, Turn};
use jig_sandbox::Unconfined;
use jig_verify::CommandCheck;
use serde_json::json;

use crate::project::Project;

const FILES: &str = "== fees.txt\nrate = 2\na\nb\nc\ncap = 5\n== notes.txt\nnone";
const AT_FIRST: &str = "rate = 2\na\nb\nc\ncap = 5\n";
const RAISED: &str = "rate = 3\na\nb\nc\ncap = 5\n";

fn chat(project: &Project, model: impl Model + 'static) -> Chat {
    Chat::new(project.scratch(), Unconfined, model)
        .each_turn(|run, _| Ok(run.check(CommandCheck::parse("grep -q 'rate = 3' fees.txt")?)))
}

fn edit(model: Scripted, old: &str, new: &str) -> Scripted {
    model.call("edit_file", json!({"path": "fees.txt", "old_string": old, "new_string": new}))
}

fn raising() -> Scripted {
    edit(Scripted::new(), "rate = 2", "rate = 3").say("Raised.")
}

async fn code(chat: &mut Chat, message: &str) -> Turn {
    chat.send(message, Mode::Code).await.unwrap()
}

async fn talk(chat: &mut Chat, message: &str) -> Turn {
    chat.send(message, Mode::Talk).await.unwrap()
}

fn fees(project: &Project) -> String {
    fs::read_to_string(project.path().join("fees.txt")).unwrap()
}

fn write_fees(project: &Project, text: &str) {
    fs::write(project.path().join("fees.txt"), text).unwrap();
}

/// The lines that the pending patch adds.
fn added(chat: &Chat) -> Vec<String> {
    let diff = chat.transcript().patch().to_string();
    let lines = diff.lines().filter(|line| !line.starts_with("+++"));
    lines.filter_map(|line| line.strip_prefix('+')).map(str::to_owned).collect()
}

/// The last thing that the model was sent.
fn last_heard(model: &Scripted) -> String {
    let message = model.requests().pop().unwrap().messages.pop().unwrap();
    message.text() + &message.tool_results().map(|it| &*it.text).collect::<String>()
}

#[track_caller]
fn assert_each_extends_the_last(model: &Scripted) {
    for pair in model.requests().windows(2) {
        assert!(pair[1].messages.starts_with(&pair[0].messages), "{pair:#?}");
        assert_eq!(pair[0].tools, pair[1].tools);
    }
}
