use async_trait::async_trait;
use reqwest::header::HeaderMap;
use serde::Deserialize;

use super::{Endpoint, Error, Hit, Query, Search};

/// A SearXNG instance.
#[derive(Clone, Debug)]
pub struct Searxng(Endpoint);

#[derive(Deserialize)]
struct Answer {
    results: Vec<Found>,
    /// Each is an engine's name and what went wrong with it.
    #[serde(default)]
    unresponsive_engines: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Found {
    url: Option<String>,
    title: Option<String>,
    content: Option<String>,
}

impl Searxng {
    /// The instance at `url`, which must have `json` among its `search.formats`.
    pub fn new(url: &str) -> Result<Self, Error> {
        Endpoint::new(url, "/search", HeaderMap::new()).map(Self)
    }
}

#[async_trait]
impl Search for Searxng {
    async fn search(&self, query: &Query) -> Result<Vec<Hit>, Error> {
        let (query, limit) = (query.text.as_str(), query.max_hits);
        let answer: Answer = self.0.get(&[("q", query), ("format", "json")], advice).await?;
        if answer.results.is_empty() && !answer.unresponsive_engines.is_empty() {
            let engines: Vec<_> =
                answer.unresponsive_engines.iter().map(|e| e.join(": ")).collect();
            return Err(Error::Search(format!("no results, and {}", engines.join(", "))));
        }
        let hit = |Found { url, title, content }| {
            Some(Hit::new(title.unwrap_or_default(), url?, content.unwrap_or_default()))
        };
        Ok(answer.results.into_iter().filter_map(hit).take(limit).collect())
    }
}

fn advice(status: u16) -> &'static str {
    match status {
        403 => ": the instance must list json under search.formats in its settings.yml",
        429 => ": the instance's limiter refused the request",
        _ => "",
    }
}
