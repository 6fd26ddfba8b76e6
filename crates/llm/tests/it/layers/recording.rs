use std::fs;

use jig_llm::layers::{Record, Replay};
use jig_llm::{ErrorKind::*, Message, Model, Request, Scripted};
use tempfile::NamedTempFile;

use super::{error, watch};

fn conversation(turns: &[&str]) -> Request {
    Request::new(turns.iter().copied().map(Message::user))
}

async fn recording() -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let script = Scripted::new().say("one").fail(error(Quota).with_status(402)).say("three");
    let model = Record::create(script, file.path()).unwrap();
    for turns in [&["opening"][..], &["opening", "b"], &["opening", "c"]] {
        let _ = model.complete(&conversation(turns)).await;
    }
    file
}

#[tokio::test]
async fn each_recorded_call_answers_its_own_request_once() {
    let file = recording().await;
    assert_eq!(fs::read_to_string(&file).unwrap().matches("opening").count(), 1);
    let replay = Replay::load(&file).unwrap();
    assert_eq!(watch(&replay, &conversation(&["opening", "c"])).await.1, "three");
    assert_eq!(
        replay.complete(&conversation(&["opening", "b"])).await,
        Err(error(Quota).with_status(402))
    );
    let again = replay.complete(&conversation(&["opening", "c"])).await.unwrap_err();
    assert_eq!(again.to_string(), "the request is not as recorded: it has 2 messages, not 1");
    assert_eq!((replay.name(), replay.remaining()), ("scripted", 1));
}

#[tokio::test]
async fn a_lenient_replay_goes_in_order_and_warns() {
    let replay = Replay::load(recording().await).unwrap().lenient(true);
    let reply = replay.complete(&conversation(&["other"])).await.unwrap();
    assert_eq!(reply.message.text(), "one");
    assert_eq!(reply.warnings, ["the request is not as recorded: message 1 differs"]);
}

#[tokio::test]
async fn version_one_stays_readable() {
    let file = NamedTempFile::new().unwrap();
    let lines = [
        r#"{"format":"jig-recording","version":1,"model":"a/b","tools":true}"#,
        r#"{"shared":0,"messages":[{"role":"user","parts":[{"text":"Hi"}]}],"settings":{},"reply":{"message":{"role":"assistant","parts":[{"text":"Hello"}]},"finish":"stop","usage":{"input":1,"cached":0,"output":1}}}"#,
    ];
    fs::write(&file, format!("\u{feff}{}", lines.join("\r\n"))).unwrap();
    assert_eq!(watch(&Replay::load(&file).unwrap(), &conversation(&["Hi"])).await.1, "Hello");
}

#[tokio::test]
async fn a_damaged_recording_is_refused_unless_only_its_end_is_lost() {
    let file = recording().await;
    let whole = fs::read_to_string(&file).unwrap();
    let open = |text: &str| {
        fs::write(&file, text).unwrap();
        Replay::load(&file).map(|it| it.remaining()).map_err(|it| it.to_string())
    };
    assert_eq!(open(&whole[..whole.len() - 9]), Ok(2));
    let cases = [
        (whole.replace("\"version\":1", "\"version\":2"), "version 2"),
        (r#"{"format":"jig-recording","version":9,"model":{}}"#.to_owned(), "upgrade Jig"),
        (whole.replace("\"tools\":true", "\"tools\":3"), "header is damaged"),
        (whole.replace("\"shared\":1", "\"shared\":7"), "line 3 builds on"),
        (whole.replace("\"reply\"", "reply"), "line 2 is damaged"),
        (String::new(), "not a recording"),
    ];
    for (text, fault) in cases {
        assert!(open(&text).unwrap_err().contains(fault), "{fault}");
    }
}

#[tokio::test]
async fn only_a_recording_is_overwritten() {
    let file = recording().await;
    Record::create(Scripted::new(), file.path()).unwrap();
    fs::write(&file, "my notes").unwrap();
    assert_eq!(Record::create(Scripted::new(), file.path()).unwrap_err().kind(), Config);
    assert_eq!(fs::read_to_string(&file).unwrap(), "my notes");
}
