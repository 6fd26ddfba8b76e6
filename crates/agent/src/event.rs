use jig_llm::{Message, Reply, ToolCall, ToolResult, Usage};
use jig_tools::Output;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::budget::Totals;
use crate::{Answer, Error};

/// A step of an agent. Together an agent's events hold its whole conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The agent's [name](crate::Agent::named).
    pub agent: String,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

impl Event {
    /// What `agent` reports.
    pub fn new(agent: impl Into<String>, kind: EventKind) -> Self {
        Self { agent: agent.into(), kind }
    }
}

/// What an [`Event`] reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A message joined the conversation.
    #[non_exhaustive]
    Prompted {
        /// What was added.
        message: Message,
        /// Who added it.
        by: Author,
    },
    /// The conversation was sent to the model.
    #[non_exhaustive]
    Asked {
        /// The step's number within the outermost budget, from 1.
        step: u32,
        /// The model's name.
        model: String,
    },
    /// The model answered.
    #[non_exhaustive]
    Replied {
        /// Its answer and what that took.
        reply: Reply,
        /// What the outermost budget has spent in all, discarded attempts included.
        spent: Usage,
    },
    /// The conversation had filled the model's context, and was cut down.
    #[non_exhaustive]
    Compacted {
        /// About how many tokens it took before.
        tokens_before: u64,
        /// About how many it takes now.
        tokens_after: u64,
        /// The whole conversation from here on.
        messages: Vec<Message>,
    },
    /// A tool call begins.
    #[non_exhaustive]
    ToolStarted {
        /// The call.
        call: ToolCall,
    },
    /// A tool call ended, was refused or was cancelled. These come in the order of the calls.
    ToolFinished(ToolOutcome),
    /// A turn ended with an answer.
    #[non_exhaustive]
    Answered {
        /// The answer.
        answer: Answer,
    },
    /// A turn ended without one.
    #[non_exhaustive]
    Halted {
        /// Why.
        error: Error,
        /// As in [`Replied`](Self::Replied).
        spent: Usage,
    },
    /// The agent has replayed its record, and works on. What it had begun since is void.
    #[non_exhaustive]
    Recovered {
        /// How many steps it replayed.
        steps: usize,
        /// How many tool results of the last one.
        results: usize,
    },
}

/// For reporting the model calls of an agent that is not an [`Agent`](crate::Agent).
impl EventKind {
    /// An [`Asked`](Self::Asked).
    pub fn asked(step: u32, model: impl Into<String>) -> Self {
        Self::Asked { step, model: model.into() }
    }

    /// A [`Replied`](Self::Replied).
    pub fn replied(reply: Reply, spent: Usage) -> Self {
        Self::Replied { reply, spent }
    }
}

/// Who added a message to a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Author {
    /// The program, through [`instructions`](crate::Agent::instructions) or [`run`](crate::Agent::run).
    Caller,
    /// The user, through [`Handle::say`](crate::Handle::say).
    User,
    /// A [`Hook`](crate::Hook), or the agent's [`Patience`](crate::Patience).
    Hook,
    /// The budget, with its one notice to wrap up.
    Budget,
}

/// How a tool call ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolOutcome {
    /// The tool's name, as the model wrote it.
    pub tool: String,
    /// What the tool said.
    pub result: ToolResult,
    /// What hooks added for the model to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<String>,
    /// The class of the failure, if it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<jig_tools::ErrorKind>,
    /// The tool's own word for the failure, such as `ambiguous`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Whether the output is meant to end the turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_final: bool,
    /// What the call changed in the agent's [`World`](crate::World).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Value>,
    /// The outermost budget's steps and usage, if an agent that shares it worked as a tool meanwhile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) spent: Option<Totals>,
}

impl ToolOutcome {
    /// The outcome of `call`, with no advice and no change. It suits a test of a [`Hook`](crate::Hook).
    pub fn new(call: &ToolCall, ended: Result<Output, jig_tools::Error>) -> Self {
        let error = ended.as_ref().err();
        let text = ended.as_ref().map(|it| it.text().to_owned()).map_err(ToString::to_string);
        Self {
            tool: call.name.clone(),
            result: call.result(text),
            advice: Vec::new(),
            failure: error.map(jig_tools::Error::kind),
            cause: error.and_then(|error| error.cause()).map(str::to_owned),
            is_final: ended.as_ref().is_ok_and(Output::is_final),
            change: None,
            spent: None,
        }
    }
}

/// A piece of a step that is still going on. An event follows with the whole, so these are not stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delta {
    /// More of the answer.
    Text(String),
    /// More of the reasoning.
    Reasoning(String),
    /// The attempt failed and another begins: forget the text and reasoning so far.
    Restart,
    /// One of several models has had its say. The reply's
    /// [`deliberation`](jig_llm::Reply::deliberation) follows with all of them.
    #[non_exhaustive]
    Proposed {
        /// That model's name.
        model: String,
        /// What it proposes, in one line.
        summary: String,
    },
    /// A tool says how far it has got.
    #[non_exhaustive]
    Progress {
        /// The id of its call.
        call_id: String,
        /// What it says.
        text: String,
    },
}

impl Delta {
    pub(crate) fn of_reply(delta: jig_llm::Delta<'_>) -> Option<Self> {
        match delta {
            jig_llm::Delta::Text(text) => Some(Self::Text(text.to_owned())),
            jig_llm::Delta::Reasoning(text) => Some(Self::Reasoning(text.to_owned())),
            jig_llm::Delta::Restart => Some(Self::Restart),
            jig_llm::Delta::Proposed(it) => {
                Some(Self::Proposed { model: it.model.clone(), summary: it.summary() })
            }
            _ => None,
        }
    }
}
