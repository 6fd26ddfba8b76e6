//! Agents run against a scripted model, and are judged by the requests that they send.
#![cfg(test)]

mod budgets;
mod compaction;
mod conversations;
mod output;
mod patience;
mod resuming;
mod steering;
mod stored;
mod traces;

use std::sync::{Arc, Mutex};

use jig_agent::{Agent, Event};
use jig_llm::{Finish, Message, Part, Reply, Role, Scripted, ToolCall, Usage};
use jig_tools::{Effect, Output, Registry, tool};
use serde_json::json;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Done {
    summary: Option<String>,
}

fn agent(model: &Scripted) -> Agent {
    let tools = Registry::new()
        .with(tool("ping", "", |_: Nothing| async { Ok("pong") }))
        .with(tool("look", "", |_: Nothing| async { Ok("seen") }).with_effect(Effect::Read))
        .with(tool("hang", "", |_: Nothing| std::future::pending::<Result<String, _>>()))
        .with(tool("done", "", |it: Done| async {
            Ok(Output::finish(it.summary.unwrap_or_else(|| "all done".into())))
        }));
    Agent::new(model.clone(), tools).instructions("Be brief.")
}

fn results(agent: &Agent) -> Vec<&str> {
    agent.messages().iter().flat_map(Message::tool_results).map(|it| it.text.as_str()).collect()
}

/// A sink, and what it has been given.
fn log() -> (impl Fn(&Event) + Clone + Send + Sync, Arc<Mutex<Vec<Event>>>) {
    let events = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&events);
    (move |event: &Event| seen.lock().unwrap().push(event.clone()), events)
}

/// A script that calls `tool` so many times.
fn calling(tool: &str, times: usize) -> Scripted {
    (0..times).fold(Scripted::new(), |model, _| model.call(tool, json!({})))
}

#[track_caller]
fn assert_only_grows(model: &Scripted) {
    for pair in model.requests().windows(2) {
        assert!(pair[1].messages.starts_with(&pair[0].messages) && pair[1].tools == pair[0].tools);
    }
}

fn ping(usage: Usage) -> Reply {
    let call = Part::ToolCall(ToolCall::new("id", "ping", json!({})));
    Reply::new(Message::new(Role::Assistant, [call]), usage)
}

#[tokio::test]
async fn each_request_extends_the_one_before() {
    let model = Scripted::new().call("ping", json!({})).call("done", json!({})).say("again");
    let mut agent = agent(&model);
    let first = agent.run("go").await.unwrap();
    let second = agent.run("more").await.unwrap();
    assert_eq!((first.text.as_str(), first.from_tool), ("all done", true));
    assert_eq!((second.text.as_str(), second.from_tool), ("again", false));
    let requests = model.requests();
    assert_eq!(requests.iter().map(|it| it.messages.len()).collect::<Vec<_>>(), [2, 4, 7]);
    assert_only_grows(&model);
}

#[tokio::test]
async fn finishing_beside_a_failed_call_does_not_end_the_turn() {
    let done = ("done", json!({"summary": "Fixed it"}));
    let model = Scripted::new().calls([("typo", json!({})), done]).say("oops");
    let mut agent = agent(&model);
    assert_eq!(agent.run("go").await.unwrap().text, "oops");
    assert!(results(&agent)[1].starts_with("Not finished"));
}

#[tokio::test]
async fn a_call_cut_short_is_not_run() {
    let mut cut = ping(Usage::default());
    cut.finish = Finish::Length;
    let mut agent = agent(&Scripted::new().reply(cut).say("sorry"));
    agent.run("go").await.unwrap();
    assert!(results(&agent)[0].starts_with("not run"));
}
