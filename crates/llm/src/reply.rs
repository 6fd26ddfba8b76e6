use serde::{Deserialize, Serialize};

use crate::{Deliberation, Message, Usage};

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
    /// The [name](crate::Model::name) of the model that wrote it, where that model says.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
