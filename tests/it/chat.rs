//! `jig chat` with piped input.

use std::fs;
use std::io::{Seek, Write};
use std::process::Output;

use serde_json::{Value, json};

use crate::fixture::{CHECK, Fixture, Server, edit, parsed, reply};

pub(crate) fn say(text: &str) -> (u16, Value) {
    reply(json!({"content": text}))
}

fn piped(fixture: &Fixture, flags: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    fixture.jig(&["chat"]).args(flags).stdin(file).output().unwrap()
}

fn flags(server: &Server) -> Vec<&str> {
    vec!["--json", "--model", "custom/m", "--base-url", &server.url, "--check", CHECK]
}

#[test]
fn an_unapplied_patch_is_resumed_with_its_model_and_its_cost() {
    let (fixture, server) =
        (Fixture::new(), Server::start([say("2"), edit("rate=3"), say("Done")]));
    let input = "What is\\\nthe rate?\n\n/model custom/n\n/code Raise it\n";
    let (status, left, stderr) = parsed(piped(&fixture, &flags(&server), input));
    assert_eq!((status, &left["inputs"][2]["status"]), (0, &json!("verified")), "{stderr}");
    assert_eq!(left["inputs"][0]["input"], "What is\nthe rate?");
    assert_eq!(left["inputs"][2]["usage"]["cost"], 0.5);
    assert!(stderr.contains("custom/n is not known, so --max-cost may not"), "{stderr}");
    let id = left["id"].as_str().unwrap();
    assert!(stderr.contains(&format!("jig chat --resume {id}, and then /apply")), "{stderr}");
    assert_eq!((fixture.fees(), fixture.scratch_trees()), ("rate=2\n".into(), vec![]));

    let (_, listed, _) = parsed(piped(&fixture, &["--list", "--json"], ""));
    assert_eq!(listed["chats"][0]["unapplied"], json!(["fees.ini"]));

    let input = "/apply\nOne\nTwo\n";
    let (status, back, stderr) = parsed(piped(&fixture, &["--json", "--resume"], input));
    assert_eq!((&back["id"], fixture.fees()), (&left["id"], "rate=3\n".into()), "{stderr}");
    assert_eq!((status, &back["inputs"][2]["reason"]), (1, &json!("the spending cap was reached")));
    assert_eq!(back["usage"]["cost"], 1.0);
    let models: Vec<_> = server.bodies().iter().map(|body| body["model"].clone()).collect();
    assert_eq!(models, ["m", "n", "n", "n"]);
}

#[test]
fn a_patch_that_the_checks_reject_is_applied_only_on_insistence() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=4")]));
    let input = "/code Raise it\n/apply\n/apply anyway\n";
    let (status, result, _) = parsed(piped(&fixture, &flags(&server), input));
    let refusal = result["inputs"][1]["error"]["message"].as_str().unwrap();
    assert!(refusal.starts_with("the checks reject"), "{refusal}");
    assert_eq!((status, fixture.fees()), (1, "rate=4\n".into()));
}

#[test]
fn half_a_turn_is_not_applied_by_the_next_line_of_a_script() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3"), (400, json!("no"))]));
    let (status, result, _) = parsed(piped(&fixture, &flags(&server), "/code Raise it\n/apply\n"));
    let refusal = result["inputs"][1]["error"]["message"].as_str().unwrap();
    assert!(refusal.contains("have not been checked"), "{refusal}");
    assert_eq!((status, fixture.fees()), (1, "rate=2\n".into()));

    let (status, ..) = parsed(piped(&fixture, &["--json", "--resume"], "/check\n/apply\n"));
    assert_eq!((status, fixture.fees()), (0, "rate=3\n".into()));
}

#[test]
fn the_latest_chat_is_the_last_used_and_jig_trace_points_to_it() {
    let (fixture, server) = (Fixture::new(), Server::start([]));
    let id = |flags: &[&str], input| parsed(piped(&fixture, flags, input)).1["id"].clone();
    let [first, second] = ["One", "Two"].map(|input| id(&flags(&server), input));
    let name = first.as_str().unwrap();
    assert_ne!(id(&["--json", "--resume", name], "Three"), second);
    assert_eq!(id(&["--json", "--resume"], ""), first);

    let trace =
        |words: &[&str]| parsed(fixture.jig(&["trace", "--json"]).args(words).output().unwrap());
    assert!(trace(&[]).2.contains("jig chat --list"));
    assert!(trace(&[name]).2.contains(&format!("jig chat --resume {name}")));
}

#[test]
fn standard_output_has_the_replies_alone_and_inert() {
    let (fixture, server) = (Fixture::new(), Server::start([say("a\x1b[2Jb\r\nc\n\n")]));
    let output = piped(&fixture, &flags(&server)[1..], "Hi\nAgain");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "a\\u{1b}[2Jb\nc\nDone.\n");
    assert!(!fixture.home.path().join("jig/chat-history").exists());
}

#[test]
fn a_council_is_convened_and_comes_back_with_the_chat() {
    let (fixture, server) = (Fixture::new(), Server::start(vec![say("Hello."); 6]));
    let input = "/council\n/council custom/a custom/b\nHi\n";
    let flags = [flags(&server), vec!["--max-cost", "9"]].concat();
    let (_, result, stderr) = parsed(piped(&fixture, &flags, input));
    assert!(stderr.contains("no council is set up"), "{stderr}");
    assert_eq!(result["inputs"][2]["answer"], "Hello.", "{stderr}");
    for member in ["a", "b"] {
        assert!(server.bodies().iter().any(|body| body["model"] == member));
    }
    let output = piped(&fixture, &["--resume"], "Again");
    assert_eq!(output.stdout, b"Hello.\n");
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("custom/b: Hello."), "{stderr}");
    assert!(stderr.contains("Using a council of custom/a, custom/b."), "{stderr}");
    let (.., stderr) = parsed(piped(&fixture, &["--json", "--resume", "--model", "custom/m"], ""));
    assert!(stderr.contains("Using custom/m."), "{stderr}");
}

#[test]
fn what_cannot_be_done_is_said() {
    let (fixture, server) = (Fixture::new(), Server::start([]));
    let check = |flags: &[&str], input: &[u8], expected: i32, why: &str| {
        let (status, _, stderr) = parsed(piped(&fixture, flags, input));
        assert!(status == expected && stderr.contains(why), "{status}: {stderr}");
    };
    check(&["--json"], b"Hi", 2, "no provider's key is set");
    check(&["--json", "--resume"], b"", 2, "there is no earlier chat");
    check(&["--json", "--resume", "../x"], b"", 2, "there is no chat `../x`");
    check(&flags(&server), b"/model nobody/x", 1, "nobody");
    check(&flags(&server), b"\xff\nHi", 1, "not UTF-8");
    check(&flags(&server), &[b'a'; 200_000], 1, "longer than 100000 bytes");
    assert_eq!(server.bodies().len(), 0);
    assert_eq!(fs::read_dir(fixture.home.path().join("jig/chats")).unwrap().count(), 0);
}
