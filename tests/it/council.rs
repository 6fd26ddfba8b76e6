use serde_json::{Value, json};

use crate::fixture::{CHECK, Fixture, Server, call, edit, parsed, reply};

/// A reply in Anthropic's protocol, with signed reasoning.
fn signed(block: Value) -> (u16, Value) {
    let thinking = json!({"type": "thinking", "thinking": "Hmm.", "signature": "SIGNED"});
    let usage = json!({"input_tokens": 100, "output_tokens": 10});
    let content = json!([thinking, block]);
    (200, json!({"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage}))
}

fn tool_use(id: &str, name: &str, input: Value) -> (u16, Value) {
    signed(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
}

#[test]
fn members_on_different_protocols_share_a_run() {
    let read = json!({"path": "fees.ini"});
    let first = Server::start([
        tool_use("c", "read_file", read.clone()),
        (400, json!({"error": {"message": "not today"}})),
        tool_use("toolu_3", "finish", json!({"summary": "Done."})),
    ]);
    let second = Server::start([call("read_file", json!({"path": "./fees.ini"})), edit("rate=4")]);
    let third = Server::start([reply(json!({"content": "I'll read it."})), edit("rate=3")]);
    let merger = Server::start([reply(json!({"content": "The goal says 3.\nCHOICE: 2"}))]);
    let fixture = Fixture::new();
    let provider = |(name, api, server): (&str, &str, &Server)| {
        format!("[providers.{name}]\napi = '{api}'\nbase_url = '{}'\n", server.url)
    };
    let providers = [("a", "messages", &first), ("b", "chat", &second), ("m", "chat", &merger)];
    fixture.configure(&providers.map(provider).concat());

    let mut jig = fixture.jig(&["run", "--json", "--check", CHECK, "Raise the rate to 3"]);
    jig.args(["--council", "a/x", "--council", "b/x", "--council", "custom/x", "--max-cost", "9"]);
    jig.args(["--council-merger", "m/x", "--base-url", &third.url])
        .env("JIG_API_KEY", "for-custom");
    let (status, result, progress) = parsed(jig.output().unwrap());
    assert_eq!((status, &result["status"]), (0, &json!("verified")), "{progress}");
    assert_eq!(result["usage"]["input"], 900, "eight proposals and one choice");

    let has = |server: &Server, text: &str| {
        server.bodies().iter().any(|it| it.to_string().contains(text))
    };
    let servers = [&first, &second, &third, &merger];
    assert_eq!(servers.map(|it| has(it, "SIGNED")), [true, false, false, false]);
    assert_eq!(servers.map(|it| it.heads()[0].contains("for-custom")), [false, false, true, false]);
    // Two members called their calls `c`, and Anthropic refuses an id that comes twice.
    let last = first.bodies().pop().unwrap();
    let blocks = last["messages"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["content"].as_array().unwrap());
    let ids: Vec<_> = blocks.filter(|it| it["type"] == "tool_use").map(|it| &it["id"]).collect();
    assert!(matches!(ids[..], [a, b] if a != b), "{ids:?}");

    let trace =
        fixture.jig(&["trace", "show", result["trace"].as_str().unwrap()]).output().unwrap();
    for shown in [progress, String::from_utf8(trace.stdout).unwrap()] {
        for line in [
            "+ b/x: read_file path=./fees.ini",
            "- custom/x: (it promises an action and takes none) I'll read it.",
            "council: 2 of 3 members agree",
            "not today",
            "council: The goal says 3.",
        ] {
            assert!(shown.contains(line), "{line}\n{shown}");
        }
    }
    let replayed =
        fixture.jig(&["trace", "replay", result["trace"].as_str().unwrap()]).output().unwrap();
    assert!(replayed.status.success(), "{replayed:?}");
}
