use std::time::{Duration, SystemTime};

use jig_llm::ErrorKind::{
    Auth, BadRequest, CapTooHigh, ContextOverflow, Quota, Refused, ToolsUnsupported, Transient,
};
use jig_llm::{Error, HttpModel, Message, Model, Request};
use serde_json::{Value, json};

use super::{KEY, question, serve, stream};
use crate::server::{Server, response};

/// The error for a request with a cap of 4,000 tokens.
async fn failure(status: &str, body: impl ToString) -> Error {
    let (model, _server) = serve("custom/m", status, body).await;
    let mut request = question();
    request.max_output_tokens = Some(4000);
    model.stream(&request, &mut |_| {}).await.unwrap_err()
}

fn saying(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

#[tokio::test]
async fn statuses_and_wording_decide_the_kind() {
    let cases = [
        ("401 No", "", "Bad key", Auth),
        ("400 No", "API_KEY_INVALID", "", Auth),
        ("403 No", "", "Not for you", Auth),
        ("403 No", "", "Your input was flagged for violence", Refused),
        ("400 No", "content_filter", "", Refused),
        ("402 No", "", "Pay up", Quota),
        ("402 No\r\nretry-after: 2", "", "Calls in flight hold your credit", Transient),
        ("429 No", "insufficient_quota", "", Quota),
        ("429 No", "GoUsageLimitError", "", Quota),
        ("429 No", "GenerateRequestsPerDayPerProject", "", Quota),
        ("400 No", "", "Your credit balance is too low", Quota),
        ("429 No", "", "Slow down, or reduce the length of the messages", Transient),
        ("529 No", "overloaded_error", "", Transient),
        ("400 No", "tool_use_failed", "", Transient),
        ("400 No\r\nx-should-retry: true", "", "", Transient),
        ("500 No\r\nx-should-retry: false", "", "", BadRequest),
        ("400 No", "exceed_context_size_error", "", ContextOverflow),
        ("400 No", "", "prompt is too long: 9 tokens > 8 maximum", ContextOverflow),
        ("413 No", "", "", ContextOverflow),
        ("400 No", "", "tiny does not support tools", ToolsUnsupported),
        ("500 No", "", "tools param requires --jinja flag", ToolsUnsupported),
        ("404 No", "", "No such model: moderation-2", BadRequest),
        (
            "400 No",
            "",
            "maximum context length is 8192 tokens and your request has 8100 input tokens",
            ContextOverflow,
        ),
    ];
    for (status, code, message, kind) in cases {
        let error = failure(status, saying(code, message)).await;
        assert_eq!((error.kind(), error.status()), (kind, status[..3].parse().ok()), "{error}");
        assert!(error.to_string().ends_with(message), "{error}");
    }
}

#[tokio::test]
async fn words_that_an_error_quotes_do_not_decide_its_kind() {
    let body = json!({"detail": [{"msg": "Field required", "input": "Add a rate limit per day"}]});
    let (model, _server) = serve("custom/m", "422 No", body).await;
    let error = model.for_api_key("sk-no-key-required").complete(&question()).await.unwrap_err();
    assert_eq!(error.kind(), BadRequest);
    assert!(error.to_string().ends_with(r#"{"detail":[{"msg":"Field required"}]}"#), "{error}");
}

#[tokio::test]
async fn errors_inside_a_200_are_classified_by_what_they_say() {
    let choice = json!({"delta": {}, "finish_reason": "error", "error": {"code": "429"}});
    let cases = [
        (json!({"error": {"code": 402}}).to_string(), Quota),
        (stream([json!({"error": {"metadata": {"error_type": "authentication"}}})]), Auth),
        (
            stream([
                json!({"error": {"type": "invalid_request_error"}, "choices": [{"finish_reason": "stop"}]}),
            ]),
            BadRequest,
        ),
        (stream([json!({"x_groq": {"error": "over capacity"}})]), Transient),
        (stream([json!({"choices": [choice]})]), Transient),
        (
            stream([json!({"choices": [{"finish_reason": "insufficient_system_resource"}]})]),
            Transient,
        ),
        (
            stream([
                json!({"object": "error", "message": "maximum context length is 8", "code": 400}),
            ]),
            ContextOverflow,
        ),
        ("event: error\ndata: insufficient_quota\n\n".to_owned(), Quota),
        ("error: {\"code\": 400}\n\n".to_owned(), BadRequest),
    ];
    for (body, kind) in cases {
        let error = failure("200 OK", &body).await;
        assert_eq!((error.kind(), error.status()), (kind, Some(200)), "{body}");
    }
}

#[tokio::test]
async fn a_cap_that_a_rate_limit_or_the_credit_does_not_allow_is_no_overflow() {
    let groq = |requested| {
        format!("Request too large on tokens per minute (TPM): Limit 8000, Requested {requested}")
    };
    let cases = [
        ("413 No", saying("rate_limit_exceeded", &groq(9500)), Some(2500)),
        ("413 No", saying("rate_limit_exceeded", &groq(20_000)), None),
        (
            "402 No",
            saying("", "Add credits, or use fewer max_tokens: you can only afford 812."),
            Some(812),
        ),
        ("400 No", saying("", "max_tokens: 4000 > 2048, which is the maximum allowed"), Some(2048)),
        (
            "400 No",
            saying(
                "",
                "maximum context length is 4096 tokens and your request has 1096 input tokens",
            ),
            Some(3000),
        ),
    ];
    for (status, body, cap) in cases {
        let error = failure(status, body).await;
        assert_eq!((error.kind(), error.allowed_cap()), (CapTooHigh, cap), "{error}");
    }
}

#[tokio::test]
async fn the_wait_is_read_from_the_headers() {
    let wait =
        async |headers: &str| failure(&format!("429 No\r\n{headers}"), "").await.retry_after();
    assert_eq!(wait("retry-after: 1.5").await, Some(Duration::from_millis(1500)));
    assert_eq!(
        wait("retry-after: 9\r\nretry-after-ms: 250").await,
        Some(Duration::from_millis(250))
    );
    assert_eq!(wait("retry-after: -1").await, None);
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(1000));
    assert!((900..=1000).contains(&wait(&format!("retry-after: {date}")).await.unwrap().as_secs()));
}

#[tokio::test]
async fn geminis_wait_is_read_from_the_body() {
    let details = json!([{"@type": "QuotaFailure"}, {"@type": "google.rpc.RetryInfo", "retryDelay": "2.25s"}]);
    let error = failure("429 No", json!([{"error": {"code": 429, "details": details}}])).await;
    assert_eq!((error.kind(), error.retry_after()), (Transient, Some(Duration::from_millis(2250))));
}

#[tokio::test]
async fn no_credential_appears_in_an_error_or_in_debug_output() {
    let secrets = [KEY, "header-secret-value", "query-secret-value", "hunter2-password"];
    let echo = format!("Wrong: {}, sk-te****6789 and \"{}\"\u{1b}", secrets.join(" "), &KEY[4..14]);
    for (status, body) in [
        ("401 No", saying("", &echo).to_string()),
        ("200 OK", stream([saying("", &echo)])),
        ("200 OK", echo.clone()),
    ] {
        let server = Server::start(move |_| response(status, &body)).await;
        let url =
            format!("{}/v1?key={}", server.url.replace("//", "//me:hunter2-password@"), secrets[2]);
        let builder = (HttpModel::builder("custom/m").base_url(url).api_key(KEY))
            .header("x-gateway-token", format!("Bearer {}", secrets[1]));
        let model = builder.clone().build().unwrap();
        let error = model.complete(&question()).await.unwrap_err();
        assert!(
            error.to_string().ends_with("Wrong: [key] [key] [key] [key] [key] and [key]"),
            "{error}"
        );
        let shown = format!("{error:?} {builder:?} {model:?}");
        assert!(secrets.iter().all(|secret| !shown.contains(secret)), "{shown}");
    }
}

#[tokio::test]
async fn a_prompt_that_ollama_cut_short_earns_a_warning() {
    let request = Request::new([Message::user("word ".repeat(8000))]);
    for (name, read, warnings) in
        [("ollama/m", 4096, 1), ("ollama/m", 8010, 0), ("vllm/m", 4096, 0)]
    {
        let body =
            json!({"choices": [{"message": {"content": "x"}}], "usage": {"prompt_tokens": read}});
        let reply = serve(name, "200 OK", body).await.0.complete(&request).await.unwrap();
        assert_eq!(
            reply.warnings.iter().filter(|it| it.contains("OLLAMA_CONTEXT_LENGTH")).count(),
            warnings
        );
    }
}

#[tokio::test]
async fn a_reply_that_nothing_counted_is_estimated() {
    let (model, _server) =
        serve("custom/m", "200 OK", json!({"choices": [{"message": {"content": "x"}}]})).await;
    let usage = model.complete(&question()).await.unwrap().usage;
    assert!(usage.is_estimate && usage.input > 0);
}
