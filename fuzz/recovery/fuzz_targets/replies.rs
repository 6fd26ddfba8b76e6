//! Whatever a model writes and however it is cut up, a stream's reader sees just the mended text,
//! and only offered tools are called, each call once.
#![no_main]

use futures::FutureExt;
use jig_llm::recovery::Recovery;
use jig_llm::{
    Delta, Error, Finish, Message, Model, OnDelta, Reply, Request, ToolChoice, ToolSpec, Usage,
};
use serde_json::json;

struct Chopped<'a> {
    text: &'a str,
    piece: usize,
    finish: Finish,
}

#[async_trait::async_trait]
impl Model for Chopped<'_> {
    fn name(&self) -> &str {
        "chopped"
    }

    async fn stream(&self, _: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        let mut rest = self.text;
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.ceil_char_boundary(self.piece));
            on_delta(Delta::Text(piece));
        }
        let mut reply = Reply::new(Message::assistant(self.text), Usage::default());
        reply.finish = self.finish;
        Ok(reply)
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&options, text)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(text);
    let finish = if options & 0x80 == 0 { Finish::Stop } else { Finish::Length };
    let model = Chopped { text: &text, piece: usize::from(options & 0xf) + 1, finish };

    let mut request = Request::default();
    let fields = json!({"s": {"type": "string"}, "n": {"type": "integer"}, "o": {"$ref": "#"}});
    request.tools.push(ToolSpec::new("f", "", json!({"type": "object", "properties": fields})));
    let is_forbidden = options & 0x70 == 0x70;
    if is_forbidden {
        request.tool_choice = ToolChoice::None;
    }

    let mut seen = String::new();
    let mut read = |delta: Delta<'_>| match delta {
        Delta::Text(text) => seen.push_str(text),
        other => assert_ne!(other, Delta::Restart),
    };
    let result =
        Recovery::new(model).max_reasks(0).stream(&request, &mut read).now_or_never().unwrap();
    let message = result.map_or_else(|error| error.partial().unwrap().clone(), |it| it.message);
    assert_eq!(seen, message.text());
    let calls: Vec<_> = message.tool_calls().collect();
    for (index, call) in calls.iter().enumerate() {
        assert!(call.name == "f" && !is_forbidden);
        assert!(calls[..index].iter().all(|it| it.id != call.id && it.arguments != call.arguments));
    }
});
