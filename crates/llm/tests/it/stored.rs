//! Files that a release wrote stay readable. Traces store these types in the same form.

use std::time::Duration;

use jig_llm::layers::Replay;
use jig_llm::{
    Api, Basis, Cache, Capabilities, Deliberation, Effort, Error, ErrorKind, Finish, Image,
    Message, Model, Opaque, OutputSchema, Part, Proposal, Reasoning, Reply, Request, Role,
    ToolCall, ToolChoice, ToolSpec, Usage,
};
use serde_json::{Value, from_value, json};

const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/recording-1.jsonl");

/// What the recording holds: every field and every kind of part.
fn calls() -> Vec<(Request, Result<Reply, Error>)> {
    let question = Message::user("Where is this, and is it cold?")
        .with_image(Image::from_bytes("image/png", b"png"))
        .with_image(Image::Url("https://images.example/fjord.png".into()));
    let mut first = Request::new([Message::system("Be brief.").with_cache_marker(), question]);
    first.tools.push(ToolSpec::new("weather", "Looks it up.", json!({"type": "object"})));
    first.tool_choice = ToolChoice::Named("weather".into());
    (first.max_output_tokens, first.temperature) = (Some(900), Some(0.5));
    (first.effort, first.cache) = (Some(Effort::XHigh), Cache::Long);
    first.output_schema = Some(OutputSchema::new("answer", json!({"type": "string"})));
    first.conversation = Some("fjord".into());

    let signed = |data: &str| Some(Opaque::new("acme/a", data.into()).with_api(Api::Messages));
    let mut thought = Reasoning::new("It looks like Oslo.");
    let mut call = ToolCall::new("c1", "weather", json!({"city": "Oslo"}));
    (thought.opaque, call.opaque) = (signed("one"), signed("two"));
    let search = Part::Opaque(Opaque::new("acme/a", json!({"searched": true})));
    let parts = [Part::Reasoning(thought), search, Part::ToolCall(call.clone())];
    let mut usage = Usage::new(120, 80, 30);
    (usage.cache_written, usage.reasoning, usage.cost) = (20, 10, Some(0.25));
    (usage.is_estimate, usage.is_partial) = (true, true);

    let [mut chosen, mut failed, mut merger] = ["acme/a", "acme/b", "acme/c"].map(|model| {
        let mut proposal = Proposal::default();
        proposal.model = model.into();
        proposal
    });
    (chosen.calls, chosen.usage, chosen.agrees) = (vec![call.clone()], usage, true);
    (failed.fault, merger.text) = (Some("timed out".into()), "CHOICE: 2".into());
    let mut deliberation = Deliberation::new(vec![failed, chosen], 1, Basis::Merger, "It looks.");
    deliberation.merger = Some(merger);
    let mut reply = Reply::new(Message::new(Role::Assistant, parts), usage);
    (reply.model, reply.warnings) = (Some("acme/a".into()), vec!["acme/b is slow".into()]);
    reply.deliberation = Some(Box::new(deliberation));

    let mut second = first.clone();
    let result = Message::results([call.result(Err("no such city".into()))]);
    second.messages.extend([reply.message.clone(), result]);
    let error = Error::new(ErrorKind::CapTooHigh, "too many tokens")
        .with_status(429)
        .with_retry_after(Duration::from_millis(1500))
        .with_allowed_cap(400)
        .with_usage(Usage::new(150, 0, 2))
        .with_partial(Message::assistant("It is"));

    let mut cut = Reply::new(Message::assistant("Hel"), Usage::new(3, 0, 1));
    cut.finish = Finish::Length;
    vec![(first, Ok(reply)), (second, Err(error)), (Request::new([Message::user("Hi")]), Ok(cut))]
}

#[tokio::test]
async fn a_recording_of_version_1_loads_whole() {
    let replay = Replay::load(RECORDING).unwrap();
    assert_eq!((replay.name(), replay.capabilities()), ("scripted", Capabilities::default()));
    for (request, answer) in calls() {
        assert_eq!(replay.complete(&request).await, answer);
    }
    assert_eq!(replay.remaining(), 0);
}

#[test]
fn stored_names_keep_their_meaning() {
    fn check<T: serde::de::DeserializeOwned + PartialEq + std::fmt::Debug>(names: &str, all: &[T]) {
        assert_eq!(from_value::<Vec<T>>(Value::from_iter(names.split(' '))).unwrap(), all);
    }
    use ErrorKind::*;
    check(
        "config unreachable transient auth quota",
        &[Config, Unreachable, Transient, Auth, Quota],
    );
    check("context_overflow bad_request refused", &[ContextOverflow, BadRequest, Refused]);
    check("tools_unsupported reasoning_overflow", &[ToolsUnsupported, ReasoningOverflow]);
    check("empty_reply bad_reply", &[EmptyReply, BadReply]);
    check("chat responses gemini", &[Api::Chat, Api::Responses, Api::Gemini]);
    check("stop filtered", &[Finish::Stop, Finish::Filtered]);
    check("agreement fallback unopposed", &[Basis::Agreement, Basis::Fallback, Basis::Unopposed]);
    check("none minimal low", &[Effort::None, Effort::Minimal, Effort::Low]);
    check("medium high max", &[Effort::Medium, Effort::High, Effort::Max]);
    check("marked short", &[Cache::Marked, Cache::Short]);
    check("auto none required", &[ToolChoice::Auto, ToolChoice::None, ToolChoice::Required]);
}
