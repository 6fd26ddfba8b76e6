//! HTTP: headers, pages and retries.

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, redirect};
use serde_json::{Value, json};
use url::{Host, Url};

use super::answer::{Answer, explanation, header};
use crate::{Error, ErrorKind};

const API_VERSION: &str = "2022-11-28";
const RETRIES: u32 = 3;
const MOST_PAGES: usize = 100;
const MOST_ANSWER_BYTES: usize = 64 << 20;

/// A connection to one repository. Clones share it.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    api: String,
    graphql: String,
    pub(super) server: String,
    pub(super) repository: String,
    pub(super) token: String,
    timeout: Duration,
    retry_delay: Duration,
    max_wait: Duration,
}

impl Client {
    /// For `repository`, as `OWNER/NAME`, behind the REST API at `api_url`. The addresses of the
    /// GraphQL API and of the web pages follow from that one.
    ///
    /// # Errors
    /// If an argument is malformed.
    pub fn new(api_url: &str, repository: &str, token: &str) -> Result<Self, Error> {
        let (url, api) = address(api_url)?;
        let is_name = |it: &str| !it.trim_matches('.').is_empty() && encode(it) == it;
        if !repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        {
            return Err(Error::config(format!("the repository `{repository}` is not OWNER/NAME")));
        }
        let bearer = HeaderValue::from_str(&format!("Bearer {token}"));
        let mut bearer =
            bearer.map_err(|_| Error::config("the token holds characters that no header can"))?;
        bearer.set_sensitive(true);
        let mut headers = HeaderMap::new();
        headers.insert("authorization", bearer);
        headers.insert("accept", HeaderValue::from_static("application/vnd.github+json"));
        headers.insert("x-github-api-version", HeaderValue::from_static(API_VERSION));

        // A repository that was renamed redirects. The token must not leave the server.
        let origin = url.origin();
        let redirects = redirect::Policy::custom(move |it| {
            if it.url().origin() == origin && it.previous().len() < 5 {
                it.follow()
            } else {
                it.stop()
            }
        });
        let mut http = reqwest::Client::builder().default_headers(headers).redirect(redirects);
        http = http.user_agent(concat!("jig/", env!("CARGO_PKG_VERSION")));
        if matches!(url.host(), Some(Host::Ipv4(it)) if it.is_loopback()) {
            http = http.no_proxy();
        }
        let (graphql, server) = match api.strip_suffix("/api/v3") {
            Some(server) => (format!("{server}/api/graphql"), server.to_owned()),
            None => (format!("{api}/graphql"), api.replacen("://api.", "://", 1)),
        };
        Ok(Self {
            http: http.build().map_err(Error::config)?,
            api,
            graphql,
            server,
            repository: repository.to_owned(),
            token: token.to_owned(),
            timeout: Duration::from_secs(60),
            retry_delay: Duration::from_millis(500),
            max_wait: Duration::from_secs(600),
        })
    }

    /// Reads `GITHUB_API_URL`, `GITHUB_REPOSITORY` and `GITHUB_TOKEN`, and `GITHUB_GRAPHQL_URL` and
    /// `GITHUB_SERVER_URL` if they are set.
    ///
    /// # Errors
    /// If one of the first three is missing, or any is malformed.
    pub fn from_env() -> Result<Self, Error> {
        let [api, repository, token] =
            ["GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN"].map(variable_from_env);
        let mut client = Self::new(&api?, &repository?, token?.trim())?;
        if let Ok(url) = variable_from_env("GITHUB_GRAPHQL_URL") {
            client.graphql = address(&url)?.1;
        }
        if let Ok(url) = variable_from_env("GITHUB_SERVER_URL") {
            client.server = address(&url)?.1;
        }
        Ok(client)
    }

    /// Sets how long one request may take. The default is a minute.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the wait before the first of three retries, which doubles. The default is half a second.
    #[must_use]
    pub fn retry_delay(self, retry_delay: Duration) -> Self {
        Self { retry_delay, ..self }
    }

    /// Sets how long one call waits for rate limits in all. The default is ten minutes.
    #[must_use]
    pub fn max_wait(self, max_wait: Duration) -> Self {
        Self { max_wait, ..self }
    }

    pub(super) fn web_url(&self) -> String {
        format!("{}/{}", self.server, self.repository)
    }

    fn url(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.api, self.repository)
    }

    pub(super) async fn get(&self, path: &str) -> Result<Value, Error> {
        self.send(Method::GET, path, None).await
    }

    /// `path` is under the repository. A `POST` is never repeated after it may have landed.
    pub(super) async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Value, Error> {
        let is_repeatable = method != Method::POST;
        Ok(self.call(method, &self.url(path), body, is_repeatable).await?.body)
    }

    /// Every item of a list, which is the answer itself or its field `field`.
    pub(super) async fn list(&self, path: &str, field: Option<&str>) -> Result<Vec<Value>, Error> {
        let joint = if path.contains('?') { '&' } else { '?' };
        let (mut url, mut items) = (self.url(&format!("{path}{joint}per_page=100")), Vec::new());
        for _ in 0..MOST_PAGES {
            let Answer { headers, body, .. } = self.call(Method::GET, &url, None, true).await?;
            let page = field.map_or(&body, |field| &body[field]).as_array();
            items.extend_from_slice(
                page.ok_or_else(|| Error::other(format!("GitHub's {path} is not a list")))?,
            );
            let links = header(&headers, "link").unwrap_or_default().split(',');
            let next = links
                .filter(|link| link.contains("rel=\"next\""))
                .find_map(|link| link.split(['<', '>']).nth(1));
            let Some(next) = next else { return Ok(items) };
            if address(next)?.0.origin() != address(&self.api)?.0.origin() {
                return Err(Error::other(format!("the next page of {path} is on another server")));
            }
            url = next.to_owned();
        }
        Err(Error::other(format!("{path} has more than {MOST_PAGES} pages")))
    }

    /// The `data` of an answer that has no errors. Partial data is no evidence.
    pub(super) async fn graphql(
        &self,
        query: &str,
        variables: Value,
        is_repeatable: bool,
    ) -> Result<Value, Error> {
        let body = json!({"query": query, "variables": variables});
        let body = self.call(Method::POST, &self.graphql, Some(body), is_repeatable).await?.body;
        if body["errors"][0].is_null() && body["data"].is_object() {
            return Ok(body["data"].clone());
        }
        let kind = match body["errors"][0]["type"].as_str() {
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => ErrorKind::Denied,
            Some("NOT_FOUND") => ErrorKind::NotFound,
            Some("UNPROCESSABLE") => ErrorKind::Rejected,
            _ => ErrorKind::Transient,
        };
        Err(Error::new(kind, format!("GitHub's GraphQL API said: {}", explanation(&body))))
    }

    async fn call(
        &self,
        method: Method,
        url: &str,
        body: Option<Value>,
        is_repeatable: bool,
    ) -> Result<Answer, Error> {
        let (mut failures, mut limits, mut waited) = (0, 0, Duration::ZERO);
        let what = format!("{method} {}", url.strip_prefix(&self.api).unwrap_or(url));
        loop {
            let error = match self.once(method.clone(), url, body.as_ref()).await {
                Err(cause) => Error::new(ErrorKind::Transient, format!("{what} failed: {cause}")),
                Ok(answer) => match answer.wait(limits) {
                    Some(wait) => {
                        let wait = wait.max(self.retry_delay);
                        (waited, limits) = (waited.saturating_add(wait), limits + 1);
                        if waited > self.max_wait || limits > 10 {
                            let seconds = wait.as_secs();
                            return Err(Error::other(format!(
                                "GitHub's rate limit is reached; run again in {seconds} s"
                            )));
                        }
                        tokio::time::sleep(wait).await;
                        continue;
                    }
                    None if (200..300).contains(&answer.status) => return Ok(answer),
                    None => answer.error(&what),
                },
            };
            if error.kind() != ErrorKind::Transient || failures == RETRIES {
                return Err(error);
            }
            // A write that may have landed is waited for too, so that reading back will find it.
            tokio::time::sleep(self.retry_delay.saturating_mul(1 << failures)).await;
            if !is_repeatable {
                return Err(error);
            }
            failures += 1;
        }
    }

    async fn once(
        &self,
        method: Method,
        url: &str,
        body: Option<&Value>,
    ) -> Result<Answer, String> {
        let mut request = self.http.request(method, url).timeout(self.timeout);
        if let Some(body) = body {
            request = request.header("content-type", "application/json").body(body.to_string());
        }
        let (mut response, mut bytes) = (request.send().await.map_err(cause)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(cause)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MOST_ANSWER_BYTES {
                return Err("the answer is too large".into());
            }
        }
        let (status, headers) = (response.status(), response.headers().clone());
        let body = match serde_json::from_slice(&bytes) {
            Err(_) if status.is_success() && !bytes.is_empty() => {
                return Err("the answer is not JSON".into());
            }
            parsed => parsed.unwrap_or_default(),
        };
        Ok(Answer { status: status.as_u16(), headers, body })
    }
}

/// The innermost cause is the one that says what happened.
fn cause(error: reqwest::Error) -> String {
    let outermost: &dyn std::error::Error = &error;
    let causes = std::iter::successors(Some(outermost), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

fn address(text: &str) -> Result<(Url, String), Error> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Error::config(format!("`{text}` is not an http(s) address")))?;
    let bare = url.as_str().trim_end_matches('/').to_owned();
    Ok((url, bare))
}

pub(super) fn variable_from_env(name: &str) -> Result<String, Error> {
    let value = std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    value.ok_or_else(|| {
        Error::config(format!("{name} is not set; this is meant to run in GitHub Actions"))
    })
}

/// One segment of a path, or one value of a query.
pub(super) fn encode(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

pub(super) fn encode_path(path: &str) -> String {
    path.split('/').map(encode).collect::<Vec<_>>().join("/")
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("api", &self.api)
            .field("repository", &self.repository)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_deployment_has_its_addresses() {
        for (api, graphql, web) in [
            (
                "https://api.hub.example",
                "https://api.hub.example/graphql",
                "https://hub.example/a/b",
            ),
            (
                "https://git.example/api/v3/",
                "https://git.example/api/graphql",
                "https://git.example/a/b",
            ),
        ] {
            let client = Client::new(api, "a/b", "t").unwrap();
            assert_eq!((client.graphql.as_str(), client.web_url().as_str()), (graphql, web));
        }
        for repository in ["a", "a/..", "a/b/c", "a/b?x"] {
            assert!(Client::new("https://git.example", repository, "t").is_err());
        }
    }
}
