//! The record of a reply that several models had a say in.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ToolCall, Usage};

const SUMMARY_CHARS: usize = 160;

/// How one [`Reply`](crate::Reply) was chosen from the proposals of several models. It is for people
/// and traces, and is never sent to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deliberation {
    /// One for each model that was asked, in a fixed order.
    pub proposals: Vec<Proposal>,
    /// The index of the one that the reply was taken from.
    pub chosen: usize,
    /// What decided.
    pub basis: Basis,
    /// Why, in one line.
    pub reason: String,
    /// What the model that judged the proposals said, if one was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merger: Option<Proposal>,
}

impl Deliberation {
    /// The choice of `proposals[chosen]`, with no merger.
    pub fn new(
        proposals: Vec<Proposal>,
        chosen: usize,
        basis: Basis,
        reason: impl Into<String>,
    ) -> Self {
        Self { proposals, chosen, basis, reason: reason.into(), merger: None }
    }
}

/// What decided a [`Deliberation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// Two or more models proposed it.
    Agreement,
    /// The merger chose it.
    Merger,
    /// The merger made no choice, so it is the best by rule.
    Fallback,
    /// No other proposal was as fit to use.
    Unopposed,
}

/// What one model put forward in a [`Deliberation`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Proposal {
    /// The model's [name](crate::Model::name).
    pub model: String,
    /// Its words.
    pub text: String,
    /// The tools that it would call.
    pub calls: Vec<ToolCall>,
    /// What it took.
    pub usage: Usage,
    /// Why there is no proposal, or what is wrong with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Whether it holds the step that was taken, or a call of that step.
    pub agrees: bool,
}

impl Proposal {
    /// One short line: its fault in brackets, then its calls or the start of its words.
    pub fn summary(&self) -> String {
        let calls: Vec<String> = self.calls.iter().map(describe).collect();
        let calls = calls.join("; ");
        let fault = self.fault.as_ref().map(|it| format!("({it})")).unwrap_or_default();
        let texts = [&fault, if calls.is_empty() { &self.text } else { &calls }];
        let words = texts.into_iter().flat_map(|text| text.split_whitespace());
        let mut line = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
        let start: String = line.by_ref().take(SUMMARY_CHARS).collect();
        if line.next().is_some() { start + "…" } else { start }
    }
}

fn describe(call: &ToolCall) -> String {
    let fields = call.arguments.as_object().into_iter().flatten();
    let fields = fields.map(|(name, value)| match value {
        Value::String(text) => format!(" {name}={text}"),
        other => format!(" {name}={other}"),
    });
    [call.name.clone()].into_iter().chain(fields).collect()
}
