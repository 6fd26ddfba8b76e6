//! `jig chat` in a real terminal.

use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::chat::say;
use crate::fixture::{CHECK, Fixture, JIG, Server, call, edit, eventually};
use crate::tmux::{Tmux, lacks};

/// Runs `jig chat` with `flags`, and then `jig chat --resume`.
fn start(tmux: &Tmux<'_>, flags: &[&str]) {
    let script = r#"trap : INT; "$0" chat "$@"; echo "left with $?"; exec "$0" chat --resume"#;
    tmux.start(&[&["sh", "-c", script, JIG], flags].concat());
}

/// A server that begins a reply, and sends no more until the client hangs up.
fn stalling() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut socket = listener.accept().unwrap().0;
        socket.read_exact(&mut [0; 4]).unwrap();
        write!(socket, "HTTP/1.1 200 X\r\ncontent-type: text/event-stream\r\n\r\n").unwrap();
        for piece in ["Once ", "upon\x1b[2J"] {
            write!(socket, "data: {}\n\n", json!({"choices": [{"delta": {"content": piece}}]}))
                .unwrap();
        }
        let _ = io::copy(&mut socket, &mut io::sink());
    });
    url
}

#[test]
fn ctrl_c_ends_a_turn_and_never_the_chat() {
    if lacks("tmux") {
        return;
    }
    let run = |command: &str| call("run_command", json!({"command": command}));
    let fixture = Fixture::new();
    let begun = fixture.home.path().join("begun");
    let long = run(&format!("touch {}; sleep 600", begun.display()));
    let server = Server::start([run("touch no"), edit("rate=3"), long, say("Read.")]);
    fixture.configure(&format!("[providers.slow]\nbase_url = {:?}", stalling()));
    let tmux = Tmux(&fixture);
    let model = ["--model", "custom/m", "--base-url", &server.url, "--max-cost", "9"];
    start(&tmux, &[&model[..], &["--check", CHECK, "--sandbox", "none"]].concat());
    tmux.expect(&["talk>"]);

    // At the prompt.
    tmux.keys(&["never sent"]);
    tmux.expect(&["talk> never sent"]);
    tmux.keys(&["C-c"]);
    tmux.expect(&["Ctrl-D leaves.", "talk>"]);

    // In the middle of a reply.
    tmux.keys(&["/mod", "Tab", " slow/m", "Enter", "A story", "Enter"]);
    tmux.expect(&["Once upon\\u{1b}[2J"]);
    tmux.keys(&["C-c"]);
    tmux.expect(&["Interrupted.", "talk>"]);

    // At an approval, which must not go on to take the next line.
    tmux.keys(&["/model custom/m", "Enter", "/code Try", "Enter"]);
    tmux.expect(&["Run \"touch no\" with all your rights? [y/N]"]);
    tmux.keys(&["C-c"]);
    tmux.expect(&["touch no", "Interrupted.", "code>"]);

    // In the middle of a command.
    tmux.keys(&["Raise it", "Enter"]);
    tmux.expect(&["sleep 600", "[y/N]"]);
    tmux.keys(&["y", "Enter"]);
    eventually(|| begun.exists().then_some(()));
    tmux.keys(&["C-c"]);
    tmux.expect(&[
        "sleep 600",
        "[y/N] y",
        "Interrupted.",
        "Changed in the copy: fees.ini.",
        "code>",
    ]);

    tmux.run(&["set-buffer", "one\n/two \\\nthree", ";", "paste-buffer", "-p"]);
    tmux.keys(&["M-Enter", "four", "Enter"]);
    tmux.expect(&["Read.", "code>"]);
    let sent = server.bodies().pop().unwrap()["messages"].to_string();
    assert!(sent.contains(r"one\n/two \\\nthree\nfour") && !sent.contains("never sent"), "{sent}");

    tmux.keys(&["C-d"]);
    tmux.expect(&["have not been applied", "left with 0", "Unapplied changes: fees.ini", "code>"]);
    tmux.keys(&["C-p", "C-p"]);
    tmux.expect(&["code> Raise it"]);
    tmux.keys(&["C-u", "/check", "Enter", "/apply", "Enter"]);
    tmux.expect(&["verified: ", "Applied to fees.ini.", "code>"]);
    assert_eq!(fixture.fees(), "rate=3\n");
    let history = fixture.home.path().join("jig/chat-history").metadata().unwrap();
    assert_eq!(history.permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_first_releases_history_is_read_whole() {
    if lacks("tmux") {
        return;
    }
    let (fixture, server) = (Fixture::new(), Server::start([]));
    fixture.configure("");
    let sample = include_str!("../stored/chat-history-2");
    std::fs::write(fixture.home.path().join("jig/chat-history"), sample).unwrap();
    let tmux = Tmux(&fixture);
    start(&tmux, &["--model", "custom/m", "--base-url", &server.url, "--no-check"]);
    tmux.expect(&["talk>"]);
    for entry in ["/cost", "Two lines,\nwith a \\ and an é", "/help"] {
        tmux.keys(&["C-p"]);
        tmux.expect(&[&format!("talk> {entry}")]);
    }
}
