use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Deliberation, Error, Message, Request, Usage};

/// Something that answers a conversation. Dropping a call's future cancels the call.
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

#[async_trait]
impl<M: Model + ?Sized> Model for Arc<M> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn capabilities(&self) -> Capabilities {
        (**self).capabilities()
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        (**self).stream(request, on_delta).await
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        (**self).complete(request).await
    }
}

#[async_trait]
impl<M: Model + ?Sized> Model for Box<M> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn capabilities(&self) -> Capabilities {
        (**self).capabilities()
    }

    async fn stream(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, Error> {
        (**self).stream(request, on_delta).await
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        (**self).complete(request).await
    }
}

/// The reader of a streamed reply.
pub type OnDelta<'a> = &'a mut (dyn for<'text> FnMut(Delta<'text>) + Send);

/// A piece of a reply that is still arriving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More of the answer.
    Text(&'a str),
    /// More of the reasoning.
    Reasoning(&'a str),
    /// The attempt failed and another begins: forget the deltas so far.
    Restart,
    /// One of several models has had its say. See [`Reply::deliberation`].
    Proposed {
        /// That model's name.
        model: &'a str,
        /// The [summary](crate::Proposal::summary) of what it proposes.
        summary: &'a str,
    },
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

/// A model's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The message to add to the conversation.
    pub message: Message,
    /// Why it ends where it does.
    pub finish: Finish,
    /// What it took.
    pub usage: Usage,
    /// The [name](Model::name) of the model that wrote it, where that model says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What a person should know about it, such as that the server dropped part of the prompt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// How it was chosen, if several models had a say. `usage` is then the sum of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deliberation: Option<Box<Deliberation>>,
}

impl Reply {
    /// A reply that ended by itself.
    pub fn new(message: Message, usage: Usage) -> Self {
        let has_calls = message.tool_calls().next().is_some();
        let finish = if has_calls { Finish::ToolCalls } else { Finish::Stop };
        Self { message, finish, usage, model: None, warnings: Vec::new(), deliberation: None }
    }

    /// How many tokens the request took in one model's context, however many models read it.
    pub fn prompt_tokens(&self) -> u64 {
        let proposals = self.deliberation.iter().flat_map(|it| &it.proposals);
        proposals.map(|it| it.usage.input).max().unwrap_or(self.usage.input)
    }
}

/// Why a [`Reply`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// The model had said all it wanted to.
    Stop,
    /// The model waits for the results of its tool calls. A server that failed to parse them says
    /// this of a message that holds none.
    ToolCalls,
    /// The output cap or the context cut it short.
    Length,
    /// The provider withheld it.
    Filtered,
}
