//! Agents run against a scripted model, and are judged by the requests that they send.
#![cfg(test)]

mod compaction;

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jig_agent::{Agent, Budget, Error, Event, EventSink, Limits, Stop, Trace};
use jig_llm::{Finish, Message, Part, Reply, Role, Scripted, ToolCall, Usage};
use jig_tools::{Output, Registry, tool};
use serde_json::json;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

fn agent(model: &Scripted) -> Agent {
    let tools = Registry::new()
        .with(tool("ping", "", |_: Nothing| async { Ok("pong") }))
        .with(tool("hang", "", |_: Nothing| std::future::pending::<Result<String, _>>()))
        .with(tool("done", "", |_: Nothing| async { Ok(Output::finish("all done")) }));
    Agent::new(model.clone(), tools).instructions("Be brief.")
}

fn results(agent: &Agent) -> Vec<&str> {
    agent.messages().iter().flat_map(Message::tool_results).map(|it| it.text.as_str()).collect()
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
    assert!(requests.windows(2).all(|pair| pair[1].messages.starts_with(&pair[0].messages)));
}

#[tokio::test]
async fn finishing_beside_a_failed_call_does_not_end_the_turn() {
    let model = Scripted::new().calls([("typo", json!({})), ("done", json!({}))]).say("oops");
    assert_eq!(agent(&model).run("go").await.unwrap().text, "oops");
}

#[tokio::test]
async fn a_call_cut_short_is_not_run() {
    let mut cut = ping(Usage::default());
    cut.finish = Finish::Length;
    let mut agent = agent(&Scripted::new().reply(cut).say("sorry"));
    agent.run("go").await.unwrap();
    assert!(results(&agent)[0].starts_with("not run"));
}

#[tokio::test]
async fn limits_are_checked_before_each_step() {
    let mut usage = Usage::new(60, 0, 40);
    usage.cost = Some(0.5);
    let limits = Limits::default();
    let cases = [
        (limits.steps(2), Stop::Steps),
        (limits.tokens(150), Stop::Tokens),
        (limits.cost(1.0), Stop::Cost),
    ];
    for (limits, expected) in cases {
        let model = (0..5).fold(Scripted::new(), |model, _| model.reply(ping(usage)));
        let budget = Budget::new(limits);
        let error = agent(&model).budget(budget.clone()).run("go").await.unwrap_err();
        assert!(matches!(error, Error::Stopped(stop) if stop == expected), "{error}");
        assert_eq!((model.requests().len(), budget.usage().total()), (2, 200));
    }
}

#[tokio::test(start_paused = true)]
async fn cancelled_calls_still_get_results() {
    let script = || Scripted::new().calls([("hang", json!({})), ("ping", json!({}))]);
    let budget = Budget::new(Limits::default());
    let mut interrupted = agent(&script()).budget(budget.clone());
    let (outcome, ()) = tokio::join!(interrupted.run("go"), async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        budget.interrupt();
    });
    assert!(matches!(outcome, Err(Error::Stopped(Stop::Interrupted))));
    assert_eq!(results(&interrupted), ["cancelled: the run was interrupted"; 2]);

    let mut late =
        agent(&script()).budget(Budget::new(Limits::default().time(Duration::from_secs(9))));
    assert!(matches!(late.run("go").await, Err(Error::Stopped(Stop::Time))));
}

#[tokio::test]
async fn a_trace_reads_back_even_with_its_last_line_torn() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (trace, seen) = (Trace::create(file.path()).unwrap(), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&seen);
    let sink = move |event: &Event| {
        trace.emit(event);
        log.lock().unwrap().push(event.clone());
    };
    agent(&Scripted::new().call("done", json!({}))).events(sink).run("go").await.unwrap();
    let mut end = std::fs::OpenOptions::new().append(true).open(file.path()).unwrap();
    end.write_all(b"{\"event\":\"ask").unwrap();

    let events = Trace::read::<Event>(file.path()).unwrap();
    assert_eq!((events.len(), &events), (7, &*seen.lock().unwrap()));
    end.write_all(b"\n").unwrap();
    assert!(Trace::read::<Event>(file.path()).unwrap_err().to_string().contains("line 9"));
}

#[test]
fn a_trace_from_a_later_version_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), "{\"format\":\"jig-trace\",\"version\":3}\n").unwrap();
    assert!(Trace::read::<Event>(file.path()).unwrap_err().to_string().contains("newer Jig"));
}
