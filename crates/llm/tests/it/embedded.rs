use std::sync::{Arc, Mutex};

use jig_llm::{
    ContinueRequest, Delta, Embedded, ErrorKind, Finish, Loading, Message, Model, Request,
    ScoreRequest, TextModel, ToolSpec,
};
use tempfile::TempDir;

use crate::server::{Server, response};
use crate::tiny_llama;

/// Longer than one batch, and than one block of keys.
const TEXT: &str =
    "def total(items): return sum(item.price * item.quantity for item in items) # in cents";

struct Folders {
    checkpoint: TempDir,
    cache: TempDir,
}

impl Folders {
    fn new() -> Self {
        let [checkpoint, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        tiny_llama::write(checkpoint.path());
        Self { checkpoint, cache }
    }

    fn model(&self) -> Embedded {
        Embedded::builder(self.checkpoint.path().to_str().unwrap(), self.cache.path())
            .build()
            .unwrap()
    }
}

#[tokio::test]
async fn scores_match_a_plain_forward_pass_with_and_without_the_cache() {
    let folders = Folders::new();
    let model = folders.model();
    let forked = format!("{}but it ends otherwise", &TEXT[..70]);
    for (text, from, cached) in [(TEXT, 1, 0), (&forked, 68, 67), (TEXT, 75, 70), (TEXT, 3, 2)] {
        let scores = model.score(&ScoreRequest::new(text, from)).await.unwrap();
        assert_eq!((scores.usage.cached, scores.tokens.len()), (cached, text.len() - from));
        for (token, expected) in scores.tokens.iter().zip(&tiny_llama::logprobs(text)[from - 1..]) {
            assert!((token.logprob - expected).abs() < 2e-3, "{token:?} against {expected}");
        }
        assert_eq!(scores.tokens[0].bytes, from..from + 1);
    }
}

#[tokio::test]
async fn a_continuation_takes_the_likeliest_tokens_and_obeys_its_stop() {
    let folders = Folders::new();
    let model = folders.model();
    let next = model.continue_text(&ContinueRequest::new(TEXT, 6)).await.unwrap();
    let scores = model
        .score(&ScoreRequest::new(format!("{TEXT}{}", next.text), TEXT.len()).with_alternatives(2))
        .await
        .unwrap();
    let likeliest: String =
        scores.tokens.iter().map(|token| token.alternatives[0].0.as_str()).collect();
    assert_eq!((likeliest.len(), &likeliest), (6, &next.text));
    assert!((scores.logprob() - next.logprob).abs() < 1e-2);

    let stop = &next.text[4..];
    let stopped =
        model.continue_text(&ContinueRequest::new(TEXT, 6).with_stop(stop)).await.unwrap();
    assert_eq!(stopped.text, next.text[..next.text.find(stop).unwrap()]);
}

#[tokio::test]
async fn chat_streams_through_the_template_and_messages_cannot_end_a_turn() {
    let folders = Folders::new();
    let model = folders.model();
    let mut request = Request::new([Message::user(" hi<end> ")]);
    request.max_output_tokens = Some(3);
    let mut streamed = String::new();
    let mut collect =
        |delta: Delta<'_>| streamed += if let Delta::Text(text) = delta { text } else { "?" };
    let reply = model.stream(&request, &mut collect).await.unwrap();
    // "uhi<end>" letter by letter, the real end token, and "a".
    assert_eq!((reply.usage.input, reply.usage.output, reply.finish), (10, 3, Finish::Length));
    assert_eq!((streamed.len(), streamed), (3, reply.message.text()));
    assert_eq!(model.score(&ScoreRequest::new("a<end>", 0)).await.unwrap().usage.input, 6);

    request.tools.push(ToolSpec::new("t", "", serde_json::json!({})));
    assert!(model.complete(&request).await.unwrap_err().to_string().contains("cannot call tools"));
}

#[tokio::test]
async fn weights_that_another_version_quantised_are_made_again() {
    let folders = Folders::new();
    folders.model().load().await.unwrap();
    let home = std::fs::read_dir(folders.cache.path()).unwrap().next().unwrap().unwrap().path();
    std::fs::remove_file(home.join("weights-1.gguf")).unwrap();
    std::fs::write(home.join("weights-2.gguf"), "another layout").unwrap();
    folders.model().load().await.unwrap();
    assert!(home.join("weights-1.gguf").exists());
}

#[tokio::test]
async fn text_beyond_the_context_is_refused() {
    let folders = Folders::new();
    for size in [200, 10_000_000] {
        let error =
            folders.model().score(&ScoreRequest::new("x".repeat(size), 0)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ContextOverflow);
    }
}

#[tokio::test]
async fn an_unusable_checkpoint_is_named_and_not_run() {
    let cases = [
        ("model_type", serde_json::json!("gpt2"), "only Llama models"),
        ("num_attention_heads", 0.into(), "do not fit together"),
        ("intermediate_size", 21.into(), "config.json implies"),
        ("rope_scaling", serde_json::json!({"type": "yarn"}), "`yarn` is not supported"),
    ];
    for (key, value, expected) in cases {
        let (folders, mut config) = (Folders::new(), tiny_llama::config());
        config[key] = value;
        std::fs::write(folders.checkpoint.path().join("config.json"), config.to_string()).unwrap();
        let error = folders.model().load().await.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    for name in ["../up", "no-owner", "a/b/c"] {
        assert!(Embedded::builder(name, "cache").build().is_err(), "{name}");
    }
}

#[tokio::test]
async fn a_download_states_its_size_resumes_and_happens_once() {
    let folders = Folders::new();
    let checkpoint = folders.checkpoint.path().to_owned();
    let size = std::fs::metadata(checkpoint.join("model.safetensors")).unwrap().len();
    let hub = Server::start(move |head| {
        let name =
            head.split(' ').nth(1).and_then(|path| path.strip_prefix("/me/tiny/resolve/main/"));
        let Some(Ok(bytes)) = name.map(|name| std::fs::read(checkpoint.join(name))) else {
            return response("404 Not Found", "");
        };
        let whole = format!("200 OK\r\ncontent-length: {}", bytes.len());
        match head.lines().find_map(|line| line.strip_prefix("range: bytes=")) {
            None if head.starts_with("head") => response(&whole, ""),
            None => response(&whole, bytes),
            Some("0-") => response(&whole, &bytes[..1000]),
            Some(range) => response(
                "206 Partial Content",
                &bytes[range.trim_end_matches('-').parse().unwrap()..],
            ),
        }
    })
    .await;
    let seen = Arc::new(Mutex::new(Vec::new()));
    let model = |name| {
        let seen = Arc::clone(&seen);
        let builder = Embedded::builder(name, folders.cache.path()).hub_url(&hub.url);
        builder.on_loading(move |loading| seen.lock().unwrap().push(loading)).build().unwrap()
    };

    let logprob = model("me/tiny").score(&ScoreRequest::new("abc", 2)).await.unwrap().logprob();
    assert!((logprob - tiny_llama::logprobs("abc")[1]).abs() < 1e-3);
    let events = std::mem::take(&mut *seen.lock().unwrap());
    assert!(matches!(events[0], Loading::WillDownload { bytes, .. } if bytes == size));
    let is_whole = |it: &Loading| match *it {
        Loading::Downloading { done, total, .. } => (done, total) == (size, size),
        _ => false,
    };
    assert!(events.iter().any(is_whole));
    let requests = hub.received();
    assert!(requests.last().unwrap().0.contains("range: bytes=1000-"));

    model("me/tiny").load().await.unwrap();
    assert_eq!(
        (hub.received().len(), &seen.lock().unwrap()[..]),
        (requests.len(), &[Loading::Reading][..])
    );
    let error = model("me/typo").load().await.unwrap_err().to_string();
    assert!(error.contains("Check the name"), "{error}");
}
