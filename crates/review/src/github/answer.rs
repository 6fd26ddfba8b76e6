//! What an HTTP answer means: a rate limit, or an error of some kind.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::text::{clip, one_line};
use crate::{Error, ErrorKind};

pub(super) struct Answer {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Value,
}

impl Answer {
    /// How long to wait, if this is a rate limit. A 403 may be that, or a missing permission.
    pub(super) fn wait(&self, earlier: u32) -> Option<Duration> {
        let number = |name| header(&self.headers, name)?.trim().parse::<u64>().ok();
        let is_spent = number("x-ratelimit-remaining") == Some(0);
        let says_so = self.body["message"].as_str().is_some_and(|it| it.contains("rate limit"));
        let is_limit = match self.status {
            403 => is_spent || says_so || number("retry-after").is_some(),
            200 => self.body["errors"][0]["type"] == "RATE_LIMITED",
            status => status == 429,
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let until_reset =
            number("x-ratelimit-reset").filter(|_| is_spent).map(|it| it.saturating_sub(now));
        let seconds = number("retry-after").or(until_reset).unwrap_or(60 << earlier.min(8));
        is_limit.then_some(Duration::from_secs(seconds))
    }

    pub(super) fn error(&self, what: &str) -> Error {
        let kind = match self.status {
            401 => ErrorKind::Config,
            403 => ErrorKind::Denied,
            404 | 410 => ErrorKind::NotFound,
            422 => ErrorKind::Rejected,
            408 | 500.. => ErrorKind::Transient,
            _ => ErrorKind::Other,
        };
        let needs =
            header(&self.headers, "x-accepted-github-permissions").filter(|_| self.status == 403);
        let needs = needs.map(|it| format!(" (the token needs {it})")).unwrap_or_default();
        Error::new(
            kind,
            format!(
                "GitHub answered {what} with {}: {}{needs}",
                self.status,
                explanation(&self.body)
            ),
        )
    }
}

/// `errors` holds strings in some answers and objects in others.
pub(super) fn explanation(body: &Value) -> String {
    let errors = body["errors"].as_array().into_iter().flatten();
    let details =
        errors.filter_map(|it| it.as_str().or(it["message"].as_str()).or(it["code"].as_str()));
    let all: Vec<_> = body["message"].as_str().into_iter().chain(details).collect();
    if all.is_empty() { "no reason given".into() } else { clip(&one_line(&all.join("; ")), 500) }
}

pub(super) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
