use std::net::IpAddr;
use std::time::Duration;

/// Why a page could not be fetched, or a search made. No message holds a key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    /// A setting is wrong.
    #[error("web.{setting}: {why}")]
    #[non_exhaustive]
    Config { setting: &'static str, why: String },
    /// The text is no URL, or not one that is fetched.
    #[error("cannot fetch `{url}`: {why}")]
    #[non_exhaustive]
    BadUrl { url: String, why: String },
    /// The host is not on the allowlist.
    #[error("{host} is not an allowed host. The user allows (web.allow): {allowed}")]
    #[non_exhaustive]
    HostNotAllowed { host: String, allowed: String },
    /// The host leads into this machine or a private network, and the user did not allow that.
    #[error(
        "{host} is at {address}, which is not a public address. Only the user can allow that, \
         by adding {host} to web.allow_private"
    )]
    #[non_exhaustive]
    NotPublic { host: String, address: IpAddr },
    /// A redirect led to where the fetch failed or was refused.
    #[error("the page redirects to {to}: {cause}")]
    #[non_exhaustive]
    Redirected { to: String, cause: Box<Error> },
    /// The redirects did not end.
    #[error("gave up after {0} redirects")]
    TooManyRedirects(usize),
    /// The name did not resolve, or the connection failed or broke.
    #[error("cannot reach {host}: {why}")]
    #[non_exhaustive]
    Unreachable { host: String, why: String },
    /// The server answered with something other than success.
    #[error("{host} answered HTTP {status}{detail}")]
    #[non_exhaustive]
    Status { host: String, status: u16, detail: String },
    /// The body is past the limit.
    #[error("the response is larger than the limit of {0} bytes")]
    TooLarge(usize),
    /// The time ran out.
    #[error("timed out after {0:?}")]
    TimedOut(Duration),
    /// The body cannot be turned into text.
    #[error("the response cannot be read: {0}")]
    Unreadable(String),
    /// The search service took the query but could not answer it.
    #[error("the search failed: {0}")]
    Search(String),
}

impl Error {
    pub(super) fn config(setting: &'static str, why: impl ToString) -> Self {
        Self::Config { setting, why: why.to_string() }
    }

    /// Keeps the innermost cause, which says the most and never holds the URL.
    pub(super) fn unreachable(host: &str, error: reqwest::Error) -> Self {
        let why = crate::net::root_cause(&error.without_url());
        Self::Unreachable { host: host.to_owned(), why }
    }

    pub(super) fn status(host: &str, status: reqwest::StatusCode, advice: &str) -> Self {
        let reason = status.canonical_reason().map(|reason| format!(" {reason}"));
        let detail = reason.unwrap_or_default() + advice;
        Self::Status { host: host.to_owned(), status: status.as_u16(), detail }
    }
}
