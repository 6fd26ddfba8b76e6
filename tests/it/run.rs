use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use jig_agent::Trace;
use jig_orchestrate::{Event, Status};
use serde_json::json;

use crate::fixture::{CHECK, Fixture, Server, call, contents, edit, parsed};

fn git(fixture: &Fixture, arguments: &[&str]) {
    assert!(
        Command::new("git")
            .args(arguments)
            .current_dir(fixture.project.path())
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_verified_patch_suits_git_apply_and_the_project_is_untouched() {
    let fixture = Fixture::new();
    git(&fixture, &["init"]);
    git(&fixture, &["add", "."]);
    let before = contents(fixture.project.path());
    let vandalise = format!("echo rate=2 > {}/fees.ini", fixture.project.path().display());
    let server =
        Server::start([call("run_command", json!({"command": vandalise})), edit("rate=3")]);

    let (exit, document, _) = parsed(fixture.run(&server, &["--check", CHECK]).output().unwrap());

    assert_eq!(
        (exit, &document["status"], &document["usage"]["input"]),
        (0, &json!("verified"), &json!(300))
    );
    assert_eq!((contents(fixture.project.path()), fixture.scratch_trees()), (before, vec![]));
    let events = Trace::load::<Event>(document["trace"].as_str().unwrap()).unwrap();
    assert!(matches!(
        events[..],
        [Event::Started { .. }, .., Event::Finished { status: Status::Verified, .. }]
    ));
    assert!(
        events.iter().any(|event| matches!(event, Event::Agent(it) if matches!(it.kind, jig_agent::EventKind::Replied { .. })))
    );

    let patch = fixture.home.path().join("patch");
    fs::write(&patch, document["patch"].as_str().unwrap()).unwrap();
    git(&fixture, &["apply", patch.to_str().unwrap()]);
    assert_eq!(fixture.fees(), "rate=3\n");
}

#[test]
fn apply_writes_only_on_success() {
    let cases: [(&str, &[&str], i32, &str); 5] = [
        ("rate=3", &["--check", CHECK], 0, "verified"),
        ("rate=4", &[], 0, "unverified"),
        ("rate=4", &["--check", CHECK], 1, "failed"),
        ("rate=3", &["--check", CHECK, "--max-steps", "1"], 1, "stopped"),
        ("rate=3", &["--check", CHECK, "--max-cost", "0.2"], 1, "stopped"),
    ];
    for (line, flags, expected_exit, status) in cases {
        let fixture = Fixture::new();
        let (exit, document, _) = parsed(
            fixture.run(&Server::start([edit(line)]), flags).arg("--apply").output().unwrap(),
        );
        assert_eq!(
            (exit, &document["status"], &document["applied"]),
            (expected_exit, &json!(status), &json!(exit == 0))
        );
        assert!(document["patch"].as_str().unwrap().contains(line));
        assert_eq!(fixture.fees().trim(), if exit == 0 { line } else { "rate=2" });
    }
}

#[test]
fn people_see_the_proposed_check_the_diff_and_the_evidence() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    fs::write(fixture.project.path().join("Makefile"), format!("all:\ntest:\n\t{CHECK}\n"))
        .unwrap();
    let output = fixture
        .jig(&["run", "--model", "custom/m", "--base-url", &server.url, "Raise it"])
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    for part in ["-rate=2\n+rate=3\n", "verified: ", "fixed         make test", "200 tokens in"] {
        assert!(stdout.contains(part), "{stdout}");
    }
    assert!(
        stderr.contains("Checking with `make test`") && stderr.contains("Your files are unchanged"),
        "{stderr}"
    );
    assert_eq!(fixture.fees(), "rate=2\n");
}

#[test]
fn people_see_a_legacy_encoding_as_text() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    fs::write(fixture.project.path().join("fees.ini"), b"; caf\xe9\nrate=2\n").unwrap();
    let output = fixture
        .jig(&["run", "--model", "custom/m", "--base-url", &server.url, "Raise it"])
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(stdout.contains(" ; café\n-rate=2\n+rate=3\n"), "{stdout}");
}

#[test]
fn ctrl_c_hands_over_the_work_and_leaves_nothing_behind() {
    let fixture = Fixture::new();
    let before = contents(fixture.project.path());
    let server =
        Server::start([edit("rate=3"), call("run_command", json!({"command": "sleep 600"}))]);
    let mut child = fixture
        .run(&server, &["--check", CHECK, "--apply"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap());
    assert!(progress.by_ref().lines().any(|line| line.unwrap().contains("sleep 600")));

    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();

    let (exit, document, _) = parsed(child.wait_with_output().unwrap());
    assert_eq!((exit, &document["status"]), (1, &json!("stopped")));
    assert!(document["patch"].as_str().unwrap().contains("+rate=3"));
    assert_eq!((contents(fixture.project.path()), fixture.scratch_trees()), (before, vec![]));
}

#[test]
fn a_trace_replaces_no_other_file() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    let run = |trace| {
        parsed(fixture.run(&server, &["--check", CHECK, "--trace", trace]).output().unwrap())
    };
    assert_eq!((run("fees.ini").0, fixture.fees()), (2, "rate=2\n".into()));
    let old = fixture.home.path().join("old");
    drop(Trace::create(&old).unwrap());
    assert_eq!(run(old.to_str().unwrap()).0, 0);
}

#[test]
fn someone_elses_trace_does_not_choose_the_project() {
    let (theirs, mine) = (Fixture::new(), Fixture::new());
    let server = Server::start([edit("rate=3")]);
    let (_, first, _) = parsed(theirs.run(&server, &["--check", CHECK]).output().unwrap());
    let server = Server::start([call("create_file", json!({"path": "log.txt", "content": "3"}))]);
    let mut second = mine.jig(&["run", "--json", "--model", "custom/m", "--base-url", &server.url]);
    second.args(["--apply", "--feedback", "Log it", "--resume", first["trace"].as_str().unwrap()]);
    assert_eq!(parsed(second.output().unwrap()).0, 0);
    assert_eq!((theirs.fees(), mine.fees()), ("rate=2\n".into(), "rate=3\n".into()));
}
