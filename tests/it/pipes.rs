//! Output that nobody reads, or that cannot be written.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::chat::say;
use crate::fixture::{CHECK, Fixture, Server, edit};

/// A pipe whose reader has gone, as after `| head -0`.
fn closed() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

/// Runs each command in turn, as `change` leaves it, and checks its exit status.
fn check(change: impl Fn(&mut Command)) {
    let fixture = Fixture::new();
    let suite = json!({"name": "s", "tasks": [{"name": "t", "goal": "Go", "checks": [CHECK]}]});
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let files = [
        ("suite.json", suite.to_string()),
        ("reply", "--- a/fees.ini\n+++ b/fees.ini\n@@\n-rate=2\n+rate=3\n".into()),
        ("mcp", format!("{ping}\n")),
        ("chat", "Hello\n/cost\n/help\n".into()),
    ];
    for (name, text) in files {
        fs::write(fixture.project.path().join(name), text).unwrap();
    }
    for words in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"] {
        let mut git = Command::new("git");
        git.current_dir(fixture.project.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        assert!(git.args(words.split(' ')).status().unwrap().success());
    }
    let server = Server::start([say("Hi"), say("Hi"), edit("rate=3")]);
    let model = format!("--model custom/m --base-url {}", server.url);
    let cases = [
        ("--help", 0),
        ("--version", 0),
        ("eval run --help", 0),
        ("--bogus", 2),
        ("completions bash", 0),
        ("ask MODEL Hello", 0),
        ("chat MODEL --no-check", 0),
        ("chat --list", 0),
        ("run MODEL --no-check Raise", 0),
        ("run --root nowhere Raise", 2),
        ("trace", 0),
        ("trace show", 0),
        ("trace replay", 0),
        ("apply --dry-run reply", 0),
        ("apply fees.ini", 1),
        ("context rate", 0),
        ("mcp", 0),
        ("config", 0),
        ("skills", 0),
        ("doctor --offline", 0),
        ("review --no-model", 0),
        ("trace apply", 0),
        ("eval run suite.json --agent nothing --report r.json", 0),
        ("eval compare r.json r.json", 0),
        ("eval export html r.json", 0),
    ];
    for (line, exit) in cases {
        let line = line.replace("MODEL", &model);
        let words: Vec<_> = line.split(' ').collect();
        let mut command = fixture.jig(&words);
        if let Ok(input) = File::open(fixture.project.path().join(words[0])) {
            command.stdin(input);
        }
        change(&mut command);
        let output = command.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(exit), "{line}: {said}");
        assert!(exit != 0 || !said.contains("error"), "{line}: {said}");
    }
    assert_eq!(fixture.fees(), "rate=3\n");
}

#[test]
fn a_closed_standard_output_changes_no_exit_status() {
    check(|command| _ = command.stdout(closed()));
}

#[test]
fn nor_do_two_closed_pipes() {
    check(|command| _ = command.stdout(closed()).stderr(closed()));
}

#[test]
fn nor_do_they_with_json() {
    check(|command| _ = command.arg("--json").stdout(closed()).stderr(closed()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_is_lost_to_a_full_disk_is_an_error() {
    let fixture = Fixture::new();
    for words in [&["config"][..], &["config", "--json"], &["completions", "zsh"]] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = fixture.jig(words).stdout(full).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains("standard output"), "{said}");
    }
}
