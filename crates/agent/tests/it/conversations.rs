//! One agent goes on from another's conversation.

use jig_agent::{Agent, Compaction, Conversation, Journal, Limits, Stop};
use jig_llm::{Message, Scripted};
use jig_tools::{Registry, tool};
use serde_json::json;

use crate::{agent, calling, log, results};

#[tokio::test]
async fn what_was_dropped_is_recalled_whatever_the_order_of_the_setters() {
    let compaction = Compaction::new().window(1_200).recall(|_, all| vec![all.len() - 1]);
    let long = tool("long", "", |()| async { Ok("sheep ".repeat(100)) });
    let mut first = Agent::new(calling("long", 12).say("Done."), Registry::new().with(long))
        .instructions("Count.")
        .compaction(compaction.clone());
    first.run("go").await.unwrap();

    let model = Scripted::new().call("recall", json!({"query": "go"})).say("Yes.");
    let mut second = Agent::new(model.clone(), Registry::new())
        .continuing(first.conversation())
        .instructions("Not sent.")
        .compaction(compaction.window(100_000));
    second.run("more").await.unwrap();
    assert_eq!(model.requests()[0].messages, [first.messages(), &[Message::user("more")]].concat());
    assert!(results(&second).last().unwrap().starts_with("From earlier"));
}

#[tokio::test]
async fn a_history_without_instructions_gets_the_agents_own() {
    let (model, history) =
        (Scripted::new().say("B"), [Message::user("a"), Message::assistant("A")]);
    agent(&model).continuing(Conversation::new(history)).run("b").await.unwrap();
    let sent: Vec<_> = model.requests()[0].messages.iter().map(Message::text).collect();
    assert_eq!(sent, ["Be brief.", "a", "A", "b"]);
}

#[tokio::test]
async fn a_halt_that_a_resume_tried_afresh_leaves_nothing_behind() {
    let (sink, events) = log();
    let mut first = agent(&Scripted::new()).budget(Limits::none().steps(0)).events(sink.clone());
    assert_eq!(first.run("go").await, Err(Stop::Steps.into()));
    let journal = Journal::new(events.lock().unwrap().clone());
    let mut second = agent(&Scripted::new().say("Done.")).resume(journal).events(sink);
    second.run("go").await.unwrap();

    let mut rebuilt = Conversation::default();
    events.lock().unwrap().iter().for_each(|event| rebuilt.add(&event.kind));
    assert_eq!((rebuilt.messages(), rebuilt.messages().len()), (second.messages(), 3));
}
