//! Web search behind one trait.

mod brave;
mod searxng;

use std::time::Duration;

use async_trait::async_trait;
pub use brave::Brave;
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Client, redirect};
pub use searxng::Searxng;
use serde::de::DeserializeOwned;
use url::Url;

use super::hosts::authority;
use super::{Error, USER_AGENT, body};

const TIMEOUT: Duration = Duration::from_secs(20);
const MOST_BYTES: usize = 4 << 20;

/// A search service. [`search_tool`](super::search_tool) offers one to a model.
#[async_trait]
pub trait Search: Send + Sync {
    /// The results, best first. A service of your own fails with [`Error::Search`].
    async fn search(&self, query: &Query) -> Result<Vec<Hit>, Error>;
}

#[async_trait]
impl<T: Search + ?Sized> Search for std::sync::Arc<T> {
    async fn search(&self, query: &Query) -> Result<Vec<Hit>, Error> {
        T::search(self, query).await
    }
}

#[async_trait]
impl<T: Search + ?Sized> Search for Box<T> {
    async fn search(&self, query: &Query) -> Result<Vec<Hit>, Error> {
        T::search(self, query).await
    }
}

/// What to search for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The words.
    pub text: String,
    /// The most results to give.
    pub max_hits: usize,
}

impl Query {
    /// A search for eight results.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), max_hits: 8 }
    }

    /// Sets the most results to give.
    #[must_use]
    pub fn with_max_hits(self, max_hits: usize) -> Self {
        Self { max_hits, ..self }
    }
}

/// One result of a search, in plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The page's title.
    pub title: String,
    /// Where the page is.
    pub url: String,
    /// An excerpt, which may be empty.
    pub snippet: String,
}

impl Hit {
    /// A result with these parts.
    pub fn new(
        title: impl Into<String>,
        url: impl Into<String>,
        snippet: impl Into<String>,
    ) -> Self {
        Self { title: title.into(), url: url.into(), snippet: snippet.into() }
    }
}

/// A JSON API that the user chose, so the allowlist has no say. It follows no redirect, which
/// would carry the key elsewhere.
#[derive(Clone)]
struct Endpoint {
    client: Client,
    url: Url,
}

impl Endpoint {
    /// `path` is added to `base`, unless that already ends with it.
    fn new(base: &str, path: &str, headers: HeaderMap) -> Result<Self, Error> {
        let url = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| Error::config("search.url", "not an http(s) URL"))?;
        let prefix = url.path().trim_end_matches('/').trim_end_matches(path).to_owned();
        url.set_path(&(prefix + path));
        let mut client = Client::builder().user_agent(USER_AGENT).default_headers(headers);
        if crate::net::is_loopback(&url) {
            client = client.no_proxy();
        }
        let client = client.redirect(redirect::Policy::none()).build();
        Ok(Self { client: client.map_err(|e| Error::unreachable(&authority(&url), e))?, url })
    }

    /// An error never quotes the body, in which a service may repeat the key.
    async fn get<T: DeserializeOwned>(
        &self,
        query: &[(&str, &str)],
        advice: fn(u16) -> &'static str,
    ) -> Result<T, Error> {
        let (host, mut url) = (authority(&self.url), self.url.clone());
        url.query_pairs_mut().extend_pairs(query);
        let exchange = async {
            let response = self.client.get(url).header(ACCEPT, "application/json").send().await;
            let response = response.map_err(|error| Error::unreachable(&host, error))?;
            match response.status() {
                status if status.is_success() => body::read(response, MOST_BYTES).await,
                status => Err(Error::status(&host, status, advice(status.as_u16()))),
            }
        };
        let bytes = tokio::time::timeout(TIMEOUT, exchange).await;
        serde_json::from_slice(&bytes.map_err(|_| Error::TimedOut(TIMEOUT))??)
            .map_err(|_| Error::Search(format!("{host} did not answer with search results")))
    }
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&authority(&self.url))
    }
}
