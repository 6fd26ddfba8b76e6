//! The server as a host sees it: lines of JSON.
#![cfg(unix)]

mod protocol;
mod tools;

use std::path::PathBuf;

use jig_files::Root;
use jig_serve::mcp::Server;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines};

const FEES: &str = "def late_fee(days):\n    if days:\n        return 4\n    return 0\n";

/// A project, in a folder that also holds what must stay out of reach.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("fees.py", FEES);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("project").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn server(&self) -> Server {
        Server::new(Root::new(self.path("")).unwrap())
    }

    /// Sends everything at once, and gives the answers in the order of their ids.
    async fn exchange(&self, input: impl AsRef<[u8]>) -> Vec<Value> {
        let mut output = Vec::new();
        self.server().serve(input.as_ref(), &mut output).await.unwrap();
        let lines = str::from_utf8(&output).unwrap().lines();
        let mut answers: Vec<Value> = lines.map(|it| serde_json::from_str(it).unwrap()).collect();
        answers.sort_by_key(|answer| answer["id"].as_u64());
        answers
    }
}

/// With the id last, as the TypeScript SDK writes it.
fn request(id: usize, method: &str, params: Value) -> String {
    json!({"method": method, "params": params, "jsonrpc": "2.0", "id": id}).to_string() + "\n"
}

fn call(id: usize, name: &str, arguments: Value) -> String {
    request(id, "tools/call", json!({"name": name, "arguments": arguments}))
}

fn hello(version: &str) -> String {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
    request(0, "initialize", params)
}

/// What the model reads, after `!` if it is an error.
#[track_caller]
fn text(answer: &Value) -> String {
    let mark = if answer["result"]["isError"] == true { "!" } else { "" };
    let text = answer["result"]["content"][0]["text"].as_str();
    format!("{mark}{}", text.unwrap_or_else(|| panic!("{answer}")))
}

/// A host that waits for each answer.
struct Host {
    requests: DuplexStream,
    answers: Lines<BufReader<DuplexStream>>,
}

impl Host {
    async fn of(server: Server) -> Self {
        let [(requests, input), (output, answers)] = [4096; 2].map(tokio::io::duplex);
        tokio::spawn(server.serve(input, output));
        let mut host = Self { requests, answers: BufReader::new(answers).lines() };
        host.ask(&hello("2025-11-25")).await;
        host
    }

    async fn send(&mut self, lines: &str) {
        self.requests.write_all(lines.as_bytes()).await.unwrap();
    }

    async fn ask(&mut self, lines: &str) -> Value {
        self.send(lines).await;
        serde_json::from_str(&self.answers.next_line().await.unwrap().unwrap()).unwrap()
    }

    async fn call(&mut self, name: &str, arguments: Value) -> String {
        text(&self.ask(&call(1, name, arguments)).await)
    }

    async fn tools(&mut self) -> Vec<Value> {
        let answer = self.ask(&request(1, "tools/list", json!({}))).await;
        answer["result"]["tools"].as_array().unwrap().clone()
    }
}
