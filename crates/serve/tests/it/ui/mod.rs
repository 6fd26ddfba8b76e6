//! The page's server, over real HTTP, with scripted models.

mod chats;
mod earlier;
mod guard;
mod runs;
mod setup;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jig_llm::{Model, Scripted};
use jig_orchestrate::internal::HomeExt;
use jig_orchestrate::settings::{Home, Models};
use jig_serve::ui::Options;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

const CHECK: &str = "grep -x rate=3 fees.ini";
/// Only so that a fault fails a test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(120);

/// A project with one wrong line, and a home for Jig beside it.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        machine.write("project/fees.ini", "rate=2\n");
        machine.write("jig/config/config.toml", "sandbox.kind = 'none'");
        machine
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn fees(&self) -> String {
        fs::read_to_string(self.path("project/fees.ini")).unwrap()
    }

    fn scratch_trees(&self) -> usize {
        let entries = fs::read_dir(self.path("jig/cache/scratch")).into_iter().flatten();
        entries.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count()
    }

    fn options(&self) -> Options {
        Options::new(Home::at(self.path("jig")), self.path("project"))
    }

    async fn serve(&self, model: impl Model + 'static) -> Page {
        self.serve_all([("test/main", Arc::new(model) as Arc<dyn Model>)]).await
    }

    async fn serve_all<const N: usize>(&self, all: [(&'static str, Arc<dyn Model>); N]) -> Page {
        let options = self.options().models(move |settings, _| {
            let none = Models::new(settings, |_| None);
            Ok(all.iter().fold(none, |models, (name, it)| models.model(*name, Arc::clone(it))))
        });
        Page::open(options.bind().await.unwrap())
    }
}

struct Page {
    origin: String,
    token: String,
    client: reqwest::Client,
    stop: oneshot::Sender<()>,
    served: JoinHandle<std::io::Result<()>>,
}

impl Page {
    fn open(server: jig_serve::ui::Server) -> Self {
        let url = server.url();
        let (origin, token) = url.split_once("/#token=").unwrap();
        let (stop, stopped) = oneshot::channel();
        let served = tokio::spawn(server.serve(async { stopped.await.unwrap_or_default() }));
        let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        Self { origin: origin.into(), token: token.into(), client, stop, served }
    }

    async fn close(self) {
        self.stop.send(()).unwrap();
        self.served.await.unwrap().unwrap();
    }

    fn without_token(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.without_token(method, &format!("/api/{path}")).bearer_auth(&self.token)
    }

    async fn send(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let request = self.request(method, path).header("content-type", "application/json");
        read(request.body(body.to_string()).send().await.unwrap()).await
    }

    async fn get(&self, path: &str) -> Value {
        let (status, body) = read(self.request(Method::GET, path).send().await.unwrap()).await;
        assert_eq!(status, 200, "{body}");
        body
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        let (status, body) = self.send(Method::POST, path, body).await;
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// Checks that a POST is refused with `status`, for a reason that has `words` in it.
    async fn refuses(&self, path: &str, body: Value, status: u16, words: &str) {
        let (found, body) = self.send(Method::POST, path, body).await;
        let message = body["error"]["message"].as_str().unwrap_or_default();
        assert!(found == status && message.contains(words), "{path}: {found} {body}");
    }

    /// Starts a session, and gives its path.
    async fn start(&self, body: Value) -> String {
        format!("sessions/{}", self.post("sessions", body).await["id"].as_str().unwrap())
    }

    async fn run(&self) -> String {
        self.start(json!({"kind": "run", "goal": "Raise the rate to 3", "checks": [CHECK]})).await
    }

    async fn watch(&self, session: &str, after: usize) -> Watch {
        let request = self.request(Method::GET, &format!("{session}/events?after={after}"));
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 200);
        Watch {
            response,
            unread: Vec::new(),
            events: Vec::new(),
            cursor: after,
            state: Value::Null,
        }
    }

    /// Watches from the start until nothing runs.
    async fn settled(&self, session: &str) -> Watch {
        let mut watch = self.watch(session, 0).await;
        watch.until(|state| state["running"] == false).await;
        watch
    }
}

async fn read(response: Response) -> (u16, Value) {
    let status = response.status().as_u16();
    (status, serde_json::from_str(&response.text().await.unwrap()).unwrap())
}

/// Folds a stream as the page does.
struct Watch {
    response: Response,
    unread: Vec<u8>,
    events: Vec<Value>,
    cursor: usize,
    state: Value,
}

impl Watch {
    async fn until(&mut self, is_reached: impl Fn(&Value) -> bool) {
        while self.state.is_null() || !is_reached(&self.state) {
            let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') else {
                let chunk = self.response.chunk().await.ok().flatten();
                self.unread.extend(chunk.unwrap_or_else(|| panic!("ended at {}", self.state)));
                continue;
            };
            let line: Vec<u8> = self.unread.drain(..=end).collect();
            let message: Value = serde_json::from_slice(&line).unwrap_or_default();
            if let Some(events) = message["events"].as_array() {
                self.events.extend_from_slice(events);
                self.cursor += events.len();
                assert_eq!(message["cursor"], self.cursor);
            } else if !message.is_null() {
                self.state = message["state"].clone();
            }
        }
    }

    async fn question(&mut self) -> Value {
        self.until(|state| state["questions"][0].is_object()).await;
        self.state["questions"][0].clone()
    }

    fn last(&self, kind: &str) -> &Value {
        let found = self.events.iter().rfind(|event| event["event"] == kind);
        found.unwrap_or_else(|| panic!("no {kind} in {:?}, with {}", self.events, self.state))
    }
}

fn edit(script: Scripted) -> Scripted {
    script.call(
        "edit_file",
        json!({"path": "fees.ini", "old_string": "rate=2", "new_string": "rate=3"}),
    )
}

fn command(script: Scripted, line: &str) -> Scripted {
    script.call("run_command", json!({"command": line}))
}

fn finish(script: Scripted) -> Scripted {
    script.call("finish", json!({"summary": "Raised the **rate**."}))
}
