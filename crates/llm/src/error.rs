use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Message, Usage};

/// Why a model gave no reply. This crate's messages state their cause, and never hold a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
    retry_after: Option<Duration>,
    allowed_cap: Option<u32>,
    // Boxed to keep every `Result` small.
    usage: Option<Box<Usage>>,
    partial: Option<Box<Message>>,
    #[serde(skip)]
    source: Source,
}

#[derive(Clone, Debug, Default)]
struct Source(Option<Arc<dyn std::error::Error + Send + Sync>>);

/// A source is not stored, and an error must equal its own replay.
impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The class of an [`Error`], which decides what to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model was set up wrongly, so no request was made.
    Config,
    /// No connection could be made.
    Unreachable,
    /// The same request may succeed later.
    Transient,
    /// The key is missing, wrong or not allowed to do this.
    Auth,
    /// The account's credit or allowance is spent.
    Quota,
    /// The request is longer than the model's context.
    ContextOverflow,
    /// The provider will not accept this request.
    BadRequest,
    /// The server takes no tools for this model.
    ToolsUnsupported,
    /// The output cap is more than the model, the credit left or the rate limit allows.
    /// [`Error::allowed_cap`] gives one that would do; without it, try another model.
    CapTooHigh,
    /// The provider or the model declined on grounds of content.
    Refused,
    /// Reasoning took the whole output cap, so no answer came. Raise the cap or lower the effort:
    /// the same request would fail, and be billed, again.
    ReasoningOverflow,
    /// The model reasoned, and then stopped without answering. See [`Error::partial`].
    EmptyReply,
    /// What came back is not a reply.
    BadReply,
}

impl Error {
    /// An error of `kind`, with a message for people.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            status: None,
            retry_after: None,
            allowed_cap: None,
            usage: None,
            partial: None,
            source: Source::default(),
        }
    }

    /// One error for several models that each failed, given with their names. It names every failure,
    /// and takes the kind of the one that the caller can best do something about.
    pub fn of_all(failures: impl IntoIterator<Item = (impl fmt::Display, Self)>) -> Option<Self> {
        let line = |(name, error)| (format!("\n  {name}: {error}"), error);
        let (lines, errors): (Vec<String>, Vec<Self>) = failures.into_iter().map(line).unzip();
        let error = errors.into_iter().min_by_key(|error| match error.kind {
            ErrorKind::ContextOverflow => 0,
            ErrorKind::Transient => 1,
            _ => 2,
        })?;
        Some(match lines.len() {
            1 => error,
            _ => error.with_message(format!("no model answered:{}", lines.concat())),
        })
    }

    /// Records the HTTP status.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }

    /// Records how long the provider asked the client to wait.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.retry_after = Some(wait);
        self
    }

    /// Records an output cap that the provider would accept.
    #[must_use]
    pub fn with_allowed_cap(mut self, cap: u32) -> Self {
        self.allowed_cap = Some(cap);
        self
    }

    /// Records what the failed attempt was billed.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.usage = Some(Box::new(usage));
        self
    }

    /// Records what the model had written.
    #[must_use]
    pub fn with_partial(mut self, message: Message) -> Self {
        self.partial = Some(Box::new(message));
        self
    }

    /// Replaces the words, and keeps all else.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = message.into();
        self
    }

    /// Records the error that led to this one. It is neither serialised nor compared.
    #[must_use]
    pub fn with_source(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.source = Source(Some(source.into().into()));
        self
    }

    /// The words for people.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The HTTP status, if a server answered. It is 200 for a failure in the course of a reply.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// How long the provider asked the client to wait, if it did.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// An output cap that the provider would accept, if it named one.
    pub fn allowed_cap(&self) -> Option<u32> {
        self.allowed_cap
    }

    /// What the failed attempt was billed. `None` means unknown, not free.
    pub fn usage(&self) -> Option<Usage> {
        self.usage.as_deref().copied()
    }

    /// What the model had written when the attempt failed, its reasoning included.
    pub fn partial(&self) -> Option<&Message> {
        self.partial.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.0.as_deref().map(|source| source as _)
    }
}
