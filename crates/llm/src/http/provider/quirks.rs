//! How an endpoint departs from its protocol. The manual describes each setting.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Effort;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Quirks {
    pub(crate) cap_field: String,
    pub(crate) least_cap: u32,
    /// For Messages, which requires a cap.
    pub(crate) default_cap: u32,
    pub(crate) thinking: Thinking,
    pub(crate) efforts: Vec<Effort>,
    pub(crate) echo: Echo,
    pub(crate) schema: SchemaMode,
    pub(crate) temperature: bool,
    pub(crate) forced_tools: ForcedTools,
    pub(crate) short_call_ids: bool,
    pub(crate) signed_calls: bool,
    pub(crate) cache_markers: bool,
    pub(crate) stream_usage: bool,
    pub(crate) conversation_field: Option<String>,
    pub(crate) conversation_header: Option<String>,
    /// Empty for the protocol's own.
    pub(crate) key_headers: Vec<String>,
    /// Set for a server that drops part of a long prompt and answers all the same.
    pub(crate) cut_prompt_advice: Option<String>,
    pub(crate) scoring: Option<Scoring>,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            cap_field: "max_tokens".into(),
            least_cap: 1,
            default_cap: 8192,
            thinking: Thinking::Effort,
            efforts: vec![Effort::None, Effort::Low, Effort::Medium, Effort::High],
            echo: Echo::Same,
            schema: SchemaMode::None,
            temperature: true,
            forced_tools: ForcedTools::Always,
            short_call_ids: false,
            signed_calls: false,
            cache_markers: false,
            stream_usage: true,
            conversation_field: None,
            conversation_header: None,
            key_headers: Vec::new(),
            cut_prompt_advice: None,
            scoring: None,
        }
    }
}

/// How the effort is set. A protocol that lacks the way named uses its usual one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Thinking {
    None,
    Effort,
    /// `reasoning: {effort}`.
    Object,
    /// `thinking: {type}` beside the effort. Such a model thinks unless it is told not to.
    Switch,
    /// `chat_template_kwargs`.
    Template,
    Budget,
    Adaptive,
}

/// Whether Chat Completions sends reasoning back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Echo {
    Never,
    /// In the field that it came in.
    Same,
    /// As `reasoning_content` on every assistant message, empty if there was none.
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SchemaMode {
    None,
    JsonObject,
    /// The schema is accepted, but may be ignored.
    Hint,
    Native,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ForcedTools {
    Always,
    /// A call can be required, but not of one tool by name.
    Unnamed,
    WithoutThinking,
    Never,
}

/// How the log-probabilities of a given text are had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scoring {
    /// One call of `/completions` with `echo`.
    Echo,
    /// One call of llama.cpp's `/completion` for each token.
    Stepwise,
}

/// Some of the [`Quirks`], checked when they are read so that a mistake names its place.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub(super) struct Overlay(pub(super) Map<String, Value>);

impl TryFrom<Map<String, Value>> for Overlay {
    type Error = serde_json::Error;

    fn try_from(settings: Map<String, Value>) -> Result<Self, Self::Error> {
        Quirks::deserialize(&settings).map(|_| Self(settings))
    }
}
