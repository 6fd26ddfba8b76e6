use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Proxy, Response, redirect};
use url::{Host, Url};

use super::address::SystemResolver;
use super::hosts::{Allowlist, authority, shown};
use super::{Config, Error, Resolver, USER_AGENT, body, convert};

const MOST_REDIRECTS: usize = 10;
const MOST_URL_BYTES: usize = 4096;
const ACCEPTED: &str = "text/markdown, text/html;q=0.9, */*;q=0.5";

/// Fetches pages from allowed hosts, as text. It sends no cookies and no credentials.
#[derive(Clone)]
pub struct Fetcher {
    pub(super) hosts: Allowlist,
    pub(super) timeout: Duration,
    max_bytes: usize,
    resolver: Arc<dyn Resolver>,
    proxy: Option<Proxy>,
}

/// A page as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Where it was found, after any redirects.
    pub url: String,
    /// HTML as light Markdown, a PDF's words, or other text as it is.
    pub text: String,
}

enum Reply {
    Page(Page),
    Redirect(Url),
}

impl Fetcher {
    /// Takes the allowlist and the limits from `config`, and connects without a proxy.
    pub fn new(config: &Config) -> Result<Self, Error> {
        if config.timeout_seconds == 0 {
            return Err(Error::config("timeout", "must be at least 1 second"));
        }
        if config.max_bytes == 0 {
            return Err(Error::config("max_bytes", "must be at least 1"));
        }
        Ok(Self {
            hosts: Allowlist::new(config)?,
            timeout: Duration::from_secs(config.timeout_seconds),
            max_bytes: config.max_bytes,
            resolver: Arc::new(SystemResolver),
            proxy: None,
        })
    }

    /// Resolves names with `resolver` in place of the system's.
    #[must_use]
    pub fn resolver(mut self, resolver: impl Resolver + 'static) -> Self {
        self.resolver = Arc::new(resolver);
        self
    }

    /// Connects through an HTTP proxy.
    ///
    /// Hosts are checked as before, and so are addresses where the name resolves here. But the
    /// proxy resolves it again, so keeping requests out of private networks becomes its job.
    pub fn proxy(mut self, url: &str) -> Result<Self, Error> {
        // The URL may hold a password, so the message leaves it out.
        let proxy = Proxy::all(url).map_err(|_| Error::config("proxy_env", "not a proxy's URL"))?;
        self.proxy = Some(proxy);
        Ok(self)
    }

    /// Gets `url`, checking the host and its addresses at every redirect.
    pub async fn fetch(&self, url: &str) -> Result<Page, Error> {
        let fetched = tokio::time::timeout(self.timeout, self.follow(parse(url)?)).await;
        fetched.unwrap_or(Err(Error::TimedOut(self.timeout)))
    }

    async fn follow(&self, mut url: Url) -> Result<Page, Error> {
        for redirects in 0..=MOST_REDIRECTS {
            match self.get(&url).await {
                Ok(Reply::Page(page)) => return Ok(page),
                Ok(Reply::Redirect(next)) => url = next,
                Err(error) if redirects == 0 => return Err(error),
                Err(cause) => {
                    return Err(Error::Redirected { to: shown(&url), cause: cause.into() });
                }
            }
        }
        Err(Error::TooManyRedirects(MOST_REDIRECTS))
    }

    async fn get(&self, url: &Url) -> Result<Reply, Error> {
        self.hosts.check_url(url)?;
        let response = self.send(url, &self.checked_addresses(url).await?).await?;
        let (status, location) = (response.status(), body::header(&response, LOCATION));
        if matches!(status.as_u16(), 301 | 302 | 303 | 307 | 308) && !location.is_empty() {
            let next = url.join(&location).map_err(|why| bad_url(&location, why))?;
            return Ok(Reply::Redirect(next));
        }
        if !status.is_success() {
            return Err(Error::status(&authority(url), status, ""));
        }
        let content_type = body::header(&response, CONTENT_TYPE);
        let bytes = body::read(response, self.max_bytes).await?;
        let text = convert::to_text(bytes, content_type, url.clone()).await?;
        Ok(Reply::Page(Page { url: url.to_string(), text }))
    }

    async fn checked_addresses(&self, url: &Url) -> Result<Vec<IpAddr>, Error> {
        let found = match url.host() {
            Some(Host::Ipv4(address)) => Ok(vec![address.into()]),
            Some(Host::Ipv6(address)) => Ok(vec![address.into()]),
            Some(Host::Domain(name)) => self.resolver.resolve(name).await,
            None => Ok(Vec::new()),
        };
        let why = match found {
            Ok(addresses) if !addresses.is_empty() => {
                addresses.iter().try_for_each(|&address| self.hosts.check_address(url, address))?;
                return Ok(addresses);
            }
            // Behind a proxy, outside names often do not resolve.
            _ if self.proxy.is_some() => return Ok(Vec::new()),
            Ok(_) => "it has no address".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(Error::Unreachable { host: authority(url), why })
    }

    /// Each request has a client of its own, pinned to the checked addresses, so that a second
    /// lookup cannot lead elsewhere.
    async fn send(&self, url: &Url, addresses: &[IpAddr]) -> Result<Response, Error> {
        let mut client =
            Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
        if let Some(proxy) = &self.proxy {
            client = client.proxy(proxy.clone());
        } else {
            let port = url.port_or_known_default().unwrap_or_default();
            let pinned: Vec<_> = addresses.iter().map(|&ip| SocketAddr::new(ip, port)).collect();
            client =
                client.no_proxy().resolve_to_addrs(url.host_str().unwrap_or_default(), &pinned);
            if url.scheme() == "http" {
                // Loading the system's certificates is slow, and fails where there are none.
                client = client.tls_certs_only([]);
            }
        }
        let unreachable = |error| Error::unreachable(&authority(url), error);
        let request = client.build().map_err(unreachable)?.get(url.clone());
        let request = request.header(ACCEPT, ACCEPTED).header(ACCEPT_ENCODING, "gzip");
        request.send().await.map_err(unreachable)
    }
}

impl std::fmt::Debug for Fetcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fetcher").field("hosts", &self.hosts.describe()).finish_non_exhaustive()
    }
}

/// Models often leave the scheme out, or keep the angle brackets of a link.
fn parse(given: &str) -> Result<Url, Error> {
    if given.len() > MOST_URL_BYTES {
        return Err(bad_url(given, format!("it is longer than {MOST_URL_BYTES} bytes")));
    }
    let text = given.trim().trim_start_matches('<').trim_end_matches('>');
    let parsed = match Url::parse(text) {
        Err(url::ParseError::RelativeUrlWithoutBase) if !text.starts_with(['/', '.']) => {
            Url::parse(&format!("https://{text}"))
        }
        parsed => parsed,
    };
    parsed.map_err(|why| bad_url(given, why))
}

fn bad_url(url: &str, why: impl ToString) -> Error {
    Error::BadUrl { url: url.chars().take(300).collect(), why: why.to_string() }
}
