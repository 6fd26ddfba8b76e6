use std::sync::Arc;

use async_trait::async_trait;

use crate::{Error, Proposal, Reply, Request};

/// Something that answers a conversation. Dropping a call's future cancels the call.
///
/// The [kind](crate::ErrorKind) of an error tells the [layers](crate::layers) what to do about it.
///
/// ```
/// use jig_llm::{Capabilities, Delta, Error, ErrorKind, Message, Model, OnDelta};
/// use jig_llm::{Reply, Request, Usage, async_trait};
///
/// struct Parrot;
///
/// #[async_trait]
/// impl Model for Parrot {
///     fn name(&self) -> &str {
///         "acme/parrot"
///     }
///
///     fn capabilities(&self) -> Capabilities {
///         Capabilities::default().with_tools(false).with_context_tokens(4096)
///     }
///
///     async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
///         let silence = || Error::new(ErrorKind::BadRequest, "nothing was said");
///         let text = request.messages.last().ok_or_else(silence)?.text();
///         on_delta(Delta::Text(&text));
///         let message = Message::assistant(text);
///         let usage = Usage::estimate(request, &message);
///         Ok(Reply::new(message, usage))
///     }
/// }
/// ```
#[async_trait]
pub trait Model: Send + Sync {
    /// A name for people and traces, such as `deepseek/deepseek-flash`.
    fn name(&self) -> &str;

    /// What it can do. A model around a model passes on the inner one's answer.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Answers `request`, handing over the reply's text as it arrives.
    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error>;

    /// Answers `request` in one piece.
    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        self.stream(request, &mut |_| {}).await
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        #[async_trait]
        impl<M: Model + ?Sized> Model for $pointer {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn capabilities(&self) -> Capabilities {
                (**self).capabilities()
            }

            async fn stream(&self, request: &Request, reader: OnDelta<'_>) -> Result<Reply, Error> {
                (**self).stream(request, reader).await
            }

            async fn complete(&self, request: &Request) -> Result<Reply, Error> {
                (**self).complete(request).await
            }
        }
    )*};
}

forward!(&M, Box<M>, Arc<M>);

/// The reader of a streamed reply.
pub type OnDelta<'a> = &'a mut (dyn for<'text> FnMut(Delta<'text>) + Send);

/// A piece of a reply that is still arriving.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More of the answer.
    Text(&'a str),
    /// More of the reasoning.
    Reasoning(&'a str),
    /// The attempt failed and another begins: forget the deltas so far.
    Restart,
    /// One of several models has had its say, and nothing is chosen yet. See
    /// [`Reply::deliberation`].
    Proposed(&'a Proposal),
}

/// What a [`Model`] can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Whether it takes [`Request::tools`]. True by default.
    pub tools: bool,
    /// Whether it holds its reply to [`Request::output_schema`]. If not, which is the default, the
    /// prompt has to state the schema.
    pub native_schema: bool,
    /// How many tokens its context holds, if that is known.
    pub context_tokens: Option<u32>,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { tools: true, native_schema: false, context_tokens: None }
    }
}

impl Capabilities {
    /// Sets whether it takes tools.
    #[must_use]
    pub fn with_tools(self, tools: bool) -> Self {
        Self { tools, ..self }
    }

    /// Sets whether it holds its reply to a schema.
    #[must_use]
    pub fn with_native_schema(self, native_schema: bool) -> Self {
        Self { native_schema, ..self }
    }

    /// Sets how many tokens its context holds.
    #[must_use]
    pub fn with_context_tokens(self, tokens: u32) -> Self {
        Self { context_tokens: Some(tokens), ..self }
    }

    /// What holds for each of several models.
    pub fn common(all: impl IntoIterator<Item = Self>) -> Self {
        let both = |a: Self, b: Self| Self {
            tools: a.tools && b.tools,
            native_schema: a.native_schema && b.native_schema,
            context_tokens: a.context_tokens.into_iter().chain(b.context_tokens).min(),
        };
        all.into_iter().reduce(both).unwrap_or_default()
    }
}
