//! Long conversations, against a model with a small context.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jig_agent::{Agent, Budget, Compaction, Error, Event, EventKind, Limits};
use jig_llm::{ErrorKind, Message, Model, OnDelta, Reply, Request, Role, Scripted};
use jig_tools::{Registry, tool};
use serde_json::json;

const WINDOW: u32 = 4_000;

/// Refuses what does not fit in [`WINDOW`], as a provider does.
struct Narrow {
    script: Scripted,
    refusals: Arc<Mutex<usize>>,
}

#[async_trait]
impl Model for Narrow {
    fn name(&self) -> &str {
        "narrow"
    }

    async fn stream(&self, request: &Request, on: OnDelta<'_>) -> Result<Reply, jig_llm::Error> {
        if serde_json::to_vec(request).unwrap().len() / 4 > WINDOW as usize {
            *self.refusals.lock().unwrap() += 1;
            return Err(jig_llm::Error::new(ErrorKind::ContextOverflow, "too long"));
        }
        self.script.stream(request, on).await
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Page {
    number: usize,
    lines: usize,
}

struct Ran {
    requests: Vec<Request>,
    refusals: usize,
    compactions: Vec<Vec<Message>>,
}

impl Ran {
    fn last(&self) -> String {
        serde_json::to_string(&self.requests.last().unwrap().messages).unwrap()
    }
}

fn reading(script: Scripted, pages: std::ops::Range<usize>) -> Scripted {
    pages.fold(script, |script, number| script.call("read", json!({"number": number, "lines": 20})))
}

/// Says each of `turns`, and checks what must hold of every request.
async fn talk(script: Scripted, compaction: Compaction, turns: &[&str]) -> Result<Ran, Error> {
    let read = tool("read", "", |page: Page| async move {
        Ok((0..page.lines)
            .map(|line| format!("página{}x, line {line}\n", page.number))
            .collect::<String>())
    });
    let (refusals, compactions) = (Arc::default(), Arc::new(Mutex::new(Vec::new())));
    let seen = Arc::clone(&compactions);
    let model = Narrow { script: script.clone(), refusals: Arc::clone(&refusals) };
    let mut agent = Agent::new(model, Registry::new().with(read))
        .instructions("Be brief.")
        .budget(Budget::new(Limits::default().steps(500)))
        .compaction(compaction)
        .events(move |event: &Event| {
            if let EventKind::Compacted { messages, .. } = &event.kind {
                seen.lock().unwrap().push(messages.clone());
            }
        });
    for turn in turns {
        agent.run(*turn).await?;
    }

    let (requests, compactions) = (script.requests(), compactions.lock().unwrap().clone());
    for request in &requests {
        assert_eq!(request.messages[0].text(), "Be brief.");
        assert_eq!(request.messages[1].role, Role::User);
        for pair in request.messages.windows(2) {
            let calls = pair[0].tool_calls().map(|call| &call.id);
            assert!(calls.eq(pair[1].tool_results().map(|result| &result.call_id)));
        }
    }
    for pair in requests.windows(2) {
        let has_grown = pair[1].messages.starts_with(&pair[0].messages);
        assert!(has_grown || compactions.contains(&pair[1].messages));
    }
    let refusals = *refusals.lock().unwrap();
    Ok(Ran { requests, refusals, compactions })
}

fn containing(query: &str, passages: &[&str]) -> Vec<usize> {
    (0..passages.len()).filter(|&at| passages[at].contains(query)).collect()
}

fn known_window() -> Compaction {
    Compaction::new().window(WINDOW)
}

#[tokio::test]
async fn a_conversation_that_fits_is_left_alone() {
    let ran =
        talk(reading(Scripted::new(), 0..10).say("ok"), known_window(), &["go"]).await.unwrap();
    assert!(ran.compactions.is_empty());
}

#[tokio::test]
async fn a_known_window_is_never_exceeded_and_compaction_is_rare() {
    let script = reading(Scripted::new(), 0..200).say("ok");
    let ran = talk(script, known_window(), &["Read them all."]).await.unwrap();
    assert_eq!(ran.refusals, 0);
    assert!((10..=20).contains(&ran.compactions.len()), "{}", ran.compactions.len());
    assert_eq!(ran.last().matches("Read them all.").count(), 1);
    assert_eq!(ran.last().matches("were removed").count(), 1);
    assert!(ran.last().contains("página199x") && !ran.last().contains("página0x"));
}

#[tokio::test]
async fn an_unknown_window_is_learnt_from_the_provider() {
    let script = reading(Scripted::new(), 0..200).say("ok");
    let ran = talk(script, Compaction::new(), &["go"]).await.unwrap();
    assert!((1..ran.compactions.len() / 2).contains(&ran.refusals), "{}", ran.refusals);
}

#[tokio::test]
async fn the_goal_the_notes_the_last_message_and_the_last_failure_survive() {
    let script = Scripted::new().say("ok").say("ok").call("missing", json!({"a": 1}));
    let compaction = known_window().goal("The short goal.").notes(|| vec!["The diff.".into()]);
    let turns = ["The long goal.", "An aside.", "The check fails."];
    let last = talk(reading(script, 0..100).say("ok"), compaction, &turns).await.unwrap().last();
    for kept in ["The short goal.", "The diff.", "The check fails.", "there is no tool `missing`"] {
        assert_eq!(last.matches(kept).count(), 1, "{kept} in {last}");
    }
    assert!(!last.contains("The long goal.") && !last.contains("An aside."));
}

#[tokio::test]
async fn a_failure_that_was_put_right_is_forgotten() {
    let script = reading(Scripted::new().call("read", json!({})), 0..50).say("ok");
    assert!(!talk(script, known_window(), &["go"]).await.unwrap().last().contains("failed"));
}

#[tokio::test]
async fn a_failure_outlasts_success_on_another_subject_and_other_tools_failures() {
    let script = Scripted::new().call("read", json!({"number": 999})).call("missing", json!({}));
    let last =
        talk(reading(script, 0..50).say("ok"), known_window(), &["go"]).await.unwrap().last();
    assert!(last.contains("missing field `lines`") && last.contains("no tool `missing`"), "{last}");
}

#[tokio::test]
async fn a_call_larger_than_the_window_is_told_of_and_can_be_recalled() {
    let padding = format!("{}needle", "hay\n".repeat(5_001));
    let script = Scripted::new().call("read", json!({"number": 7, "lines": 1, "padding": padding}));
    let script = script.call("recall", json!({"query": "needle"})).say("ok");
    let last = talk(script, Compaction::new().recall(containing), &["go"]).await.unwrap().last();
    for kept in ["You last called read", "página7x", "hay\\nneedle"] {
        assert!(last.contains(kept), "{kept} in {last}");
    }
}

#[tokio::test]
async fn a_result_or_a_note_larger_than_the_window_keeps_its_ends() {
    let script = Scripted::new().call("read", json!({"number": 1, "lines": 5_000})).say("ok");
    let note = format!("first\n{}last", "ñ\n".repeat(50_000));
    let ran =
        talk(script, known_window().notes(move || vec![note.clone()]), &["go"]).await.unwrap();
    for kept in ["line 0", "line 4999", "first", "last"] {
        assert!(ran.last().contains(kept), "{kept}");
    }
    assert_eq!((ran.last().matches("bytes left out").count(), ran.refusals), (2, 0));
}

#[tokio::test]
async fn a_goal_that_cannot_fit_is_an_error() {
    let error =
        talk(Scripted::new().say("ok"), known_window(), &[&"go ".repeat(9_000)]).await.err();
    assert!(matches!(error, Some(Error::Model(it)) if it.kind() == ErrorKind::ContextOverflow));
}

#[tokio::test]
async fn dropped_turns_can_be_recalled() {
    let recalls = [json!({"query": "página3x"}), json!({"query": "absent"}), json!({})];
    let script = reading(Scripted::new(), 0..60).calls(recalls.map(|it| ("recall", it))).say("ok");
    let ran = talk(script, known_window().recall(containing), &["go"]).await.unwrap();

    let offered = |request: &Request| request.tools.iter().filter(|it| it.name == "recall").count();
    assert_eq!((offered(&ran.requests[0]), offered(ran.requests.last().unwrap())), (0, 1));
    let answers = ran.requests.last().unwrap().messages.last().unwrap();
    let answers: Vec<&str> = answers.tool_results().map(|result| result.text.as_str()).collect();
    assert!(answers[0].contains("[read {\"number\":3,\"lines\":20}]\npágina3x, line 0"));
    assert!(answers[1].starts_with("Nothing") && answers[2].contains("`query`"));
}
