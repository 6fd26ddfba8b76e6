//! Raw completion, with log-probabilities.

mod echo;
mod stepwise;

use async_trait::async_trait;
use serde_json::{Value, json};
use tracing::Instrument;

use super::exchange::Exchange;
use super::provider::quirks::Scoring;
use super::{HttpModel, span};
use crate::decode::fault::Fault;
use crate::{
    Continuation, ContinueRequest, Error, ErrorKind, ScoreRequest, Scores, TextModel, Usage,
};

const OPERATION: &str = "text_completion";

/// It needs a server with `/completions` that gives log-probabilities, as llama.cpp and vLLM do.
#[async_trait]
impl TextModel for HttpModel {
    fn name(&self) -> &str {
        &self.endpoint.name
    }

    async fn continue_text(&self, request: &ContinueRequest) -> Result<Continuation, Error> {
        let &ContinueRequest { ref text, max_tokens, ref stop } = request;
        let (span, mut exchange) =
            (span::open(&self.endpoint, OPERATION), Exchange::start(self, false));
        let outcome =
            heal(self, &mut exchange, text, max_tokens, stop).instrument(span.clone()).await;
        let outcome = outcome.map_err(|fault| exchange.error(&fault));
        span::close(&span, outcome.as_ref().map(|continuation| continuation.usage));
        outcome
    }

    async fn score(&self, request: &ScoreRequest) -> Result<Scores, Error> {
        let &ScoreRequest { ref text, from, alternatives } = request;
        if from >= text.len() {
            return Ok(Scores::default());
        }
        let (span, mut exchange) =
            (span::open(&self.endpoint, OPERATION), Exchange::start(self, false));
        let scoring = async {
            if self.endpoint.profile.quirks.scoring != Some(Scoring::Stepwise)
                && let Some(scores) =
                    echo::score(self, &mut exchange, text, from, alternatives).await?
            {
                return Ok(scores);
            }
            stepwise::score(self, &mut exchange, text, from, alternatives).await
        };
        let outcome = scoring.instrument(span.clone()).await;
        let outcome = outcome.map_err(|fault| exchange.error(&fault));
        span::close(&span, outcome.as_ref().map(|scores| scores.usage));
        outcome
    }
}

/// A space belongs to the word after it. As a token of its own it would mislead the model, so the
/// model is first left to write it.
async fn heal(
    model: &HttpModel,
    exchange: &mut Exchange<'_>,
    text: &str,
    max_tokens: usize,
    stop: &str,
) -> Result<Continuation, Fault> {
    if max_tokens == 0 {
        return Ok(Continuation::default());
    }
    let Some(shorter) = text.strip_suffix(' ').filter(|it| !it.is_empty()) else {
        return complete(model, exchange, text, max_tokens, stop).await;
    };
    let mut first = complete(model, exchange, shorter, max_tokens, stop).await?;
    if first.text.starts_with(' ') {
        first.text.remove(0);
        return Ok(first);
    }
    let mut second = complete(model, exchange, text, max_tokens, stop).await?;
    second.usage += first.usage;
    Ok(second)
}

async fn complete(
    model: &HttpModel,
    exchange: &mut Exchange<'_>,
    text: &str,
    max_tokens: usize,
    stop: &str,
) -> Result<Continuation, Fault> {
    let mut body = completion(model, text, max_tokens, 1);
    if !stop.is_empty() {
        body["stop"] = json!([stop]);
    }
    let answer = exchange.json(model.endpoint.address.join("completions"), Some(&body)).await?;
    let choice = &answer["choices"][0];
    let words = choice["text"].as_str().ok_or_else(|| Fault::NotAReply(answer.to_string()))?;
    // llama.cpp lists tokens as Chat Completions does.
    let listed = list(&choice["logprobs"]["content"]).iter().map(|token| &token["logprob"]);
    let logprobs: Vec<f32> =
        list(&choice["logprobs"]["token_logprobs"]).iter().chain(listed).map(logprob).collect();
    if logprobs.is_empty() && !words.is_empty() {
        return Err(no_logprobs(model));
    }
    let end = words.find(stop).filter(|_| !stop.is_empty()).unwrap_or(words.len());
    Ok(Continuation {
        text: words[..end].to_owned(),
        logprob: logprobs.iter().sum(),
        usage: usage(&answer),
    })
}

fn completion(model: &HttpModel, text: &str, max_tokens: usize, logprobs: usize) -> Value {
    json!({
        "model": model.endpoint.model,
        "prompt": text,
        "max_tokens": max_tokens,
        "temperature": 0,
        "logprobs": logprobs,
    })
}

fn usage(answer: &Value) -> Usage {
    let usage = &answer["usage"];
    let cached = &usage["prompt_tokens_details"]["cached_tokens"];
    let [input, cached, output] = [&usage["prompt_tokens"], cached, &usage["completion_tokens"]]
        .map(|it| it.as_u64().unwrap_or(0));
    Usage::new(input, cached, output)
}

fn no_logprobs(model: &HttpModel) -> Fault {
    let name = &model.endpoint.name;
    let message = format!("the server of {name} gives no log-probabilities: use llama.cpp or vLLM");
    Fault::Config(Error::new(ErrorKind::Config, message))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// JSON has no minus infinity, so servers send null. vLLM's floor is used, which sums safely.
fn logprob(value: &Value) -> f32 {
    value.as_f64().unwrap_or(f64::MIN).max(-9999.0) as f32
}

/// The best `count` of the alternatives that are text by themselves.
fn best<'a>(all: impl Iterator<Item = (&'a str, f32)>, count: usize) -> Vec<(String, f32)> {
    let mut all: Vec<_> = all.filter(|(text, _)| is_text(text)).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all.into_iter().take(count).map(|(text, logprob)| (text.to_owned(), logprob)).collect()
}

/// A token that holds part of a character is shown as nothing, or as the replacement character.
fn is_text(token: &str) -> bool {
    !token.is_empty() && !token.contains(char::REPLACEMENT_CHARACTER)
}
