//! Against llama.cpp's server and the LiteLLM proxy, which `scripts/real-servers` starts.

use jig_llm::{
    Api, ContinueRequest, Delta, ErrorKind, Finish, HttpModel, Message, Model, OutputSchema, Part,
    Reply, Request, Role, ScoreRequest, TextModel, ToolCall, ToolChoice, ToolSpec,
};
use serde_json::{Value, json};

fn model(api: Api) -> HttpModel {
    let (name, server) = match api {
        Api::Gemini => ("custom/small", "JIG_LITELLM_URL"),
        _ => ("llamacpp/small", "JIG_LLAMA_URL"),
    };
    let builder = HttpModel::builder(name).api(api).base_url(std::env::var(server).unwrap());
    builder.api_key(std::env::var("JIG_SERVERS_KEY").unwrap()).build().unwrap()
}

fn request(prompt: &str, cap: u32) -> Request {
    let mut request = Request::new([Message::user(prompt)]);
    (request.max_output_tokens, request.temperature) = (Some(cap), Some(0.0));
    request
}

async fn ask(api: Api, stream: bool, request: &Request) -> Reply {
    let (model, mut heard) = (model(api), String::new());
    let mut hear = |delta: Delta<'_>| {
        if let Delta::Text(text) = delta {
            heard.push_str(text);
        }
    };
    let reply =
        if stream { model.stream(request, &mut hear).await } else { model.complete(request).await };
    let reply = reply.unwrap_or_else(|error| panic!("{api}, stream {stream}: {error}"));
    assert!(!reply.usage.is_estimate, "{api} {reply:?}");
    assert!(!stream || heard == reply.message.text(), "{api}: {heard} {reply:?}");
    reply
}

fn each_way() -> impl Iterator<Item = (Api, bool)> {
    Api::ALL.iter().flat_map(|&api| [(api, false), (api, true)])
}

#[tokio::test]
#[ignore = "needs the servers"]
async fn every_protocol_answers_and_counts() {
    for (api, stream) in each_way() {
        let reply = ask(api, stream, &request("What is the capital of France?", 16)).await;
        assert!(reply.message.text().contains("Paris"), "{api} {reply:?}");
        assert!(reply.usage.input > 0 && reply.usage.output > 0, "{api} {reply:?}");
    }
}

#[tokio::test]
#[ignore = "needs the servers"]
async fn every_protocol_carries_a_two_turn_tool_conversation() {
    let city = json!({"type": "string", "enum": ["Bern", "Rome", "Oslo"]});
    let parameters = json!({"type": "object", "properties": {"city": city}, "required": ["city"]});
    // So small a model calls a tool only after it has seen that done.
    let examples = [("Bern", "It is raining."), ("Rome", "It is sunny.")].map(|(city, weather)| {
        let call = ToolCall::new(city, "weather", json!({"city": city}));
        let result = Message::results([call.result(Ok(weather.into()))]);
        let call = Message::new(Role::Assistant, [Part::ToolCall(call)]);
        [Message::user(format!("Weather in {city}?")), call, result, Message::assistant(weather)]
    });
    for (api, stream) in each_way() {
        let mut request = request("Weather in Oslo?", 48);
        request.messages.splice(..0, examples.concat());
        request.tools.push(ToolSpec::new("weather", "The weather in a city", parameters.clone()));
        request.tool_choice = ToolChoice::Required;
        let first = ask(api, stream, &request).await;
        let call = first.message.tool_calls().next().unwrap_or_else(|| panic!("{api} {first:?}"));
        assert_eq!((&*call.name, &call.arguments), ("weather", &json!({"city": "Oslo"})), "{api}");
        assert_eq!(first.finish, Finish::ToolCalls, "{api}");

        // What it makes of the result is anyone's guess, but the count shows that it was read.
        let result = Message::results([call.result(Ok("snow ".repeat(100)))]);
        request.messages.extend([first.message, result]);
        request.max_output_tokens = Some(16);
        request.tool_choice = ToolChoice::Auto;
        let second = ask(api, stream, &request).await;
        assert!(second.usage.input > first.usage.input + 100, "{api} {second:?}");
    }
}

#[tokio::test]
#[ignore = "needs the servers"]
async fn a_schema_is_enforced() {
    let mut request = request("Is snow white?", 32);
    let schema = json!({"type": "object", "properties": {"is_so": {"type": "boolean"}}});
    request.output_schema = Some(OutputSchema::new("verdict", schema));
    let answer: Value =
        serde_json::from_str(&ask(Api::Chat, true, &request).await.message.text()).unwrap();
    assert!(answer["is_so"].is_boolean(), "{answer}");
}

#[tokio::test]
#[ignore = "needs the servers"]
async fn errors_are_classified() {
    for &api in Api::ALL {
        let error = model(api).complete(&request(&"word ".repeat(3000), 16)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ContextOverflow, "{api}: {error}");
    }
    for api in [Api::Chat, Api::Responses, Api::Messages] {
        let error = model(api).for_api_key("wrong").complete(&request("Hi", 16)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Auth, "{api}: {error}");
    }
    assert_eq!(model(Api::Chat).list_models().await.unwrap(), ["small"]);
}

#[tokio::test]
#[ignore = "needs the servers"]
async fn raw_text_is_continued_and_scored() {
    let (model, start) = (model(Api::Chat), "def add(a, b):\n    return ");
    let rest = model.continue_text(&ContinueRequest::new(start, 8).with_stop("\n")).await.unwrap();
    assert_eq!(rest.text, "a + b");
    let right = model
        .score(&ScoreRequest::new(format!("{start}a + b"), start.len()).with_alternatives(5))
        .await
        .unwrap();
    assert!((right.logprob() - rest.logprob).abs() < 0.2, "{right:?} {rest:?}");
    assert_eq!(right.tokens[1].alternatives[0], (" +".to_owned(), right.tokens[1].logprob));

    let text = format!("{start}a 🦀 b");
    let wrong = model.score(&ScoreRequest::new(&text, start.len())).await.unwrap();
    assert!(wrong.logprob() < right.logprob() - 10.0, "{wrong:?}");
    assert!(wrong.tokens.windows(2).all(|pair| pair[0].bytes.end == pair[1].bytes.start));
    assert_eq!(
        (wrong.tokens[0].bytes.start, wrong.tokens.last().unwrap().bytes.end),
        (start.len() - 1, text.len())
    );
}
