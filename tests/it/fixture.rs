use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpSocket;

pub(crate) const JIG: &str = env!("CARGO_BIN_EXE_jig");
pub(crate) const CHECK: &str = "grep -x rate=3 fees.ini";
/// Only so that a fault fails a test, and does not hang it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until `look` finds something.
#[track_caller]
pub(crate) fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A project with one wrong line, and a home folder for Jig.
pub(crate) struct Fixture {
    pub(crate) project: TempDir,
    pub(crate) home: TempDir,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let [project, home] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::write(project.path().join("fees.ini"), "rate=2\n").unwrap();
        Self { project, home }
    }

    /// `jig` in the project's folder, with no key in its environment and no hub to download from.
    pub(crate) fn jig(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(JIG);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().contains("_KEY"))
        {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(self.project.path()).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.home.path()).env("XDG_STATE_HOME", self.home.path());
        command.env("XDG_CONFIG_HOME", self.home.path());
        command.env("HF_HUB_CACHE", self.home.path()).env("HF_ENDPOINT", closed_url());
        command
    }

    /// `jig run --json` with `server` as its model.
    pub(crate) fn run(&self, server: &Server, flags: &[&str]) -> Command {
        let mut command =
            self.jig(&["run", "--json", "--model", "custom/m", "--base-url", &server.url]);
        command.args(flags).arg("Raise the rate to 3");
        command
    }

    pub(crate) fn configure(&self, toml: &str) {
        fs::create_dir_all(self.home.path().join("jig")).unwrap();
        fs::write(self.home.path().join("jig/config.toml"), toml).unwrap();
    }

    pub(crate) fn fees(&self) -> String {
        fs::read_to_string(self.project.path().join("fees.ini")).unwrap()
    }

    pub(crate) fn scratch_trees(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.home.path().join("jig/scratch")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect()
    }
}

/// Every file under `folder`, with its content and the time it was last written.
pub(crate) fn contents(folder: &Path) -> BTreeMap<PathBuf, (Vec<u8>, std::time::SystemTime)> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(contents(&path));
        } else {
            files.insert(
                path.clone(),
                (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap()),
            );
        }
    }
    files
}

/// The exit status, the one JSON document on standard output, and standard error.
#[track_caller]
pub(crate) fn parsed(output: Output) -> (i32, Value, String) {
    let stderr = String::from_utf8(output.stderr).unwrap();
    let document =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|error| panic!("{error}\n{stderr}"));
    (output.status.code().unwrap(), document, stderr)
}

/// A loopback port that refuses connections. It stays bound, so that no other test's server gets it.
pub(crate) fn closed_url() -> String {
    static UNHEARD: LazyLock<TcpSocket> = LazyLock::new(|| {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        socket
    });
    format!("http://{}", UNHEARD.local_addr().unwrap())
}

pub(crate) fn call(tool: &str, arguments: Value) -> (u16, Value) {
    let function = json!({"name": tool, "arguments": arguments.to_string()});
    reply(json!({"tool_calls": [{"id": "c", "function": function}]}))
}

pub(crate) fn edit(to: &str) -> (u16, Value) {
    call("edit_file", json!({"path": "fees.ini", "old_string": "rate=2", "new_string": to}))
}

pub(crate) fn reply(message: Value) -> (u16, Value) {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.25});
    (200, json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}))
}

/// Gives the scripted responses in order, and then calls `finish` for ever. A body that is a
/// JSON string is sent as its text.
pub(crate) struct Server {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Server {
    pub(crate) fn start(script: impl IntoIterator<Item = (u16, Value)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, requests) = (
            format!("http://{}", listener.local_addr().unwrap()),
            Arc::new(Mutex::new(Vec::new())),
        );
        let (script, log) = (Vec::from_iter(script), Arc::clone(&requests));
        let script = script
            .into_iter()
            .chain(std::iter::repeat(call("finish", json!({"summary": "Done."}))));
        std::thread::spawn(move || {
            for (socket, (status, body)) in listener.incoming().zip(script) {
                let (mut socket, mut head) = (BufReader::new(socket.unwrap()), String::new());
                // A test may kill the client at any point.
                while socket.read_line(&mut head).is_ok_and(|read| read > 2) {}
                let length = head
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let mut sent = vec![0; length.unwrap_or(0)];
                if socket.read_exact(&mut sent).is_err() {
                    continue;
                }
                log.lock().unwrap().push((head, serde_json::from_slice(&sent).unwrap_or_default()));
                let body = body.as_str().map_or_else(|| body.to_string(), String::from);
                let _ = write!(
                    socket.get_mut(),
                    "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}"
                );
            }
        });
        Self { url, requests }
    }

    /// The request line and headers of each request so far.
    pub(crate) fn heads(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|(head, _)| head.clone()).collect()
    }

    pub(crate) fn bodies(&self) -> Vec<Value> {
        self.requests.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }
}
