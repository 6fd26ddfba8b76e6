#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::fixture::{CHECK, Fixture, Server, call, edit, eventually, parsed};

struct Ui {
    child: Child,
    address: String,
    token: String,
}

impl Ui {
    fn start(fixture: &Fixture, flags: &[&str]) -> Self {
        Self::of(&mut fixture.jig(&[&["ui"], flags].concat()))
    }

    fn of(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, token) = url.strip_prefix("http://").unwrap().split_once("/#token=").unwrap();
        Self { child, address: address.into(), token: token.into() }
    }

    fn ask(&self, request: &str, body: Value) -> Value {
        let (Self { address, token, .. }, body) = (self, body.to_string());
        let (mut socket, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        let head =
            format!("{request} HTTP/1.0\r\nhost: {address}\r\nauthorization: Bearer {token}");
        let content = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        socket.write_all(format!("{head}\r\n{content}\r\n\r\n{body}").as_bytes()).unwrap();
        socket.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.0 200"), "{answer}");
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_key_from_the_page_serves_the_command_whose_run_the_page_then_applies() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    let ui = Ui::start(&fixture, &[]);
    ui.ask("PUT /api/keys/custom", json!({"key": "sk-from-the-page"}));
    let (code, ..) = parsed(fixture.run(&server, &["--check", CHECK]).output().unwrap());
    assert_eq!(code, 0);
    assert!(server.heads()[0].contains("Bearer sk-from-the-page"));

    let mut overridden =
        fixture.jig(&["ask", "--model", "custom/m", "--base-url", &server.url, "Hi"]);
    overridden.env("JIG_API_KEY", "sk-from-a-variable").output().unwrap();
    assert!(server.heads().last().unwrap().contains("Bearer sk-from-a-variable"));

    let listed = ui.ask("GET /api/sessions", json!({}));
    ui.ask(
        &format!("POST /api/sessions/{}/apply", listed["sessions"][0]["id"].as_str().unwrap()),
        json!({}),
    );
    assert_eq!(fixture.fees(), "rate=3\n");
}

#[test]
fn the_launchs_key_goes_to_no_other_server_that_the_page_chooses() {
    let (fixture, mine, other) =
        (Fixture::new(), Server::start([edit("rate=3")]), Server::start([edit("rate=3")]));
    let config = fixture.home.path().join("chosen");
    std::fs::create_dir_all(config.join("jig")).unwrap();
    let provider = format!("providers.other.base_url = '{}'", other.url);
    std::fs::write(config.join("jig/config.toml"), provider).unwrap();
    let mut command =
        fixture.jig(&["ui", "--model", "custom/m", "--base-url", &mine.url, "--sandbox", "none"]);
    let ui = Ui::of(command.env("XDG_CONFIG_HOME", config).env("JIG_API_KEY", "sk-for-mine"));
    ui.ask("PUT /api/keys/other", json!({"key": "sk-for-the-other"}));

    for (model, server, key) in
        [("other/m", &other, "sk-for-the-other"), ("custom/second", &mine, "sk-for-mine")]
    {
        let run =
            json!({"kind": "run", "goal": "Raise the rate to 3", "model": model, "checks": []});
        ui.ask("POST /api/sessions", run);
        let head = eventually(|| server.heads().into_iter().next());
        assert!(head.contains(&format!("Bearer {key}")), "{head}");
    }
}

#[test]
fn ctrl_c_ends_a_runs_command_and_keeps_its_work() {
    let fixture = Fixture::new();
    let pid_file = fixture.home.path().join("pid");
    let script = format!("echo $$ > {0}.new; mv {0}.new {0}; exec sleep 600", pid_file.display());
    std::fs::write(fixture.project.path().join("wait.sh"), script).unwrap();
    let server =
        Server::start([edit("rate=3"), call("run_command", json!({"command": "sh wait.sh"}))]);
    let model = ["--model", "custom/m", "--base-url", &server.url, "--check", CHECK];
    let mut ui = Ui::start(
        &fixture,
        &[&model[..], &["--sandbox", "none", "--allow-command", "sh"]].concat(),
    );
    ui.ask("POST /api/sessions", json!({"kind": "run", "goal": "Raise the rate to 3"}));
    let pid = eventually(|| std::fs::read_to_string(&pid_file).ok());
    let signal = |name: &str, pid: &str| {
        Command::new("kill").args([name, pid.trim()]).output().unwrap().status.success()
    };
    assert!(signal("-0", &pid) && signal("-INT", &ui.child.id().to_string()));

    assert!(ui.child.wait().unwrap().success());
    // It counts as there until whoever inherits it has reaped it.
    eventually(|| (!signal("-0", &pid)).then_some(()));
    assert_eq!(fixture.scratch_trees(), Vec::<std::path::PathBuf>::new());
    let said = std::io::read_to_string(ui.child.stderr.take().unwrap()).unwrap();
    assert!(!said.contains(&ui.token), "{said}");
    let (_, shown, _) = parsed(fixture.jig(&["trace", "show", "--json"]).output().unwrap());
    assert_eq!(shown["status"], "stopped");
    assert!(shown["patch"].as_str().unwrap().contains("+rate=3"));
}

#[test]
fn what_cannot_be_served_is_bad_usage() {
    let (fixture, taken) = (Fixture::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    let cases = [
        (["--port", &port], "is in use"),
        (["--root", "nowhere"], "does not exist"),
        (["--attempts", "0"], "expected 1 to 20"),
        (["--record", "file"], "holds one run"),
    ];
    for (flags, words) in cases {
        let (code, _, said) = parsed(fixture.jig(&["ui", "--json"]).args(flags).output().unwrap());
        assert!(code == 2 && said.contains(words), "{flags:?}: {said}");
    }
}
