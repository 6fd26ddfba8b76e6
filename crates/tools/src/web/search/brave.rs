use async_trait::async_trait;
use reqwest::header::{HeaderMap, HeaderValue};
use serde::Deserialize;

use super::{Endpoint, Error, Hit, Query, Search};
use crate::web::convert::fragment_text;

const MOST_RESULTS: usize = 20;
const MOST_QUERY_CHARACTERS: usize = 400;
const MOST_QUERY_WORDS: usize = 50;

/// The Brave Search API.
#[derive(Clone, Debug)]
pub struct Brave(Endpoint);

#[derive(Deserialize)]
struct Answer {
    /// Absent when nothing was found.
    web: Option<Web>,
}

#[derive(Deserialize)]
struct Web {
    results: Vec<Found>,
}

#[derive(Deserialize)]
struct Found {
    url: String,
    title: String,
    description: Option<String>,
}

impl Brave {
    /// Brave's own service.
    pub fn new(key: &str) -> Result<Self, Error> {
        Self::at("https://api.search.brave.com", key)
    }

    /// A gateway at `url` that speaks the same API.
    pub fn at(url: &str, key: &str) -> Result<Self, Error> {
        let key = HeaderValue::from_str(key.trim()).ok().filter(|key| !key.is_empty());
        let mut key = key.ok_or_else(|| {
            Error::config("search.key_env", "the key is empty or holds a control character")
        })?;
        key.set_sensitive(true);
        let mut headers = HeaderMap::new();
        headers.insert("x-subscription-token", key);
        Endpoint::new(url, "/res/v1/web/search", headers).map(Self)
    }
}

#[async_trait]
impl Search for Brave {
    async fn search(&self, query: &Query) -> Result<Vec<Hit>, Error> {
        let (query, limit) = (query.text.as_str(), query.max_hits);
        if query.chars().count() > MOST_QUERY_CHARACTERS
            || query.split_whitespace().count() > MOST_QUERY_WORDS
        {
            return Err(Error::Search(format!(
                "shorten the query to {MOST_QUERY_WORDS} words and {MOST_QUERY_CHARACTERS} characters"
            )));
        }
        let count = limit.clamp(1, MOST_RESULTS).to_string();
        let parameters = [
            ("q", query),
            ("count", &count),
            ("result_filter", "web"),
            ("text_decorations", "false"),
        ];
        let answer: Answer = self.0.get(&parameters, advice).await?;
        let hit = |found: Found| {
            // Descriptions are HTML, titles are not: one may well hold `Vec<T>`.
            let description: String =
                found.description.unwrap_or_default().chars().take(2000).collect();
            Hit::new(found.title, found.url, fragment_text(&description))
        };
        Ok(answer.web.into_iter().flat_map(|web| web.results).take(limit).map(hit).collect())
    }
}

fn advice(status: u16) -> &'static str {
    match status {
        401 | 403 | 422 => ": check the key",
        402 | 429 => ": the plan's rate or quota is used up",
        _ => "",
    }
}
