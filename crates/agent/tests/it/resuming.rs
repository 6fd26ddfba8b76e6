use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jig_agent::{
    Agent, Budget, Compaction, Conversation, Error, Event, EventKind, Handle, Journal, Limits,
    Stop, World,
};
use jig_llm::{ErrorKind, Message, Model, OnDelta, Reply, Request, Scripted, Usage};
use jig_tools::{Registry, tool};
use serde_json::{Value, json};

use crate::steering::Supervisor;
use crate::{Nothing, agent, calling, log, results};

/// Answers by the request alone, so that it does the same after a resume. It counts its calls.
#[derive(Clone, Default)]
struct Steady(Arc<AtomicUsize>);

#[async_trait]
impl Model for Steady {
    fn name(&self) -> &str {
        "steady"
    }

    async fn stream(&self, request: &Request, _: OnDelta<'_>) -> Result<Reply, jig_llm::Error> {
        self.0.fetch_add(1, Relaxed);
        let last = request.messages.iter().flat_map(Message::tool_results).last();
        let count = last.and_then(|it| it.text.split(' ').next()?.parse().ok()).unwrap_or(0);
        let (add, ask) = (("add", json!({})), ("ask", json!({"task": "Add."})));
        let script = match (request.messages[0].text().as_str(), count) {
            ("Help.", 0) => calling("add", 1),
            ("Help.", _) | (_, 12..) => Scripted::new().say(count.to_string()),
            (_, 4 | 8) => Scripted::new().calls([add, ask]),
            _ => Scripted::new().calls([add.clone(), ("typo", json!({})), add]),
        };
        let mut reply = script.complete(request).await?;
        reply.usage = Usage::new(0, 0, 10);
        Ok(reply)
    }
}

#[derive(Clone, Default)]
struct Counter(Arc<Mutex<u64>>);

impl World for Counter {
    fn watch(&self) -> Box<dyn FnOnce() -> Option<Value> + Send> {
        let (counter, before) = (self.clone(), *self.0.lock().unwrap());
        Box::new(move || Some(json!(*counter.0.lock().unwrap() - before)))
    }

    fn redo(&self, change: &Value) -> Result<(), String> {
        *self.0.lock().unwrap() += change.as_u64().unwrap();
        Ok(())
    }
}

#[derive(Debug, PartialEq)]
struct Ending {
    messages: Vec<Message>,
    count: u64,
    tokens: u64,
    steps: u32,
}

/// Runs an agent with a hook, a helper and a small window. Returns also its events and model calls.
async fn work(journal: Journal) -> (Ending, Vec<Event>, usize) {
    let (model, counter, (sink, events)) = (Steady::default(), Counter::default(), log());
    let (budget, count) = (Budget::new(Limits::default().steps(13)), counter.clone());
    let tools = Registry::new().with(tool("add", "", move |_: Nothing| {
        *count.0.lock().unwrap() += 1;
        std::future::ready(Ok(format!("{} {}", count.0.lock().unwrap(), "sheep ".repeat(60))))
    }));
    let agent = |name: &str, tools| {
        let agent = Agent::new(model.clone(), tools).named(name).budget(budget.clone());
        agent.world(counter.clone()).resume(journal.clone()).events(sink.clone())
    };
    let helper = agent("helper", tools.clone()).instructions("Help.").into_tool("ask", "");
    let mut boss =
        agent("boss", tools.with(helper)).instructions("Count.").hook(Supervisor::default());
    boss = boss.compaction(Compaction::new().window(1_200));
    assert_eq!(boss.run("go").await.unwrap().text, "12");

    let (messages, count) = (boss.messages().to_vec(), *counter.0.lock().unwrap());
    let ending = Ending { messages, count, tokens: budget.usage().total(), steps: budget.steps() };
    let events = events.lock().unwrap().clone();
    (ending, events, model.0.load(Relaxed))
}

fn replies(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event.kind, EventKind::Replied { .. })).count()
}

#[tokio::test]
async fn a_resume_from_any_event_ends_the_same_and_pays_for_nothing_twice() {
    let (expected, events, calls) = work(Journal::default()).await;
    assert!(events.iter().any(|event| matches!(event.kind, EventKind::Compacted { .. })));
    assert!(events.iter().any(|event| event.agent == "helper/2"));

    for kept in 0..=events.len() {
        let mut record = events[..kept].to_vec();
        // Killed again, a few events on.
        for more in [kept % 7, 0] {
            let (ending, new, paid) = work(Journal::new(record.clone())).await;
            assert_eq!(ending, expected, "from event {kept}");
            assert_eq!(paid, calls - replies(&record), "from event {kept}");
            let mut rebuilt = Conversation::default();
            let own = record.iter().chain(&new).filter(|event| event.agent == "boss");
            own.for_each(|event| rebuilt.add(&event.kind));
            assert_eq!(rebuilt.messages(), expected.messages, "from event {kept}");
            record.extend(new.into_iter().take(more));
        }
    }
    let (ending, new, paid) = work(Journal::sealed(events)).await;
    assert_eq!((ending, new, paid), (expected, vec![], 0));
}

#[tokio::test]
async fn the_error_that_ended_a_process_is_retried_and_one_that_it_survived_is_replayed() {
    let outage = || jig_llm::Error::new(ErrorKind::Transient, "down");
    let (sink, events) = log();
    let mut first = agent(&Scripted::new().fail(outage()).say("up").fail(outage())).events(sink);
    for turn in ["a", "b", "c"] {
        let _ = first.run(turn).await;
    }
    let events = events.lock().unwrap().clone();

    for (journal, last) in [
        (Journal::new(events.clone()), Ok("at last".into())),
        (Journal::sealed(events), Err(outage().into())),
    ] {
        let mut again = agent(&Scripted::new().say("at last")).resume(journal);
        assert_eq!(again.run("a").await, Err(outage().into()));
        assert_eq!(again.run("b").await.unwrap().text, "up");
        assert_eq!(again.run("c").await.map(|answer| answer.text), last);
    }
}

#[tokio::test]
async fn an_interrupted_call_is_made_again_and_an_unread_message_is_kept() {
    let ((sink, events), budget, handle) = (log(), Budget::new(Limits::default()), Handle::new());
    let mut first = agent(&calling("ping", 1)).budget(budget.clone()).steered_by(handle.clone());
    first = first.events(sink).events(move |event: &Event| {
        if matches!(event.kind, EventKind::ToolStarted { .. }) {
            handle.say("Hurry.");
            budget.interrupt();
        }
    });
    assert_eq!(first.run("go").await, Err(Stop::Interrupted.into()));

    let (model, events) = (Scripted::new().say("Done."), events.lock().unwrap().clone());
    let mut again = agent(&model).resume(Journal::new(events));
    again.run("go").await.unwrap();
    assert_eq!(results(&again), ["pong"]);
    assert_eq!(model.requests()[0].messages.last().unwrap().text(), "Hurry.");
}

#[tokio::test]
async fn a_replay_never_reaches_the_model() {
    let model = Scripted::new().say("Hello.");
    let ended = agent(&model).resume(Journal::sealed([])).run("go").await;
    assert!(matches!(ended, Err(Error::Diverged(_))) && model.requests().is_empty());
}
