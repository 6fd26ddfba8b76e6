//! A trace of each released version must keep loading. The samples are never regenerated.

use std::collections::BTreeSet;

use jig_agent::{Author, Conversation, Error, Event, EventKind, Stop, Trace};
use jig_llm::Message;
use jig_tools::ErrorKind;
use serde_json::{Value, json};

/// A desk clerk with a hook and a porter, which an outage ended and a second process resumed.
const TRACE_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/trace-1.jsonl");

/// Whether `now` has all that `stored` has. Later versions may add fields.
fn holds(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, value)| holds(&now[name], value))
        }
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(a, b)| holds(a, b))
        }
        _ => now == stored,
    }
}

#[test]
fn no_field_of_any_kind_of_event_is_lost() {
    let lines = Trace::load_entries::<Value>(TRACE_1).unwrap();
    let entries = Trace::load_entries::<Event>(TRACE_1).unwrap();
    assert_eq!((entries.len(), entries.last().unwrap().at_ms), (43, 2));
    for (entry, line) in entries.iter().zip(&lines) {
        assert!(holds(&json!(entry), &json!(line)), "{line:?} became {entry:?}");
    }
    let kinds: BTreeSet<_> = lines.iter().filter_map(|it| it.event["event"].as_str()).collect();
    assert_eq!(
        Vec::from_iter(kinds).join(" "),
        "answered asked compacted halted prompted recovered replied tool_finished tool_started"
    );
}

#[test]
fn its_events_mean_what_they_meant() {
    let events = Trace::load::<Event>(TRACE_1).unwrap();
    let (mut authors, mut outcomes, mut halts) = (Vec::new(), Vec::new(), Vec::new());
    let mut conversation = Conversation::default();
    for event in events.iter().filter(|event| event.agent == "desk") {
        conversation.add(&event.kind);
        match &event.kind {
            EventKind::Prompted { by, .. } => authors.push(*by),
            EventKind::ToolFinished(outcome) => outcomes.push(outcome),
            EventKind::Halted { error, spent, .. } => {
                halts.push((error, spent.total(), spent.cost))
            }
            _ => {}
        }
    }

    use Author::{Budget, Caller, Hook, User};
    assert_eq!(authors, [Caller, Caller, Hook, Caller, User, Budget, Caller, Caller]);
    let [book, cancel, porter, _, done] = outcomes[..] else { panic!("{outcomes:?}") };
    assert_eq!((&*book.advice[0], &book.change), ("Confirm it.", &Some(json!({"booked": 12}))));
    assert_eq!(cancel.failure, Some(ErrorKind::Malformed));
    assert_eq!(cancel.cause.as_deref(), Some("unknown_tool"));
    assert_eq!((&*porter.result.text, porter.is_final, done.is_final), ("Carried.", false, true));
    assert!(matches!(halts[0].0, Error::Model(it) if it.kind() == jig_llm::ErrorKind::Transient));
    assert_eq!(halts[1], (&Error::Stopped(Stop::Steps), 2_693, Some(0.25)));

    let texts: Vec<_> = conversation.messages().iter().map(Message::text).collect();
    assert_eq!(texts[0], "Book rooms.");
    assert!(texts[1].starts_with("A room for Zoë\n\nYour earlier steps were removed"));
    assert_eq!(texts[texts.len() - 4..], ["Welcome.", "Bye", "Goodbye.", "Wait"]);
}
