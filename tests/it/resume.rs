//! Runs that are really killed, and what `jig trace` does with the runs that are left.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fixture::{CHECK, Fixture, PATIENCE, Server, call, edit, parsed};

const KEY: &str = "sk-only-for-this-test";

fn script() -> Vec<(u16, Value)> {
    vec![
        call("run_command", json!({"command": "echo raised >> log.txt"})),
        edit("rate=4"),
        call("finish", json!({"summary": "Too soon."})),
        call("edit_file", json!({"path": "fees.ini", "old_string": "4", "new_string": "3"})),
        call("finish", json!({"summary": "Done."})),
    ]
}

fn trace_of(fixture: &Fixture) -> PathBuf {
    fixture.home.path().join("trace.jsonl")
}

/// Whole lines of the trace that hold `part`.
fn lines(trace: &Path, part: &str) -> usize {
    let text = String::from_utf8_lossy(&fs::read(trace).unwrap_or_default()).into_owned();
    text.split_inclusive('\n').filter(|line| line.ends_with('\n') && line.contains(part)).count()
}

fn start(fixture: &Fixture, server: &Server) -> Command {
    fixture.run(
        server,
        &["--check", CHECK, "--max-cost", "9", "--trace", trace_of(fixture).to_str().unwrap()],
    )
}

/// A resume, and a server that holds the replies that the trace lacks.
fn resume(fixture: &Fixture) -> (Command, Server, usize) {
    let due = script().split_off(lines(&trace_of(fixture), r#""event":"replied""#));
    let (count, server) = (due.len(), Server::start(due));
    let mut command = fixture.jig(&["run", "--json", "--base-url", &server.url, "--resume"]);
    command.arg(trace_of(fixture));
    (command, server, count)
}

fn spawn_until(mut command: Command, is_time: impl Fn() -> bool) -> Child {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    while !is_time() && child.try_wait().unwrap().is_none() {
        assert!(started.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_micros(200));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[track_caller]
fn json(fixture: &Fixture, arguments: &[&str]) -> (i32, Value) {
    let (exit, document, _) = parsed(fixture.jig(arguments).arg("--json").output().unwrap());
    (exit, document)
}

#[track_caller]
fn assert_refused((exit, document): (i32, Value), expected: i32, why: &str) {
    let message = document["error"]["message"].as_str().unwrap_or_default();
    assert!(exit == expected && message.contains(why), "{exit} {document}");
}

#[test]
fn two_kills_and_a_resume_give_the_same_patch_for_the_same_price() {
    let whole = Fixture::new();
    let (_, expected, _) = parsed(start(&whole, &Server::start(script())).output().unwrap());
    assert_eq!(expected["status"], "verified");

    for kept in (2..lines(&trace_of(&whole), "")).step_by(4) {
        let fixture = Fixture::new();
        let written = || lines(&trace_of(&fixture), "");
        kill(spawn_until(start(&fixture, &Server::start(script())), || written() >= kept));
        let then = written() + 4;
        kill(spawn_until(resume(&fixture).0, || written() >= then));

        let (mut command, server, due) = resume(&fixture);
        let (exit, document, stderr) = parsed(command.output().unwrap());
        assert_eq!((exit, server.bodies().len()), (0, due), "from line {kept}: {stderr}");
        for field in ["status", "patch", "summary", "usage"] {
            assert_eq!(document[field], expected[field], "{field} from line {kept}");
        }
        assert_eq!(fixture.fees(), "rate=2\n");
    }
}

#[test]
fn a_run_is_not_resumed_while_it_runs_or_once_the_project_has_changed() {
    let fixture = Fixture::new();
    // It takes the request and never answers.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let mut command =
        fixture.jig(&["run", "--no-check", "--model", "custom/m", "--base-url", &url]);
    // A trace in the project is no change to it.
    command.args(["--trace", "trace.jsonl", "Raise the rate to 3"]);
    let trace = fixture.project.path().join("trace.jsonl");
    let child = spawn_until(command, || lines(&trace, r#""event":"asked""#) > 0);
    let (listed, second) = (json(&fixture, &["trace"]), json(&fixture, &["run", "--resume"]));
    kill(child);
    assert_eq!(listed.1["runs"][0]["status"], "running");
    assert_refused(second, 2, "another run is writing it");
    assert_eq!(json(&fixture, &["trace"]).1["runs"][0]["status"], "unfinished");
    assert_refused(json(&fixture, &["trace", "apply"]), 2, "has not finished");

    let server = Server::start([edit("rate=3")]);
    let again = ["run", "--base-url", &server.url, "--resume"];
    fs::write(fixture.project.path().join("fees.ini"), "rate=7\n").unwrap();
    assert_refused(json(&fixture, &again), 2, "files have changed");
    fs::write(fixture.project.path().join("fees.ini"), "rate=2\n").unwrap();
    assert_eq!(json(&fixture, &again).1["status"], "unverified");
}

#[test]
fn a_stopped_run_needs_force_to_apply_and_only_a_higher_limit_to_go_on() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    fixture.run(&server, &["--check", CHECK, "--max-steps", "1"]).output().unwrap();
    assert_refused(json(&fixture, &["trace", "apply"]), 1, "--force");
    assert_eq!(json(&fixture, &["run", "--resume"]).1["status"], "stopped");
    assert_eq!(json(&fixture, &["run", "--resume", "--max-steps", "9"]).1["status"], "verified");
    assert_eq!(server.bodies().len(), 2);
}

#[test]
fn a_finished_run_is_listed_shown_replayed_continued_and_applied() {
    let fixture = Fixture::new();
    assert_eq!(json(&fixture, &["trace"]), (0, json!({"runs": []})));
    assert_refused(json(&fixture, &["run", "--resume"]), 2, "no earlier run");
    assert_refused(json(&fixture, &["trace", "nonesuch"]), 2, "neither a run nor a trace");

    let echo = call("finish", json!({"summary": format!("\u{1b}[2J{KEY}")}));
    let log = call("create_file", json!({"path": "log.txt", "content": "raised\n"}));
    let server = Server::start([edit("rate=3"), echo, log]);
    let mut first = fixture.run(&server, &["--check", CHECK]);
    let (_, first, _) = parsed(first.env("JIG_API_KEY", KEY).output().unwrap());
    assert!(!fs::read_to_string(first["trace"].as_str().unwrap()).unwrap().contains(KEY));

    let run = json(&fixture, &["trace"]).1["runs"][0].clone();
    assert_eq!((&run["status"], &run["steps"]), (&json!("verified"), &json!(2)));
    let id = run["id"].as_str().unwrap();
    let shown = String::from_utf8(fixture.jig(&["trace", id]).output().unwrap().stdout).unwrap();
    for part in ["Raise the rate to 3", "edit_file fees.ini", "verified: ", "+rate=3", "\\u{1b}[2J"]
    {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    let (exit, replayed) = json(&fixture, &["trace", "replay", id]);
    assert_eq!((exit, &replayed["patch"], server.bodies().len()), (0, &first["patch"], 2));

    let (exit, second) = json(&fixture, &["run", "--resume", "--feedback", "Log it too"]);
    assert_eq!((exit, &second["status"]), (0, &json!("verified")), "{second}");
    assert!(server.bodies()[2].to_string().contains("Log it too"));
    assert_eq!(json(&fixture, &["trace", "apply"]).0, 0);
    assert!(fixture.fees() == "rate=3\n" && fixture.project.path().join("log.txt").exists());
    assert_refused(json(&fixture, &["trace", "apply", id]), 1, "changed meanwhile");
}
