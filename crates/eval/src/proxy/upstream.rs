//! The real endpoint behind the proxy.

use std::time::Duration;

use axum::http::HeaderMap;
use jig_llm::{Api, Price};
use reqwest::{Client, RequestBuilder, Url};
use serde_json::{Value, json};

use crate::Error;

/// The headers of an agent's that choose a version of the protocol. No other is passed on.
const PASSED: &[&str] = &["anthropic-beta", "anthropic-version", "openai-beta"];
/// As long as OpenAI's and Anthropic's own clients wait. A reply that is not streamed can take minutes.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// The model that a [command](crate::WithCommand) gets, whichever it asks for.
#[derive(Clone)]
#[must_use]
pub struct Upstream {
    base: Url,
    pub(super) model: String,
    pub(super) key: Option<String>,
    pub(super) price: Option<Price>,
    client: Client,
}

/// A call that can be metered.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) api: Api,
    ending: &'static str,
}

impl Route {
    pub(super) fn of(path: &str) -> Option<Self> {
        let routes = [
            (Api::Chat, "/chat/completions"),
            (Api::Responses, "/responses"),
            (Api::Messages, "/messages"),
            (Api::Gemini, ":generateContent"),
            (Api::Gemini, ":streamGenerateContent"),
        ];
        let (api, ending) = routes.into_iter().find(|(_, ending)| path.ends_with(ending))?;
        Some(Self { api, ending })
    }
}

impl Upstream {
    /// The model that the server at `base_url` calls `model`.
    pub fn new(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, Error> {
        let base = Url::parse(base_url.as_ref())
            .ok()
            .filter(|it| ["http", "https"].contains(&it.scheme()));
        let base =
            base.ok_or_else(|| Error::Unusable("the base URL is not an http or https URL".into()))?;
        // A redirect would take the key elsewhere.
        let mut client = Client::builder().redirect(reqwest::redirect::Policy::none());
        if matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            client = client.no_proxy();
        }
        let client =
            client.connect_timeout(Duration::from_secs(15)).read_timeout(LONGEST_SILENCE).build();
        let client = client.map_err(|error| Error::Unusable(error.to_string()))?;
        Ok(Self { base, model: model.into(), key: None, price: None, client })
    }

    /// Sets the key, which the command never sees.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()).filter(|it| !it.is_empty()), ..self }
    }

    /// Sets the price, for a server that does not report costs.
    pub fn price(self, price: Price) -> Self {
        Self { price: Some(price), ..self }
    }

    pub(crate) fn model(&self) -> &str {
        &self.model
    }

    /// Its address without any login or query, which can hold a key.
    pub(crate) fn place(&self) -> String {
        format!("{}{}", self.base.origin().ascii_serialization(), self.base.path())
    }

    pub(super) fn request(
        &self,
        route: Route,
        headers: &HeaderMap,
        mut body: Value,
    ) -> RequestBuilder {
        let (mut url, ending) = (self.base.clone(), route.ending);
        let folder = self.base.path().trim_end_matches('/').trim_end_matches(ending);
        let version = match route.api {
            Api::Messages if folder.is_empty() || folder.ends_with("/anthropic") => "/v1",
            Api::Gemini if folder.is_empty() => "/v1beta",
            _ => "",
        };
        if route.api == Api::Gemini {
            url.set_path(&format!("{folder}{version}/models/{}{ending}", self.model));
            if ending.starts_with(":stream") {
                url.query_pairs_mut().append_pair("alt", "sse");
            }
        } else {
            url.set_path(&format!("{folder}{version}{ending}"));
            body["model"] = json!(self.model);
        }
        if route.api == Api::Chat && body.get("stream") == Some(&Value::Bool(true)) {
            body["stream_options"] = json!({"include_usage": true});
        }
        let mut request = self.client.post(url).header("content-type", "application/json");
        for (name, value) in headers.iter().filter(|(name, _)| PASSED.contains(&name.as_str())) {
            request = request.header(name, value);
        }
        let request = match (&self.key, route.api) {
            (None, _) => request,
            (Some(key), Api::Messages) => request.header("x-api-key", key),
            (Some(key), Api::Gemini) => request.header("x-goog-api-key", key),
            (Some(key), _) => request.bearer_auth(key),
        };
        request.body(body.to_string())
    }
}

impl std::fmt::Debug for Upstream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Upstream").field(&self.place()).field(&self.model).finish()
    }
}
