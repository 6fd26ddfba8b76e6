use std::sync::Mutex;

use jig_agent::{Agent, Budget, Compaction, Event, EventKind, Limits};
use jig_orchestrate::FollowThrough;
use jig_tools::{Registry, tool};

use super::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct File {
    path: String,
}

type Log<T> = Arc<Mutex<Vec<T>>>;

fn agent(model: impl Model + 'static) -> (Agent, Log<EventKind>) {
    let read = tool("read", "Reads.", |it: File| async move { Ok(format!("{}: rate 2", it.path)) });
    let events = Log::default();
    let log = Arc::clone(&events);
    let agent = Agent::new(model, Registry::new().with(read)).hook(FollowThrough::new());
    (agent.events(move |it: &Event| log.lock().unwrap().push(it.kind.clone())), events)
}

fn count(events: &Log<EventKind>, is_counted: impl Fn(&EventKind) -> bool) -> usize {
    events.lock().unwrap().iter().filter(|it| is_counted(it)).count()
}

#[tokio::test]
async fn an_agreed_call_runs_once_and_every_member_reads_the_same_growing_conversation() {
    let members = [("read b", "It is 1."), ("read a", "It is 2."), ("read a", "It is 2.")];
    let members = members.map(|(first, then)| proposing(first).say(then).say("Bye."));
    let (mut agent, events) = agent(council(members.clone()));
    assert_eq!(agent.run("What is the rate?").await.unwrap().text, "It is 2.");
    assert_eq!(agent.run("Thanks.").await.unwrap().text, "Bye.");

    assert_eq!(count(&events, |it| matches!(it, EventKind::ToolStarted { .. })), 1);
    let has_three = |it: &Reply| record(it).proposals.len() == 3;
    assert_eq!(
        count(&events, |it| matches!(it, EventKind::Replied { reply, .. } if has_three(reply))),
        3
    );
    let requests = members[0].requests();
    assert!(members.iter().all(|it| it.requests() == requests));
    assert!(requests.windows(2).all(|it| it[1].messages.starts_with(&it[0].messages)));
    assert_eq!(requests[1].messages[2].tool_results().next().unwrap().text, "a: rate 2");
}

#[tokio::test]
async fn a_council_that_only_promises_is_sent_back() {
    let member =
        || proposing("I'll read the file.").call("read", json!({"path": "a"})).say("It is 2.");
    let (mut agent, _) = agent(council([member(), member()]));
    assert_eq!(agent.run("What is the rate?").await.unwrap().text, "It is 2.");
    assert!(agent.messages()[2].text().starts_with("You wrote \"I'll read the file.\" but called"));
}

#[tokio::test]
async fn a_model_is_sent_back_twice_in_each_turn_and_no_more() {
    let promise = "Let me check.";
    let turn =
        |it: Scripted| it.say(promise).call("read", json!({"path": "a"})).say(promise).say(promise);
    // The failure ends a turn without the hook's knowing.
    let model = proposing(promise).fail(Error::new(ErrorKind::Quota, "no credit"));
    let model = turn(turn(model));
    let (mut agent, _) = agent(model.clone());
    agent.run("Go.").await.unwrap_err();
    for left in [4, 0] {
        assert_eq!(agent.run("Go.").await.unwrap().text, promise);
        assert_eq!(model.remaining(), left);
    }
}

/// Acknowledges what it is told, and answers a question from what `recall` finds.
struct Forgetful {
    most_bytes: usize,
}

#[async_trait]
impl Model for Forgetful {
    fn name(&self) -> &str {
        "forgetful"
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        let (script, last) = (Scripted::new(), request.messages.last().unwrap());
        let script = match last.tool_results().next() {
            _ if serde_json::to_vec(request).unwrap().len() > self.most_bytes => {
                failing(ErrorKind::ContextOverflow, "too long")
            }
            Some(found) => script.say(&found.text),
            None if last.text().ends_with('?') => {
                script.call("recall", json!({"query": last.text()}))
            }
            None => script.say("Noted."),
        };
        script.stream(request, on_delta).await
    }
}

async fn talk(model: impl Model + 'static, compaction: Compaction) -> (Agent, Log<EventKind>) {
    let rank = |query: &str, passages: &[&str]| {
        jig_context::rank_texts(query, passages).iter().map(|it| it.index).collect()
    };
    let (agent, events) = agent(model);
    let mut agent =
        agent.compaction(compaction.recall(rank)).budget(Budget::new(Limits::default().steps(100)));
    for turn in 0..60 {
        let fact = if turn == 3 { r"The damping formula is \frac{\beta}{2}." } else { "" };
        let said = format!("Note {turn}. {fact} {}", "Nothing else is new. ".repeat(20));
        agent.run(said).await.unwrap();
    }
    (agent, events)
}

fn is_compaction(event: &EventKind) -> bool {
    matches!(event, EventKind::Compacted { .. })
}

#[tokio::test]
async fn an_early_turn_is_recalled_and_a_council_is_compacted_no_sooner_than_one_model() {
    let (member, window) =
        (|| Forgetful { most_bytes: usize::MAX }, Compaction::new().window(3_000));
    let (_, alone) = talk(member(), window.clone()).await;
    let (mut agent, events) = talk(council([member(), member(), member()]), window).await;
    assert!(count(&alone, is_compaction) > 1);
    assert_eq!(count(&events, is_compaction), count(&alone, is_compaction));

    assert!(agent.messages().iter().all(|it| !it.text().contains("damping")));
    let answer = agent.run("What was the damping formula?").await.unwrap().text;
    assert!(answer.contains(r"\frac{\beta}{2}"), "{answer}");
}

#[tokio::test]
async fn a_member_whose_context_overflows_gets_its_seat_back() {
    let members = [usize::MAX, 12_000].map(|most_bytes| Forgetful { most_bytes });
    let (_, events) = talk(council(members), Compaction::new()).await;
    let is_alone = |it: &Reply| record(it).basis == Basis::Unopposed;
    assert_eq!(
        count(&events, |it| matches!(it, EventKind::Replied { reply, .. } if is_alone(reply))),
        1
    );
}
