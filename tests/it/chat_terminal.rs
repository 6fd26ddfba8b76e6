//! `jig chat` in a real terminal.

use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::chat::say;
use crate::fixture::{CHECK, Fixture, PATIENCE, Server, call, edit, eventually};

/// A tmux server of the test's own, with its socket in the fixture's home.
struct Tmux<'a>(&'a Fixture);

impl Tmux<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        for (name, value) in self.0.jig(&[]).get_envs() {
            _ = match value {
                Some(value) => tmux.env(name, value),
                None => tmux.env_remove(name),
            };
        }
        tmux.env("TMUX_TMPDIR", self.0.home.path()).current_dir(self.0.project.path());
        tmux.args(["-u", "-L", "jig", "-f", "/dev/null"]).args(arguments);
        tmux
    }

    fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs `jig chat` with `flags`, and then `jig chat --resume`.
    fn start(&self, flags: &[&str]) {
        let script = r#"trap : INT; "$0" chat "$@"; echo "left with $?"; exec "$0" chat --resume"#;
        let jig = env!("CARGO_BIN_EXE_jig");
        self.run(
            &[&["new", "-d", "-x", "120", "-y", "200", "sh", "-c", script, jig], flags].concat(),
        );
    }

    fn keys(&self, keys: &[&str]) {
        self.run(&[&["send-keys"], keys].concat());
    }

    /// Waits until the screen ends with `parts`, with anything between them.
    #[track_caller]
    fn expect(&self, parts: &[&str]) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.run(&["capture-pane", "-p", "-J"]);
            let rest = parts.iter().rev().try_fold(screen.trim_end(), |before, part| {
                let is_last = before.len() == screen.trim_end().len();
                if is_last { before.strip_suffix(part) } else { Some(before.rsplit_once(part)?.0) }
            });
            if rest.is_some() {
                return;
            }
            assert!(
                Instant::now() < deadline,
                "{parts:?} is not on the screen:\n{}",
                screen.trim_end()
            );
            std::thread::sleep(Duration::from_millis(25));
        }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).output();
    }
}

fn lacks_tmux() -> bool {
    let is_there = Command::new("tmux").arg("-V").output().is_ok_and(|it| it.status.success());
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "CI must install tmux");
        // The test harness would swallow `eprintln!`.
        writeln!(io::stderr(), "skipped: tmux is not installed").unwrap();
    }
    !is_there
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
    if lacks_tmux() {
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
    tmux.start(&[&model[..], &["--check", CHECK, "--sandbox", "none"]].concat());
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
