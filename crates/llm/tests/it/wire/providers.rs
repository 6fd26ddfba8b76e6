use jig_llm::{Api, ErrorKind, HttpModel, Model, Provider};
use serde_json::json;

use super::{KEY, question, sent_by, serve};
use crate::server::{Server, response};

#[test]
fn every_hosted_provider_has_a_default_model_of_known_size() {
    let hosted = Provider::all().iter().filter(|provider| provider.default_model().is_some());
    let built = hosted.map(|provider| {
        let model = HttpModel::builder(provider.name()).api_key(KEY).build().unwrap();
        assert!(
            model.capabilities().context_tokens >= Some(131_072) && !model.is_local(),
            "{model:?}"
        );
        format!("{} {}", provider.name(), model.api())
    });
    let expected = "openai responses, anthropic messages, gemini gemini, openrouter chat, deepseek chat, \
        groq chat, nvidia chat, deepinfra chat, opencode chat";
    assert_eq!(built.collect::<Vec<_>>().join(", "), expected);

    let local = HttpModel::builder("vllm/deepseek-v4-flash").build().unwrap();
    assert_eq!(
        (local.capabilities().context_tokens, local.is_local(), local.scores_text()),
        (None, true, true)
    );
}

#[tokio::test]
async fn each_protocol_has_its_own_path_and_key_header() {
    for (name, base, path, header) in [
        ("groq", "/v1/chat/completions", "/v1/chat/completions", "authorization: bearer "),
        ("openai", "/v1/?api-version=1", "/v1/responses?api-version=1", "authorization: bearer "),
        ("anthropic", "", "/v1/messages", "x-api-key: "),
        ("opencode/qwen3.8-max", "/go/v1", "/go/v1/messages", "authorization: bearer "),
        (
            "gemini/models/m",
            "",
            "/v1beta/models/m:streamgeneratecontent?alt=sse",
            "x-goog-api-key: ",
        ),
    ] {
        let server = Server::start(|_| response("400 No", "")).await;
        let model =
            HttpModel::builder(name).base_url(format!("{}{base}", server.url)).api_key("first");
        model.build().unwrap().for_api_key(KEY).stream(&question(), &mut |_| {}).await.unwrap_err();
        let (head, _) = &server.received()[0];
        assert!(
            head.starts_with(&format!("post {path} ")) && head.contains(&format!("{header}{KEY}")),
            "{head}"
        );
        assert_eq!(head.contains("anthropic-version: 2023-06-01"), path.ends_with("messages"));
        assert!(!head.contains("first"), "{head}");
    }
}

#[tokio::test]
async fn a_provider_is_added_in_configuration() {
    let text = r#"
        base_url = "https://models.example/v1"
        key_variables = ["ACME_KEY"]
        default_model = "coder"
        headers = { x-team = "blue" }
        body = { seed = 1 }
        quirks = { key_headers = ["api-key"], cap_field = "max_new_tokens" }
        models = [{ matches = ["big-*"], api = "messages", context_tokens = 500 }]
    "#;
    let provider = toml::from_str::<Provider>(text).unwrap().with_name("acme");
    let builder = |name: &str| HttpModel::builder(name).provider(provider.clone());
    let mut request = question();
    request.max_output_tokens = Some(9);
    let (head, body) = sent_by(builder("acme"), &request).await;
    assert!(
        head.contains(&format!("api-key: {KEY}"))
            && head.contains("x-team: blue")
            && !head.contains("bearer")
    );
    assert_eq!(
        [&body["model"], &body["seed"], &body["max_new_tokens"]],
        [&json!("coder"), &json!(1), &json!(9)]
    );
    let big = builder("acme/big-1").api_key(KEY).build().unwrap();
    assert_eq!((big.api(), big.capabilities().context_tokens), (Api::Messages, Some(500)));
    assert_eq!(
        builder("acme").build().unwrap_err().to_string(),
        "acme/coder needs a key: set ACME_KEY"
    );
}

#[test]
fn configuration_under_a_built_in_name_extends_that_provider() {
    let own: Provider =
        toml::from_str("base_url = 'https://gateway.example/v1'\ncontext_tokens = 7").unwrap();
    let builder =
        HttpModel::builder("deepseek").provider(own.with_name("deepseek")).api(Api::Messages);
    let model = builder.api_key(KEY).build().unwrap();
    assert_eq!(
        (model.name(), model.capabilities().context_tokens),
        ("deepseek/deepseek-flash", Some(7))
    );
    assert!(format!("{model:?}").contains("https://gateway.example"));
}

#[test]
fn mistakes_in_a_provider_are_named() {
    for (text, expected) in [
        ("base = 'x'", "unknown field `base`"),
        ("api = 'soap'", "unknown variant `soap`"),
        ("quirks = { ecko = 'never' }", "unknown field `ecko`"),
        ("models = [{ matches = ['*'], quirks = { echo = 'often' } }]", "unknown variant `often`"),
    ] {
        let error = toml::from_str::<Provider>(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn mistakes_in_the_options_are_named() {
    let cases = [
        (HttpModel::builder("gpt-4"), "unknown provider `gpt-4`"),
        (HttpModel::builder("ollama"), "name a model"),
        (HttpModel::builder("custom/m"), "needs a base URL"),
        (HttpModel::builder("groq").api_key(" "), "set GROQ_API_KEY"),
        (
            HttpModel::builder("vllm/m").base_url("me:secret@localhost:1"),
            "`localhost:1` is not an http",
        ),
        (HttpModel::builder("groq").api_key("a\nb"), "character"),
        (HttpModel::builder("vllm/m").header("Token: secret", ""), "starts `Token` is not valid"),
    ];
    for (builder, expected) in cases {
        let error = builder.build().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn models_are_listed() {
    for (name, body, expected) in [
        ("groq", json!({"data": [{"id": "a/b"}]}), &["a/b"][..]),
        ("gemini", json!({"models": [{"name": "models/g"}]}), &["g"]),
        ("ollama/m", json!({"data": null}), &[]),
    ] {
        assert_eq!(serve(name, "200 OK", body).await.0.list_models().await.unwrap(), expected);
    }
    let error = serve("groq", "401 No", "").await.0.list_models().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Auth);
}

#[test]
fn a_parsed_provider_builds_on_its_namesake_and_a_mistake_quotes_no_line() {
    let text = "\u{feff}# Ours\r\ndefault_model = 'coder'\r\n";
    let provider = Provider::parse("groq", text).unwrap();
    assert_eq!(provider.default_model(), Some("coder"));
    assert_eq!(provider.base_url(), Provider::named("groq").unwrap().base_url());

    let error = Provider::parse("acme", "api = 'chat'\nheaders = { x-key = 'sk-1' \"").unwrap_err();
    assert!(error.message().starts_with("the provider `acme`, line 2: "), "{error}");
    assert!(!format!("{error:?}").contains("sk-1"));
}

#[test]
fn a_blank_model_is_no_model() {
    for (name, default) in [("acme", ""), ("acme", " "), ("acme/ ", "")] {
        let text = format!("base_url = 'http://localhost:1'\ndefault_model = '{default}'");
        let builder = HttpModel::builder(name).provider(Provider::parse("acme", &text).unwrap());
        assert_eq!(builder.build().unwrap_err().message(), "name a model: acme/MODEL");
    }
}
