//! Hooks, messages from the user, cancellation and the stream.

use std::sync::Mutex;

use async_trait::async_trait;
use futures::StreamExt;
use jig_agent::{
    Agent, Answer, Budget, Delta, Event, EventKind, Handle, Hook, HookContext, Limits, Next, Stop,
    ToolOutcome, Update,
};
use jig_llm::{Message, Scripted, ToolCall};
use jig_tools::{Call, Effect, ErrorKind, Registry, tool, tool_with};
use serde_json::json;

use crate::{Nothing, agent, assert_only_grows, calling, log, results};

#[derive(Default)]
pub(crate) struct Supervisor {
    has_objected: Mutex<bool>,
}

#[async_trait]
impl Hook for Supervisor {
    async fn before_step(&self, context: &HookContext<'_>) -> Next {
        match context.messages().last().unwrap().text().as_str() {
            "go" => Next::Say("It is Monday.".into()),
            "misbehave" => Next::Stop(Stop::Cancelled),
            _ => Next::Continue,
        }
    }

    async fn before_tool(&self, context: &HookContext<'_>, call: &ToolCall) -> Result<(), String> {
        assert!(context.messages().last().unwrap().tool_calls().any(|it| it.id == call.id));
        if call.name == "hang" { Err("not today".into()) } else { Ok(()) }
    }

    async fn after_tool(
        &self,
        _: &HookContext<'_>,
        _: &ToolCall,
        outcome: &ToolOutcome,
    ) -> Option<String> {
        (outcome.result.text == "pong").then(|| "Mind the net.".into())
    }

    async fn on_finish(&self, _: &HookContext<'_>, _: &Answer) -> Option<String> {
        let has_objected = std::mem::replace(&mut *self.has_objected.lock().unwrap(), true);
        (!has_objected).then(|| "Are you sure?".into())
    }
}

fn texts(agent: &Agent) -> Vec<String> {
    agent.messages().iter().map(Message::text).filter(|text| !text.is_empty()).collect()
}

/// Acts when the tool `name` starts.
fn on_start(name: &str, act: impl Fn() + Send + Sync) -> impl Fn(&Event) + Send + Sync {
    move |event| {
        if matches!(&event.kind, EventKind::ToolStarted { call, .. } if call.name == name) {
            act();
        }
    }
}

#[tokio::test]
async fn hooks_refuse_advise_object_and_stop() {
    let model = Scripted::new().calls([("hang", json!({})), ("ping", json!({}))]).say("A").say("B");
    let (sink, events) = log();
    let mut agent = agent(&model).named("clerk").hook(Supervisor::default()).events(sink);
    assert_eq!(agent.run("go").await.unwrap().text, "B");
    assert_eq!(results(&agent), ["not today", "pong\n\nMind the net."]);
    assert_eq!(texts(&agent), ["Be brief.", "go", "It is Monday.", "A", "Are you sure?", "B"]);
    assert_only_grows(&model);
    assert_eq!(agent.run("misbehave").await, Err(Stop::Cancelled.into()));

    let events = events.lock().unwrap();
    assert!(events.iter().all(|event| event.agent == "clerk"));
    let failures = events.iter().filter_map(|event| match &event.kind {
        EventKind::ToolFinished(it) => Some((it.failure, it.cause.as_deref())),
        _ => None,
    });
    assert_eq!(Vec::from_iter(failures), [(Some(ErrorKind::Refused), Some("hook")), (None, None)]);
}

#[tokio::test]
async fn a_message_from_the_user_is_read_even_if_the_model_was_finishing() {
    let (model, handle) = (calling("done", 1).say("In French, then."), Handle::new());
    let mut agent = agent(&model).steered_by(handle.clone());
    agent = agent.events(on_start("done", move || handle.say("Use French.")));
    assert_eq!(agent.run("go").await.unwrap().text, "In French, then.");
    assert_eq!(model.requests()[1].messages.last().unwrap().text(), "Use French.");
    assert_only_grows(&model);
}

#[tokio::test]
async fn a_cancelled_turn_leaves_a_conversation_that_can_go_on() {
    let model = Scripted::new().calls([("hang", json!({})), ("ping", json!({}))]).say("Back.");
    let agent = agent(&model);
    let handle = agent.handle();
    let mut agent = agent.events(on_start("hang", move || handle.cancel()));
    assert_eq!(agent.run("go").await, Err(Stop::Cancelled.into()));
    assert_eq!(results(&agent), ["cancelled: the turn was cancelled"; 2]);
    assert_eq!(agent.run("never mind").await.unwrap().text, "Back.");
}

#[tokio::test]
async fn an_interrupt_is_for_good() {
    let (model, budget) = (calling("hang", 2), Budget::new(Limits::default()));
    let mut agent = agent(&model).budget(budget.clone());
    agent = agent.events(on_start("hang", move || budget.interrupt()));
    for _ in 0..2 {
        assert_eq!(agent.run("go").await, Err(Stop::Interrupted.into()));
    }
    assert_eq!(results(&agent), ["cancelled: the run was interrupted"]);
}

#[tokio::test]
async fn a_stream_that_is_dropped_leaves_each_call_a_result() {
    let mut agent = agent(&Scripted::new().calls([("ping", json!({})), ("hang", json!({}))]));
    let hangs = |update: Update| async move {
        matches!(update, Update::Event(Event { kind: EventKind::ToolStarted { call, .. }, .. }) if call.name == "hang")
    };
    assert!(agent.stream("go").any(hangs).await);
    assert_eq!(results(&agent), ["pong", "cancelled: the turn was abandoned"]);
}

#[tokio::test]
async fn the_stream_has_progress_and_text_and_ends_with_the_answer() {
    let slow = tool_with("slow", "", |_: Nothing, call: Call| async move {
        call.progress("half");
        Ok("whole")
    });
    let mut agent = Agent::new(calling("slow", 1).say("Done."), Registry::new().with(slow));
    let told = agent.stream("go").map(|update| match update {
        Update::Event(event) => json!(event)["event"].as_str().unwrap().to_owned(),
        Update::Delta { delta: Delta::Text(text) | Delta::Progress { text, .. }, .. } => text,
        other => panic!("{other:?}"),
    });
    assert_eq!(
        told.collect::<Vec<_>>().await.join(" "),
        "prompted asked replied tool_started half tool_finished asked Done. replied answered"
    );
}

#[tokio::test]
async fn reads_run_together() {
    // Neither call can end until both have begun.
    let barrier = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let meet = tool("meet", "", move |_: Nothing| {
        let barrier = barrier.clone();
        async move { Ok(barrier.wait().await.is_leader().to_string()) }
    });
    let model = Scripted::new().calls([("meet", json!({})), ("meet", json!({}))]).say("Met.");
    let mut agent = Agent::new(model, Registry::new().with(meet.with_effect(Effect::Read)));
    agent.run("go").await.unwrap();
    assert!(results(&agent).contains(&"true") && results(&agent).contains(&"false"));
}

#[tokio::test]
async fn a_hook_sees_the_real_name_of_a_tool_that_was_misspelt() {
    let calls = ["Hang", "functions.hang", "PING"].map(|name| (name, json!({})));
    let hook: Box<dyn Hook> = Box::new(Supervisor::default());
    let mut agent = agent(&Scripted::new().calls(calls).say("A").say("B")).hook(hook);
    agent.run("go").await.unwrap();
    assert_eq!(results(&agent), ["not today", "not today", "pong\n\nMind the net."]);
}
