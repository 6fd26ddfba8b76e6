use jig_llm::{Message, Reply, ToolCall, ToolResult, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// What an [`Event`] reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A message joined the conversation.
    Prompted {
        /// What was added.
        message: Message,
        /// Who added it.
        by: Author,
    },
    /// The conversation was sent to the model.
    Asked {
        /// The step's number within the outermost budget, from 1.
        step: u32,
        /// The model's name.
        model: String,
    },
    /// The model answered.
    Replied {
        /// Its answer and what that took.
        reply: Reply,
        /// What the outermost budget has spent in all, discarded attempts included.
        spent: Usage,
    },
    /// The conversation had filled the model's context, and was cut down.
    Compacted {
        /// About how many tokens it took before.
        tokens_before: u64,
        /// About how many it takes now.
        tokens_after: u64,
        /// The whole conversation from here on.
        messages: Vec<Message>,
    },
    /// A tool call begins.
    ToolStarted {
        /// The call.
        call: ToolCall,
    },
    /// A tool call ended, was refused or was cancelled. These come in the order of the calls.
    ToolFinished(ToolOutcome),
    /// A turn ended with an answer.
    Answered {
        /// The answer.
        answer: Answer,
    },
    /// A turn ended without one.
    Halted {
        /// Why.
        error: Error,
        /// As in [`Replied`](Self::Replied).
        spent: Usage,
    },
    /// The agent has replayed its record, and works on. What it had begun since is void.
    Recovered {
        /// How many steps it replayed.
        steps: usize,
        /// How many tool results of the last one.
        results: usize,
    },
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
    pub spent: Option<(u32, Usage)>,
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
    Proposed {
        /// That model's name.
        model: String,
        /// What it proposes, in one line.
        summary: String,
    },
    /// A tool says how far it has got.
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
            jig_llm::Delta::Proposed { model, summary } => {
                Some(Self::Proposed { model: model.to_owned(), summary: summary.to_owned() })
            }
            _ => None,
        }
    }
}

/// A listener for events of type `E`. Any `Fn(&E)` is one.
pub trait EventSink<E = Event>: Send + Sync {
    /// Takes one event. The work waits meanwhile, so be quick.
    fn emit(&self, event: &E);

    /// Takes a piece of the step that `agent` is in.
    fn delta(&self, _agent: &str, _delta: &Delta) {}
}

impl<E, F: Fn(&E) + Send + Sync> EventSink<E> for F {
    fn emit(&self, event: &E) {
        self(event);
    }
}
