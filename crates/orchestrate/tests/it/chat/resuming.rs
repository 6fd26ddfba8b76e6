use std::path::Path;

use jig_agent::Trace;
use jig_llm::ErrorKind;
use jig_orchestrate::Transcript;

use super::*;
use crate::project::assert_holds;

fn resumed(project: &Project, model: impl Model + 'static, path: &Path) -> Chat {
    let (transcript, trace) = Transcript::reopen(path).unwrap();
    chat(project, model).resume(transcript).trace(trace)
}

#[tokio::test]
async fn a_kill_at_any_line_loses_no_recorded_edit() {
    let (project, folder) = (Project::new(FILES), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace");
    let first = Arc::new(raising());
    code(&mut chat(&project, first.clone()).trace(Trace::create(&path).unwrap()), "Raise it").await;
    let whole = fs::read_to_string(&path).unwrap();
    // The user goes on working meanwhile.
    write_fees(&project, &AT_FIRST.replace("cap = 5", "cap = 7"));

    for (end, _) in whole.match_indices('\n') {
        let kept = &whole[..=end];
        fs::write(&path, format!("{kept}{{\"at_ms\":1,\"eve")).unwrap();
        let model = Arc::new(Scripted::new().say("Back."));
        let mut chat = resumed(&project, model.clone(), &path);
        assert_eq!(talk(&mut chat, "Hello again").await.answer, "Back.");

        let has_edit = kept.contains("\"event\":\"changed\"");
        assert_eq!(added(&chat), Vec::from_iter(has_edit.then_some("rate = 3")), "{kept}");
        assert_eq!(chat.transcript().can_undo(), has_edit);
        assert!(chat.transcript().assessment().is_none());
        let sent = model.requests().remove(0).messages;
        let count = |of: fn(&jig_llm::Message) -> usize| sent.iter().map(of).sum::<usize>();
        assert_eq!(count(|it| it.tool_calls().count()), count(|it| it.tool_results().count()));
        let was_heard = sent.iter().any(|it| it.text().contains("Raise it"));
        assert_eq!(was_heard, kept.contains("\"event\":\"said\""));
        if kept == whole {
            assert!(sent.starts_with(&first.requests().pop().unwrap().messages));
        }
    }
}

#[tokio::test]
async fn what_was_compacted_is_recalled_in_a_later_process() {
    let (project, folder) = (Project::new(FILES), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace");
    let too_long = jig_llm::Error::new(ErrorKind::ContextOverflow, "too long");
    let model = (0..6).fold(Scripted::new(), |model, _| model.say("Noted. ".repeat(400)));
    let model = Arc::new(model.fail(too_long).say("Shorter."));
    let mut chat = chat(&project, model.clone()).trace(Trace::create(&path).unwrap());
    talk(&mut chat, "The password is quince").await;
    for number in 0..6 {
        talk(&mut chat, &format!("Message {number}")).await;
    }
    drop(chat);
    let compacted = model.requests().pop().unwrap();
    assert!(compacted.messages.iter().all(|it| !it.text().contains("quince")));

    let model = Scripted::new().call("recall", json!({"query": "password"})).say("Quince.");
    let model = Arc::new(model);
    talk(&mut resumed(&project, model.clone(), &path), "Which was it?").await;
    assert_holds(&last_heard(&model), "The password is quince");
    assert!(model.requests()[0].messages.starts_with(&compacted.messages));
    assert_eq!(model.requests()[0].tools, compacted.tools);
}

#[tokio::test]
async fn a_key_that_the_trace_hides_is_never_written_as_its_mark() {
    let (project, folder) = (Project::new(FILES), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace");
    let model = edit(Scripted::new(), "rate = 2", "rate = 3 sk-12345678").say("Done.");
    let trace = Trace::create(&path).unwrap().secrets(["sk-12345678"]);
    code(&mut chat(&project, model).trace(trace), "Add it").await;

    let error = resumed(&project, Scripted::new(), &path).apply().unwrap_err();
    assert_holds(&error.to_string(), "adds a key");
    assert_eq!(fees(&project), AT_FIRST);
}

#[tokio::test]
async fn a_chat_still_loads_when_a_key_comes_to_be_hidden() {
    let (project, folder) = (Project::new(FILES), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace");
    write_fees(&project, &format!("{AT_FIRST}# sk-12345678\n"));
    code(&mut chat(&project, raising()).trace(Trace::create(&path).unwrap()), "Raise it").await;

    let (transcript, trace) = Transcript::reopen(&path).unwrap();
    let model = edit(Scripted::new(), "rate = 3", "rate = 4").say("Done.");
    let mut chat = chat(&project, model).resume(transcript).trace(trace.secrets(["sk-12345678"]));
    code(&mut chat, "Again").await;
    drop(chat);

    let transcript = Transcript::load(&path).unwrap();
    assert_eq!(transcript.turns(), 2);
    assert_holds(&transcript.patch().to_string(), "+rate = 4");
    let error = resumed(&project, Scripted::new(), &path).apply_anyway().unwrap_err();
    assert_holds(&error.to_string(), "adds a key");
}

#[tokio::test]
async fn other_versions_and_other_traces_are_refused() {
    let (project, folder) = (Project::new(FILES), tempfile::tempdir().unwrap());
    let path = folder.path().join("trace");
    let mut chat = chat(&project, Scripted::new().say("Hi")).trace(Trace::create(&path).unwrap());
    talk(&mut chat, "Hello\nthere").await;
    assert_eq!(Transcript::load(&path).unwrap().title(), "Hello");
    assert_holds(&Transcript::reopen(&path).unwrap_err().to_string(), "is writing it");

    let text = fs::read_to_string(&path).unwrap();
    let check = |text: String, why: &str| {
        fs::write(&path, text).unwrap();
        assert_holds(&Transcript::load(&path).unwrap_err().to_string(), why);
    };
    check(text.replace("\"version\":1,\"root\"", "\"version\":9,\"root\""), "has version 9");
    check(text.replace("chat_opened", "resumed"), "not the trace of a chat");
}
