use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use tracing::{Instrument, Span};

use super::encode::{self, Plan};
use super::endpoint::{self, Endpoint};
use super::exchange::Exchange;
use super::provider::quirks::SchemaMode;
use super::secret::Secret;
use super::{HttpModelBuilder, span};
use crate::decode::fault::Fault;
use crate::{
    Api, Capabilities, Error, Finish, Model, OnDelta, Part, Reply, ReplyDecoder, Request, Usage,
};

/// Prose takes about four, and code fewer.
const MOST_BYTES_PER_TOKEN: u64 = 7;
/// No server's context is so small that a shorter prompt would be cut.
const LEAST_CUT_PROMPT_BYTES: u64 = 4096;

/// A model behind an HTTP endpoint, in any [`Api`]. Clones share their connections.
///
/// It makes one attempt at each call: wrap it in [layers](crate::layers) for more. Against
/// llama.cpp or vLLM it is also a [`TextModel`](crate::TextModel).
///
/// ```
/// use jig_llm::{HttpModel, Model};
///
/// let model = HttpModel::builder("custom/qwen3").base_url("http://localhost:8000/v1").build()?;
/// assert_eq!(model.name(), "custom/qwen3");
/// # Ok::<(), jig_llm::Error>(())
/// ```
#[derive(Clone)]
pub struct HttpModel {
    pub(super) endpoint: Arc<Endpoint>,
    pub(super) key: Option<Secret>,
}

impl HttpModel {
    /// Starts on the model `PROVIDER/MODEL`, or on a provider's default model given `PROVIDER`.
    pub fn builder(name: impl Into<String>) -> HttpModelBuilder {
        HttpModelBuilder::new(name.into())
    }

    /// The same model with another key. It is cheap, and shares the connections.
    #[must_use]
    pub fn for_api_key(&self, key: impl AsRef<str>) -> Self {
        Self { endpoint: Arc::clone(&self.endpoint), key: endpoint::key(key.as_ref()) }
    }

    /// The protocol that it speaks.
    pub fn api(&self) -> Api {
        self.endpoint.profile.api
    }

    /// Whether its address is on this machine.
    pub fn is_local(&self) -> bool {
        super::address::is_loopback(&self.endpoint.address.to_string())
    }

    /// Whether its provider is known to give what [`TextModel`](crate::TextModel) needs. For any
    /// other, the ways of llama.cpp and vLLM are both tried.
    pub fn scores_text(&self) -> bool {
        self.endpoint.profile.quirks.scoring.is_some()
    }

    /// The ids of the models that the endpoint serves, up to a thousand. It costs nothing, and
    /// most providers check the key.
    pub async fn list_models(&self) -> Result<Vec<String>, Error> {
        let mut url = self.endpoint.address.join("models");
        match self.api() {
            Api::Messages => drop(url.query_pairs_mut().append_pair("limit", "1000")),
            Api::Gemini => drop(url.query_pairs_mut().append_pair("pageSize", "1000")),
            Api::Chat | Api::Responses => {}
        }
        let mut exchange = Exchange::start(self, false);
        let json = exchange.json(url, None).await.map_err(|fault| exchange.error(&fault))?;
        // Ollama's list is null until a model has been pulled.
        let list = json.get("data").or(json.get("models")).or(json.is_array().then_some(&json));
        let list = list.ok_or_else(|| exchange.error(&Fault::NotAReply(json.to_string())))?;
        let ids = (list.as_array().into_iter().flatten())
            .filter_map(|model| model["id"].as_str().or(model["name"].as_str()));
        Ok(ids.map(|id| id.trim_start_matches("models/").to_owned()).collect())
    }

    async fn call(
        &self,
        request: &Request,
        stream: bool,
        out: OnDelta<'_>,
    ) -> Result<Reply, Error> {
        let span = span::open(&self.endpoint, "chat");
        span.record("gen_ai.conversation.id", request.conversation.as_deref());
        span.record("gen_ai.request.max_tokens", request.max_output_tokens);
        span.record("gen_ai.request.temperature", request.temperature);
        let outcome = self.converse(request, stream, out, &span).instrument(span.clone()).await;
        if let Ok(reply) = &outcome {
            span.record("gen_ai.response.finish_reasons", json!([reply.finish]).to_string());
        }
        span::close(&span, outcome.as_ref().map(|reply| reply.usage));
        outcome
    }

    async fn converse(
        &self,
        request: &Request,
        stream: bool,
        out: OnDelta<'_>,
        span: &Span,
    ) -> Result<Reply, Error> {
        let endpoint = &*self.endpoint;
        let url = endpoint.address.conversation(self.api(), &endpoint.model, stream);
        let mut exchange = Exchange::start(self, stream);
        let mut echoes = true;
        let (response, cap) = loop {
            let plan = Plan::new(endpoint, request, stream, echoes)?;
            let body = encode::body(&plan);
            match exchange.send(url.clone(), Some(&body), Some(&plan.conversation)).await {
                Ok(response) => break (response, plan.cap),
                // History was rewritten, or the key changed. The refusal cost nothing.
                Err(Fault::Reported(failure)) if echoes && failure.blames_reasoning() => {
                    echoes = false
                }
                Err(Fault::Reported(mut failure)) => {
                    failure.cap = plan.cap;
                    return Err(exchange.error(&Fault::Reported(failure)));
                }
                Err(fault) => return Err(exchange.error(&fault)),
            }
        };

        let mut decoder =
            ReplyDecoder::for_turn(self.api(), endpoint.name.clone(), request.messages.len());
        let outcome = exchange.read_reply(response, &mut decoder, out).await;
        let (id, model) = decoder.identity();
        span.record("gen_ai.response.id", id).record("gen_ai.response.model", model);
        let mut reply = outcome.map_err(|fault| decoder.with_remains(exchange.error(&fault)))?;
        // On Responses, llama.cpp and Ollama call a reply completed even when the cap has cut it.
        let is_at_cap = cap.is_some_and(|cap| reply.usage.output == u64::from(cap));
        if is_at_cap && self.api() == Api::Responses && reply.finish != Finish::Filtered {
            reply.finish = Finish::Length;
        }
        if reply.usage.total() == 0 {
            // A server that counts nothing must not slip past every budget.
            reply.usage =
                Usage { cost: reply.usage.cost, ..Usage::estimate(request, &reply.message) };
        }
        reply.warnings.extend(self.cut_prompt_warning(request, reply.usage));
        Ok(reply)
    }

    fn cut_prompt_warning(&self, request: &Request, usage: Usage) -> Option<String> {
        let advice = self.endpoint.profile.quirks.cut_prompt_advice.as_ref()?;
        let parts = request.messages.iter().flat_map(|message| &message.parts);
        let texts = parts.filter_map(|part| match part {
            Part::Text(text) => Some(text),
            Part::ToolResult(result) => Some(&result.text),
            _ => None,
        });
        // Runs of white space take few tokens, so they count as one byte.
        let words = texts.flat_map(|text| text.split_whitespace());
        let bytes: u64 = words.map(|word| word.len() as u64 + 1).sum();
        let is_cut = bytes >= LEAST_CUT_PROMPT_BYTES && bytes / MOST_BYTES_PER_TOKEN > usage.input;
        is_cut.then(|| {
            let (read, sent) = (usage.input, bytes / 4);
            format!("the server read only {read} tokens of a prompt of about {sent}: {advice}")
        })
    }
}

#[async_trait]
impl Model for HttpModel {
    fn name(&self) -> &str {
        &self.endpoint.name
    }

    fn capabilities(&self) -> Capabilities {
        let profile = &self.endpoint.profile;
        Capabilities {
            native_schema: profile.quirks.schema == SchemaMode::Native,
            context_tokens: profile.context_tokens,
            ..Capabilities::default()
        }
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        self.call(request, true, on_delta).await
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        self.call(request, false, &mut |_| {}).await
    }
}

impl std::fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("HttpModel").field("name", &self.endpoint.name))
            .field("api", &self.api())
            .field("address", &self.endpoint.address)
            .finish_non_exhaustive()
    }
}
