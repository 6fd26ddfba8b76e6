use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Message;

/// A conversation to answer, and how. What is left unset is left to the provider.
///
/// ```
/// use jig_llm::{Effort, Message, Request};
///
/// let mut request = Request::new([Message::user("Is 91 prime?")]);
/// request.effort = Some(Effort::Low);
/// request.max_output_tokens = Some(2000);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The conversation, oldest first.
    pub messages: Vec<Message>,
    /// The tools that the model may call.
    pub tools: Vec<ToolSpec>,
    /// Whether it must call one.
    #[serde(skip_serializing_if = "is_default")]
    pub tool_choice: ToolChoice,
    /// The most tokens that the reply may take, reasoning included.
    pub max_output_tokens: Option<u32>,
    /// How hard to think. A model that lacks this level gets its nearest.
    #[serde(skip_serializing_if = "is_default")]
    pub effort: Option<Effort>,
    /// The sampling temperature. It is left out for models that refuse one.
    #[serde(skip_serializing_if = "is_default")]
    pub temperature: Option<f64>,
    /// The form of the answer, for a model with a
    /// [native schema mode](crate::Capabilities::native_schema).
    #[serde(skip_serializing_if = "is_default")]
    pub output_schema: Option<OutputSchema>,
    /// Whether to pay for caching the prompt, where a provider caches only on request.
    #[serde(skip_serializing_if = "is_default")]
    pub cache: Cache,
    /// Names the conversation to providers that keep one on one machine. By default, an id is
    /// derived from its opening messages.
    #[serde(skip_serializing_if = "is_default")]
    pub conversation: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Request {
    /// A request with no tools.
    pub fn new(messages: impl IntoIterator<Item = Message>) -> Self {
        Self { messages: messages.into_iter().collect(), ..Self::default() }
    }
}

/// How a tool is described to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolSpec {
    /// What the model calls it by.
    pub name: String,
    /// What it does and when to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

impl ToolSpec {
    /// A description of the tool `name`.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { name: name.into(), description: description.into(), parameters }
    }
}

/// Whether a model must call a tool. One that cannot be forced is asked to in words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    #[default]
    Auto,
    /// It must not. The tools are still described, which keeps the prompt's cache.
    None,
    /// It must call some tool.
    Required,
    /// It must call this one.
    Named(String),
}

/// How hard a model thinks before it answers, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// Not at all.
    None,
    /// Barely.
    Minimal,
    /// Briefly.
    Low,
    /// Moderately.
    Medium,
    /// At length.
    High,
    /// At great length.
    XHigh,
    /// As long as the model can.
    Max,
}

/// The form that an answer must take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputSchema {
    /// A name for it, which the model may see.
    pub name: String,
    /// A JSON Schema. Each provider is sent as much of it as it accepts, so validate the answer.
    pub schema: Value,
}

impl OutputSchema {
    /// The form called `name`.
    pub fn new(name: impl Into<String>, schema: Value) -> Self {
        Self { name: name.into(), schema }
    }
}

/// Where cache markers go. Providers that cache by themselves do so whatever this says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cache {
    /// Only on messages with a [marker](Message::cache_marker), for five minutes.
    #[default]
    Marked,
    /// Also on the instructions and the newest message, which suits a conversation that grows.
    Short,
    /// The same, for an hour and at a higher price.
    Long,
}
