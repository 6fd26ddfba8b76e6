use jig_llm::{ContinueRequest, ErrorKind, HttpModel, ScoreRequest, Scores, TextModel};
use serde_json::{Value, json};

use super::connect;
use crate::server::{Server, response};

/// A model whose server gives these answers in turn.
async fn serve(name: &str, answers: Vec<Value>) -> (HttpModel, Server) {
    let mut answers = answers.into_iter();
    let server = Server::start(move |_| {
        let answer = answers.next().unwrap();
        response(if answer["error"].is_null() { "200 OK" } else { "400 No" }, answer.to_string())
    })
    .await;
    (connect(HttpModel::builder(name), &server), server)
}

fn bodies(server: &Server) -> Vec<Value> {
    server.received().iter().map(|(_, body)| serde_json::from_str(body).unwrap()).collect()
}

fn outline(scores: &Scores) -> Vec<String> {
    scores
        .tokens
        .iter()
        .map(|it| format!("{:?} {} {:?}", it.bytes, it.logprob, it.alternatives))
        .collect()
}

#[tokio::test]
async fn an_echoed_prompt_is_scored_by_bytes_within_the_servers_limit() {
    let logprobs = json!({
        "tokens": ["<s>", "a", " =", "\u{fffd}", "", " a", " next"],
        "token_logprobs": [null, -1, -2, -3, -4, -5, -6],
        "top_logprobs": [null, {}, {" =": -2, "\u{fffd}": -1, " +": -0.5}, {}, {}, {}, {}],
    });
    let answer = json!({"choices": [{"logprobs": logprobs}], "usage": {"prompt_tokens": 6, "completion_tokens": 1}});
    let limit =
        json!({"error": {"message": "Requested prompt logprobs of 100, but the most is 20"}});
    let (model, server) = serve("vllm/m", vec![limit, answer]).await;
    let scores = model.score(&ScoreRequest::new("a =é a", 2).with_alternatives(100)).await.unwrap();
    assert_eq!(
        outline(&scores),
        [r#"1..3 -2 [(" +", -0.5), (" =", -2.0)]"#, "3..4 -3 []", "4..5 -4 []", "5..7 -5 []"]
    );
    assert_eq!(bodies(&server).iter().map(|body| &body["logprobs"]).collect::<Vec<_>>(), [100, 20]);
}

#[tokio::test]
async fn a_server_that_ignores_echo_is_made_to_write_each_token() {
    let ignored = json!({"choices": [{"text": "x", "logprobs": {"content": []}}]});
    let pieces = [json!("a"), json!([195]), json!([169]), json!("!")];
    let tokens: Vec<_> =
        (1..).zip(pieces).map(|(id, piece)| json!({"id": id, "piece": piece})).collect();
    let listed = json!([{"id": 9, "token": "b", "logprob": -1}, {"id": 2, "token": "", "logprob": -2}, {"id": 8, "logprob": -7}]);
    let step =
        json!({"completion_probabilities": [{"id": 4, "logprob": -20, "top_logprobs": listed}]});
    let (model, server) = serve(
        "custom/m",
        vec![ignored, json!({"tokens": tokens}), step.clone(), step.clone(), step],
    )
    .await;
    let scores = model.score(&ScoreRequest::new("aé!", 0).with_alternatives(1)).await.unwrap();
    assert_eq!(
        outline(&scores),
        ["1..2 -2", "2..3 -7", "3..4 -20"].map(|it| format!(r#"{it} [("b", -1.0)]"#))
    );
    let last = &bodies(&server)[4];
    assert_eq!((&last["prompt"], &last["logit_bias"][0][0]), (&json!([1, 2, 3]), &json!(4)));
    assert!(server.received()[4].0.starts_with("post /completion "));
}

#[tokio::test]
async fn a_trailing_space_is_left_for_the_model_to_write() {
    let answer = |text: &str| json!({"choices": [{"text": text, "logprobs": {"token_logprobs": [-1, -0.5]}}]});
    let (model, server) = serve("vllm/m", vec![answer(" x\ny"), answer("(x)"), answer("1")]).await;
    let first =
        model.continue_text(&ContinueRequest::new("return ", 8).with_stop("\n")).await.unwrap();
    assert_eq!((&*first.text, first.logprob), ("x", -1.5));
    assert_eq!(
        model
            .continue_text(&ContinueRequest::new("return ", 8).with_stop("\n"))
            .await
            .unwrap()
            .text,
        "1"
    );
    assert_eq!(
        bodies(&server).iter().map(|body| &body["prompt"]).collect::<Vec<_>>(),
        ["return", "return", "return "]
    );
}

#[tokio::test]
async fn a_server_with_no_log_probabilities_is_named() {
    let plain = json!({"choices": [{"text": "x"}]});
    let (model, _server) =
        serve("ollama/m", vec![plain.clone(), plain, json!({"error": "no such page"})]).await;
    for error in [
        model.continue_text(&ContinueRequest::new("a", 1)).await.unwrap_err(),
        model.score(&ScoreRequest::new("a b", 0)).await.unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains("gives no log-probabilities"), "{error}");
    }
}
