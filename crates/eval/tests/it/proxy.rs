use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, Uri};
use jig_agent::Limits;
use jig_eval::Verdict::{Blocked, Failed};
use jig_eval::{Solver, TaskRun, Upstream, WithCommand, WithStrategy};
use jig_llm::HttpModel;
use jig_orchestrate::Direct;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{Lab, has};

const CHAT: &str = "$OPENAI_BASE_URL/chat/completions";
const MESSAGES: &str = "$ANTHROPIC_BASE_URL/v1/messages?beta=true";
const GEMINI: &str = "$GEMINI_API_BASE/models/any:generateContent";

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

fn client(address: &str, upstream: &str) -> WithCommand {
    WithCommand::new(format!(r#"curl -s -H "x-api-key: $JIG_API_KEY" -d '{{}}' "{address}""#))
        .upstream(Upstream::new(upstream, "m").unwrap().api_key("real-key"))
}

async fn run(solver: impl Solver + 'static) -> TaskRun {
    let lab = Lab::new(&[("rate.txt", "2\n")]);
    let task = json!({"name": "a", "goal": "Make it 3", "checks": ["grep 3 rate.txt"]});
    lab.finish(lab.runner(crate::suite(json!([task])), solver)).await.remove(0)
}

/// One call to `address` that is answered thus, and the path and the key's header that the server saw.
async fn call(address: &str, status: u16, body: String) -> (TaskRun, String) {
    let ((listener, url), seen) = (listen().await, Arc::new(Mutex::new(String::new())));
    let log = Arc::clone(&seen);
    let answer = move |uri: Uri, headers: HeaderMap, _: String| async move {
        let key = headers.iter().find(|(_, it)| it.as_bytes().ends_with(b"real-key"));
        *log.lock().unwrap() = format!("{uri} {}", key.unwrap().0);
        (StatusCode::from_u16(status).unwrap(), body)
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    let run = run(client(address, &url)).await;
    (run, seen.lock().unwrap().clone())
}

#[tokio::test]
async fn every_protocol_is_passed_on_and_metered() {
    if !has("curl") {
        return;
    }
    let event = |data: &Value| format!("data: {data}\n\n");
    let response = json!({
        "object": "response", "status": "completed",
        "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "hello"}]}],
        "usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 10},
    });
    let message = json!({
        "type": "message", "role": "assistant", "content": [{"type": "text", "text": "hello"}], "stop_reason": "end_turn",
        "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
    });
    let content = json!({
        "candidates": [{"content": {"parts": [{"text": "hello"}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 10},
    });
    let completed = json!({"type": "response.completed", "response": response});
    for (address, body, sent) in [
        ("$OPENAI_BASE_URL/responses", response.to_string(), "/responses authorization"),
        ("$OPENAI_BASE_URL/responses", event(&completed), "/responses authorization"),
        (MESSAGES, message.to_string(), "/v1/messages x-api-key"),
        (GEMINI, content.to_string(), "/v1beta/models/m:generateContent x-goog-api-key"),
        (
            "$GEMINI_API_BASE/models/any:streamGenerateContent?alt=sse",
            event(&content),
            "/v1beta/models/m:streamGenerateContent?alt=sse x-goog-api-key",
        ),
    ] {
        let (run, seen) = call(address, 200, body).await;
        let usage = run.metrics.usage;
        assert_eq!((usage.input, usage.cached, usage.output, &*seen), (100, 40, 10, sent));
        assert!(run.verdict == Failed && run.summary.contains("hello"), "{run:?}");
    }
}

#[tokio::test]
async fn the_endpoints_faults_are_told_from_the_agents_whatever_the_status() {
    if !has("curl") {
        return;
    }
    let anthropic = |message| json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}});
    let google = json!({"error": {"code": 400, "message": "API key not valid: real-key", "status": "INVALID_ARGUMENT"}});
    for (address, status, body, verdict) in [
        (GEMINI, 400, google.to_string(), Blocked),
        (MESSAGES, 400, anthropic("Your credit balance is too low").to_string(), Blocked),
        (MESSAGES, 400, anthropic("max_tokens: Field required").to_string(), Failed),
        (CHAT, 200, "<html>Log in, real-key</html>".into(), Blocked),
    ] {
        let (run, _) = call(address, status, body).await;
        assert_eq!((run.verdict, run.metrics.usage.total()), (verdict, 0), "{run:?}");
        assert!(!run.reason.contains("real-key"));
    }
}

#[tokio::test]
async fn an_endpoint_that_never_replies_blocks_the_run() {
    if !has("curl") {
        return;
    }
    let ((_silent, url), time) = (listen().await, Duration::from_secs(5));
    let model = HttpModel::builder("custom/m").base_url(&url).build().unwrap();
    let (strategy, command, idler) = tokio::join!(
        run(WithStrategy::new(Direct::new(model)).limits(Limits::default().time(time))),
        run(client(CHAT, &url).timeout(time)),
        run(WithCommand::new("sleep 60").timeout(time)),
    );
    assert_eq!([strategy.verdict, command.verdict, idler.verdict], [Blocked, Blocked, Failed]);
}
