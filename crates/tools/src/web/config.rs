use serde::{Deserialize, Serialize};

/// What a model may reach on the web. The default is nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Hosts to fetch from: `docs.rs`, `*.python.org`, `127.0.0.1:8080`, or `*` for any public one.
    pub allow: Vec<String>,
    /// More hosts, each named in full, that may resolve to an address that is not public.
    pub allow_private: Vec<String>,
    /// The variable that holds the URL of a proxy to fetch through. Without it, none is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy_env: Option<String>,
    /// The largest body to fetch, counted after decompression too.
    pub max_bytes: usize,
    /// The time for one fetch, with its redirects and its conversion to text. In a file it is
    /// `timeout`.
    #[serde(rename = "timeout")]
    pub timeout_seconds: u64,
    /// The service behind `web_search`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<SearchConfig>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            allow: Vec::new(),
            allow_private: Vec::new(),
            proxy_env: None,
            max_bytes: 10 << 20,
            timeout_seconds: 30,
            search: None,
        }
    }
}

/// A search service.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "service", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum SearchConfig {
    /// A SearXNG instance with the `json` format turned on.
    #[non_exhaustive]
    Searxng {
        /// The instance's address.
        url: String,
    },
    /// The Brave Search API.
    #[non_exhaustive]
    Brave {
        /// The variable that holds the key; `BRAVE_API_KEY` unless set.
        #[serde(default = "brave_key_env")]
        key_env: String,
        /// A gateway to use in place of Brave's own address.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        url: Option<String>,
    },
}

impl SearchConfig {
    /// The SearXNG instance at `url`.
    pub fn searxng(url: impl Into<String>) -> Self {
        Self::Searxng { url: url.into() }
    }

    /// Brave's own service, with the key in `BRAVE_API_KEY`.
    pub fn brave() -> Self {
        Self::Brave { key_env: brave_key_env(), url: None }
    }
}

fn brave_key_env() -> String {
    "BRAVE_API_KEY".into()
}
