//! Councils of scripts.

mod choosing;
mod conversations;
mod failures;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jig_llm::{
    Basis, Deliberation, Error, ErrorKind, Message, Model, OnDelta, Reply, Request, Scripted,
    ToolSpec, Usage,
};
use jig_orchestrate::Council;
use serde_json::json;

/// A member that proposes `step`: calls such as `read a, edit b`, or else an answer.
fn proposing(step: &str) -> Scripted {
    if step.starts_with(char::is_uppercase) {
        return Scripted::new().say(step);
    }
    let calls = step.split(", ").map(|call| call.split_once(' ').unwrap());
    Scripted::new().calls(calls.map(|(tool, path)| (tool, json!({"path": path}))))
}

/// A reply in the form that `proposing` takes.
fn step(reply: &Reply) -> String {
    let calls = reply.message.tool_calls();
    let calls = calls.map(|it| format!("{} {}", it.name, it.arguments["path"].as_str().unwrap()));
    calls.reduce(|all, call| format!("{all}, {call}")).unwrap_or_else(|| reply.message.text())
}

fn council<M: Model + 'static>(members: impl IntoIterator<Item = M>) -> Council {
    let mut members = members.into_iter();
    let first = Council::new(members.next().unwrap());
    members.fold(first, Council::member)
}

fn request() -> Request {
    let mut request = Request::new([Message::user("Fix the rate.")]);
    request.tools = ["read", "edit", "test"].map(|it| ToolSpec::new(it, "", json!({}))).into();
    request
}

fn record(reply: &Reply) -> &Deliberation {
    reply.deliberation.as_ref().unwrap()
}

fn failing(kind: ErrorKind, message: &str) -> Scripted {
    Scripted::new().fail(Error::new(kind, message))
}

/// Answers after some seconds of a paused clock.
#[derive(Clone)]
struct Slow(u64, Scripted);

#[async_trait]
impl Model for Slow {
    fn name(&self) -> &str {
        "slow"
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        tokio::time::sleep(Duration::from_secs(self.0)).await;
        self.1.stream(request, on_delta).await
    }
}
