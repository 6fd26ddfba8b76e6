use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Api, Image};

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What they say, in order.
    pub parts: Vec<Part>,
    /// Whether to cache the conversation up to here, where a provider caches only on request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cache_marker: bool,
}

/// The author of a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Standing instructions.
    System,
    /// The person or program that asks.
    User,
    /// The model.
    Assistant,
    /// The results of the model's tool calls.
    Tool,
}

/// A piece of a [`Message`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// A picture, in a user's message or after the tool result that it belongs to.
    Image(Image),
    /// What the model thought before it answered.
    Reasoning(Reasoning),
    /// A request to run a tool.
    ToolCall(ToolCall),
    /// The answer to a [`ToolCall`].
    ToolResult(ToolResult),
    /// Something that only its maker understands, such as a search that the provider ran itself.
    Opaque(Opaque),
}

/// Data that goes back unchanged to the model that made it, and is never sent to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opaque {
    /// The [name](crate::Model::name) of that model.
    pub model: String,
    /// The protocol that it came in, unless that is the model's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    /// The data, often signed or encrypted.
    pub data: Value,
}

impl Opaque {
    /// `data` that `model` sent.
    pub fn new(model: impl Into<String>, data: Value) -> Self {
        Self { model: model.into(), api: None, data }
    }

    /// Sets the protocol that it came in.
    #[must_use]
    pub fn with_api(self, api: Api) -> Self {
        Self { api: Some(api), ..self }
    }
}

/// A model's reasoning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reasoning {
    /// The readable form, which may be empty.
    pub text: String,
    /// The model that made it, and what that model wants back. Without this it is not sent back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Opaque>,
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// Pairs the call with its result.
    pub id: String,
    /// The tool's name, as the model wrote it.
    pub name: String,
    /// The JSON that the model wrote, which should be an object, or a string holding its words if
    /// they were not JSON.
    pub arguments: Value,
    /// A signature that the provider wants back unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Opaque>,
}

/// What running a tool gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The [`ToolCall::id`] that this answers.
    pub call_id: String,
    /// What the model reads.
    pub text: String,
    /// Whether the call failed or was refused.
    pub is_error: bool,
}

impl Message {
    /// A message made of `parts`.
    pub fn new(role: Role, parts: impl IntoIterator<Item = Part>) -> Self {
        Self { role, parts: parts.into_iter().collect(), cache_marker: false }
    }

    /// Standing instructions.
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, [Part::Text(text.into())])
    }

    /// Something said to the model.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, [Part::Text(text.into())])
    }

    /// Something the model said.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, [Part::Text(text.into())])
    }

    /// The answers to a model's tool calls.
    pub fn results(results: impl IntoIterator<Item = ToolResult>) -> Self {
        Self::new(Role::Tool, results.into_iter().map(Part::ToolResult))
    }

    /// Adds a picture.
    #[must_use]
    pub fn with_image(mut self, image: Image) -> Self {
        self.parts.push(Part::Image(image));
        self
    }

    /// Sets the [cache marker](Self::cache_marker).
    #[must_use]
    pub fn with_cache_marker(mut self) -> Self {
        self.cache_marker = true;
        self
    }

    /// The text parts, joined.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// The pictures.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.parts.iter().filter_map(|part| match part {
            Part::Image(image) => Some(image),
            _ => None,
        })
    }

    /// The reasoning parts.
    pub fn reasoning(&self) -> impl Iterator<Item = &Reasoning> {
        self.parts.iter().filter_map(|part| match part {
            Part::Reasoning(reasoning) => Some(reasoning),
            _ => None,
        })
    }

    /// The tool calls.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }

    /// The tool results.
    pub fn tool_results(&self) -> impl Iterator<Item = &ToolResult> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolResult(result) => Some(result),
            _ => None,
        })
    }
}

impl Reasoning {
    /// Reasoning that is only for reading.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), opaque: None }
    }
}

impl ToolCall {
    /// A call of the tool `name`.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: Value) -> Self {
        Self { id: id.into(), name: name.into(), arguments, opaque: None }
    }

    /// The result of this call: what it returned, or why it failed.
    pub fn result(&self, outcome: Result<String, String>) -> ToolResult {
        ToolResult::new(&self.id, outcome)
    }
}

impl ToolResult {
    /// The result of the call `call_id`: what it returned, or why it failed.
    pub fn new(call_id: impl Into<String>, outcome: Result<String, String>) -> Self {
        let is_error = outcome.is_err();
        Self { call_id: call_id.into(), text: outcome.unwrap_or_else(|why| why), is_error }
    }
}
