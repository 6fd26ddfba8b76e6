use std::io::{ErrorKind, Write};
use std::sync::{Arc, Mutex};

use jig_agent::{Event, EventSink, Trace};
use jig_llm::Scripted;
use serde_json::{Value, json};

use crate::agent;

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

    let events = Trace::load::<Event>(file.path()).unwrap();
    assert_eq!((events.len(), &events), (7, &*seen.lock().unwrap()));
    end.write_all(b"\n").unwrap();
    assert!(Trace::load::<Event>(file.path()).unwrap_err().to_string().contains("line 9"));
}

#[test]
fn a_trace_from_a_later_version_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), "{\"format\":\"jig-trace\",\"version\":2}\n").unwrap();
    assert!(Trace::load::<Event>(file.path()).unwrap_err().to_string().contains("newer Jig"));
}

#[test]
fn a_trace_has_one_writer_and_reopens_after_its_last_whole_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let trace = Trace::create(file.path()).unwrap();
    trace.emit(&json!({"n": 1}));
    assert!(Trace::is_in_use(file.path()));
    assert_eq!(Trace::create(file.path()).unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(Trace::reopen::<Value>(file.path()).unwrap_err().kind(), ErrorKind::WouldBlock);
    drop(trace);

    // Whole but for its newline, which the next line would run into.
    let mut end = std::fs::OpenOptions::new().append(true).open(file.path()).unwrap();
    end.write_all(br#"{"at_ms":5,"n":2}"#).unwrap();
    let (trace, entries) = Trace::reopen::<Value>(file.path()).unwrap();
    trace.emit(&json!({"n": 3}));
    assert_eq!(entries.len(), 1);
    assert_eq!(Trace::load::<Value>(file.path()).unwrap(), [json!({"n": 1}), json!({"n": 3})]);
}

#[test]
fn secrets_are_hidden_and_nothing_else_is() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let secrets =
        ["sk-12345678", "sk-12345678-long", "pass\"word\\1", "none", "settings", "no-key-9"];
    let texts = ["a sk-12345678-long.", "pass\"word\\1\"", "none", "\no-key-9"];
    let trace = Trace::create(file.path()).unwrap().secrets(secrets);
    trace.emit(&json!({"settings": texts, "sk-12345678": 1}));
    let hidden = Trace::HIDDEN;
    let expected = [&format!("a {hidden}."), &format!("{hidden}\""), "none", "\no-key-9"];
    assert_eq!(
        Trace::load::<Value>(file.path()).unwrap(),
        [json!({"settings": expected, hidden: 1})]
    );
}

#[test]
fn what_is_no_trace_is_refused_and_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), "my notes").unwrap();
    assert_eq!(Trace::reopen::<Value>(file.path()).unwrap_err().to_string(), "not a Jig trace");
    assert_eq!(std::fs::read(file.path()).unwrap(), b"my notes");
    assert_eq!(Trace::load::<Value>(std::env::temp_dir()).unwrap_err().to_string(), "not a file");
}
