//! A server at a streamable HTTP endpoint.

use std::collections::HashMap;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use reqwest::{Client, redirect};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
};
use url::Url;

use super::secrets::{Lookup, Secrets};
use super::{Config, Problem};
use crate::net::{is_loopback, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 5;

pub(super) fn transport(
    url: &str,
    config: &Config,
    lookup: Lookup<'_>,
    secrets: &mut Secrets,
) -> Result<StreamableHttpClientTransport<Client>, Problem> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Problem::Config("url: not an http(s) URL".into()))?;
    // Some services put a token in the query.
    secrets.hide(url.query().unwrap_or_default(), "[query]");
    secrets.hide(url.password().unwrap_or_default(), "[password]");

    let mut headers = HashMap::new();
    let mut value = |setting: &str, variable: &str, scheme: &str| {
        let secret = secrets.take(setting, variable, lookup)?;
        let secret = secret.to_str().map(str::trim).filter(|secret| !secret.is_empty());
        let value =
            secret.and_then(|secret| HeaderValue::try_from(format!("{scheme}{secret}")).ok());
        let mut value = value.ok_or_else(|| {
            Problem::Config(format!("{setting}: {variable} is empty or holds a control character"))
        })?;
        value.set_sensitive(true);
        Ok::<_, Problem>(value)
    };
    for (header, variable) in &config.header_env {
        let name = HeaderName::try_from(header).map_err(|_| {
            Problem::Config(format!("header_env: `{header}` is not a header's name"))
        })?;
        headers.insert(name, value("header_env", variable, "")?);
    }
    if let Some(variable) = &config.bearer_env {
        headers.insert(AUTHORIZATION, value("bearer_env", variable, "Bearer ")?);
    }

    let settings = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    let settings = settings.custom_headers(headers).reinit_on_expired_session(true);
    Ok(StreamableHttpClientTransport::with_client(client(&url)?, settings))
}

fn client(url: &Url) -> Result<Client, Problem> {
    let origin = url.origin();
    // Frameworks redirect `/mcp` to `/mcp/`. Any other host would be handed the secrets.
    let redirects = redirect::Policy::custom(move |attempt| {
        let keeps_body = matches!(attempt.status().as_u16(), 307 | 308);
        let is_near =
            attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS;
        if keeps_body && is_near { attempt.follow() } else { attempt.stop() }
    });
    // Event streams are often dropped half read, and reusing their connections stalls.
    let mut client = Client::builder().pool_max_idle_per_host(0);
    if is_loopback(url) {
        client = client.no_proxy();
    }
    let client = client.redirect(redirects).connect_timeout(CONNECT_TIMEOUT).build();
    client.map_err(|error| Problem::Unreachable(root_cause(&error)))
}

/// Words a failure of this transport, without the URL.
pub(super) fn explain(error: &(dyn std::error::Error + 'static), secrets: &Secrets) -> Problem {
    let line = |text: String| crate::parts::one_line(&secrets.scrub(&text), 500);
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => match error.status() {
            Some(status) => Problem::Rejected(format!("it answered HTTP {status}")),
            None => Problem::Unreachable(format!("cannot reach it: {}", line(root_cause(error)))),
        },
        Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
            Problem::Rejected("it wants other credentials; check bearer_env or header_env".into())
        }
        _ => Problem::Rejected(line(error.to_string())),
    }
}
