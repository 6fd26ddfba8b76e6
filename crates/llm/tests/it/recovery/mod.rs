mod formats;
mod json;
mod properties;
mod quoting;
mod reasking;
mod text_tools;
mod thoughts;

use async_trait::async_trait;
use futures::FutureExt;
use jig_llm::recovery::{Recovery, mend};
use jig_llm::{Delta, Error, Finish, Message, Model, OnDelta, Reply, Request, ToolSpec, Usage};
use serde_json::{Value, json};

const READ: &str = r#"<tool_call>{"name": "read", "arguments": {"path": "a.py"}}</tool_call>"#;

fn read_call() -> Value {
    json!(["read", {"path": "a.py"}])
}

fn request() -> Request {
    let read = json!({"type": "object", "properties": {
        "path": {"type": "string"},
        "line": {"type": ["integer", "null"]},
        "all": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "spans": {"type": "array", "items": {"$ref": "#/$defs/Span"}},
    }, "$defs": {"Span": {"type": "object", "properties": {"from": {"type": "number"}}}}});
    let write = json!({"type": "object", "properties": {"text": {"type": "string"}}});
    let mut request = Request::new([Message::user("Go on.")]);
    request.tools =
        vec![ToolSpec::new("read", "Reads.", read), ToolSpec::new("write", "Writes.", write)];
    request
}

fn said(text: &str, finish: Finish) -> Reply {
    let mut reply = Reply::new(Message::assistant(text), Usage::new(10, 0, 5));
    reply.finish = finish;
    reply
}

fn calls(reply: &Reply) -> Vec<Value> {
    reply.message.tool_calls().map(|call| json!([call.name, call.arguments])).collect()
}

fn reasoning(message: &Message) -> String {
    message.reasoning().map(|it| it.text.as_str()).collect()
}

/// Streams its reply in pieces of so many characters.
struct Chopped(Reply, usize);

#[async_trait]
impl Model for Chopped {
    fn name(&self) -> &str {
        "chopped"
    }

    async fn stream(&self, _: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        for piece in self.0.message.text().chars().collect::<Vec<_>>().chunks(self.1) {
            on_delta(Delta::Text(&String::from_iter(piece)));
        }
        Ok(self.0.clone())
    }
}

/// Mends `reply`, and checks that a stream's reader sees the same however it is cut.
#[track_caller]
fn mended(request: &Request, reply: Reply) -> Reply {
    let mut whole = reply.clone();
    mend(request, &mut whole);
    for size in [1, 2, 7, usize::MAX] {
        let (mut text, mut thought) = (String::new(), String::new());
        let mut read = |delta: Delta<'_>| match delta {
            Delta::Text(piece) => text.push_str(piece),
            Delta::Reasoning(piece) => thought.push_str(piece),
            other => panic!("{other:?}"),
        };
        let model = Recovery::new(Chopped(reply.clone(), size)).max_reasks(0);
        let message = match model.stream(request, &mut read).now_or_never().unwrap() {
            Ok(reply) => reply.message,
            Err(error) => error.partial().unwrap().clone(),
        };
        assert_eq!(message, whole.message);
        assert_eq!(text, whole.message.text(), "in pieces of {size}");
        assert_eq!(thought.trim(), reasoning(&whole.message), "in pieces of {size}");
    }
    whole
}

#[track_caller]
fn check(written: &str, text: &str, expected: &[Value]) {
    let reply = mended(&request(), said(written, Finish::Stop));
    assert_eq!((reply.message.text().as_str(), &calls(&reply)[..]), (text, expected), "{written}");
    assert_eq!(reply.finish == Finish::ToolCalls, !expected.is_empty());
}

#[track_caller]
fn check_untouched(written: &str) {
    check(written, written, &[]);
}
