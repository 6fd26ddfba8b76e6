use std::fs;

use jig_context::{O200k, Tokenizer};
use jig_llm::Role;
use jig_orchestrate::{Deep, Direct, ExtraRound, Judge, Planned, Prompts, Team};

use super::*;
use crate::project::{UNITTEST, lacks_python};

const PLAIN: &str = "== fees.py\ndef rate():\n    return 2";

/// All that the strategies said to `model`, each message once.
fn transcript(model: &Scripted) -> String {
    let (mut text, mut earlier) = (String::new(), Vec::<Request>::new());
    for request in model.requests() {
        let extended = earlier.iter().rfind(|it| request.messages.starts_with(&it.messages));
        let known = extended.map_or(0, |it| it.messages.len());
        assert!(
            known > 0 || request.messages.len() == 2,
            "a request does not extend an earlier one"
        );
        for message in &request.messages[known..] {
            match message.role {
                Role::System => text += &format!("======== system\n{}\n", message.text()),
                Role::User => text += &format!("-------- user\n{}\n", message.text()),
                Role::Assistant | Role::Tool => {}
            }
        }
        earlier.push(request);
    }
    assert_eq!(model.remaining(), 0, "{text}");
    text
}

#[tokio::test]
async fn direct_with_an_extra_round() {
    let model =
        script().say("Done.").edit("2", "4").finish().finish().finish().edit("4", "3").finish();
    run_in(PLAIN, GOAL, &[GREP], ExtraRound::new(Direct::new(model.clone()), model.clone())).await;
    insta::assert_snapshot!(transcript(&model));
}

#[tokio::test]
async fn planned_with_a_judge() {
    let model = script().say("Easy.").end("1. fees.py: return 3").edit("2", "3").finish();
    let model = model.say("Hmm.").end("REVISE: use 4").edit("3", "4").finish().finish().finish();
    let model = model.end("NO OBJECTION");
    let judge = Named("other/judge", model.clone());
    let strategy = Judge::new(Planned::new(model.clone()), model.clone(), judge).unwrap();
    run_in(PLAIN, GOAL, &[GREP], strategy).await;
    insta::assert_snapshot!(transcript(&model));
}

#[tokio::test]
async fn planned_from_a_clean_tree() {
    let model = script().end("1. fees.py: return 3").edit("2", "33").finish().end("REVISE: not 33");
    let model = model.edit("2", "3").finish().end("APPROVE");
    run_in(PLAIN, GOAL, &[], Planned::new(model.clone()).keep_partial(false)).await;
    insta::assert_snapshot!(transcript(&model));
}

#[tokio::test]
async fn deep_with_self_verification() {
    if lacks_python() {
        return;
    }
    let check = |content: &str| json!({"path": "check.py", "content": content, "command": "python3 check.py"});
    let model =
        script().end("fees.py:2: the rate").end("1. fees.py: return 3\nAlready handled: tax");
    let model = model.end("1. fees.py: return 3").say("I will.").edit("2", "4").finish().finish();
    let model = model.call("submit", check("import fees\n"));
    let model = model.call("submit", check("import fees\nassert fees.rate() == 3\n")).finish();
    run_in(PLAIN, GOAL, &[], Deep::new(model.clone()).planners(1)).await;
    // A traceback's form depends on the version of Python.
    let text = transcript(&model);
    let (head, tail) = text.rsplit_once("== 3\n\n").unwrap();
    insta::assert_snapshot!(format!(
        "{head}== 3\n\n[failure]\n\n{}",
        &tail[tail.find("If the code").unwrap()..]
    ));
}

#[tokio::test]
async fn the_first_request_for_a_one_line_fix_is_small() {
    if lacks_python() {
        return;
    }
    let model = fixing().finish();
    run_in(FEES, GOAL, &[UNITTEST], Direct::new(model.clone())).await;
    let request = model.requests().remove(0);
    let tools =
        request.tools.iter().map(|it| format!("{} {} {}", it.name, it.description, it.parameters));
    let texts = request.messages.iter().map(|it| it.text()).chain(tools);
    let tokens: usize = texts.map(|it| O200k.count(&it)).sum();
    assert!(tokens < 1_100, "{tokens}");
}

fn from_folder(file: &str, text: impl AsRef<[u8]>) -> Result<Prompts, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".DS_Store"), [0xff]).unwrap();
    fs::write(folder.path().join("task.md~"), "{{old}}").unwrap();
    fs::write(folder.path().join(file), text).unwrap();
    Prompts::load(folder.path()).map_err(|error| error.to_string())
}

#[tokio::test]
async fn a_file_overrides_its_prompt_alone_and_the_goal_stays_text() {
    let (model, prompts) =
        (fixing().finish(), from_folder("task.md", "Tu: {{ task }}\r\n").unwrap());
    run_in(PLAIN, "Add {{code}}", &[], Direct::new(Team::new(model.clone()).prompts(prompts)))
        .await;
    assert_eq!(told(&model, 0), "Tu: Add {{code}}");
    assert_holds(&model.requests()[0].messages[0].text(), "careful programmer");
}

#[test]
fn a_prompt_means_the_same_however_it_was_saved() {
    let text = "# Café\n{{code}}\n\n{{task}}\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let retyped = ["\r\n\r\n", "\r\r", "\n \t\n"].map(|it| text.replace("\n\n", it).into_bytes());
    for bytes in retyped.into_iter().chain([utf16]) {
        assert_eq!(from_folder("task.md", bytes), from_folder("task.md", text));
    }
}

#[test]
fn a_mistake_in_the_folder_is_named() {
    for (file, text, expected) in [
        ("planer.md", "x", "no prompt named \"planer.md\"; did you mean planner.md?"),
        (
            "plan.md",
            "{{plans}}",
            "plan.md: the prompt has no placeholder {{plans}}; it has {{plan}}",
        ),
        ("judge.md", "{{task}}", "it has none"),
        ("judge.md", "\n", "judge.md: the prompt is empty"),
    ] {
        assert_holds(&from_folder(file, text).unwrap_err(), expected);
    }
    let missing = Prompts::load("no/such/folder").unwrap_err();
    assert_holds(&missing.to_string(), "no/such/folder: cannot read prompts");
}

#[test]
fn every_built_in_prompt_loads_back_and_is_documented() {
    let manual = fs::read_to_string("../../docs/prompts.md").unwrap();
    for (file, text) in Prompts::default().iter() {
        assert!(from_folder(file, text).unwrap().iter().eq(Prompts::default().iter()));
        assert_holds(&manual, &format!("`{file}`"));
    }
}

#[tokio::test]
async fn a_new_test_is_asked_for_only_where_every_check_passes() {
    for (goal, check, is_asked) in
        [(GOAL, "true", true), (GOAL, GREP, false), ("Why?", "true", false)]
    {
        let model = script().outage();
        run_in(PLAIN, goal, &[check], Direct::new(model.clone())).await;
        assert_eq!(told(&model, 0).contains("No test fails yet"), is_asked, "{goal} {check}");
    }
}

#[tokio::test]
async fn the_checker_is_shown_how_tests_are_written() {
    let (model, files) = (fixing().finish().outage(), format!("{FEES}== README.md\nHello"));
    let strategy = jig_orchestrate::SelfVerify::new(Direct::new(model.clone()), model.clone());
    run_in(&files, GOAL, &[], strategy).await;
    assert_holds(&told(&model, 2), "# The start of test_fees.py\nimport unittest");
    assert!(!told(&model, 2).contains("README"));
}
