//! One member of a council, and how fit its reply is to be used.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use jig_llm::{
    Capabilities, Error, ErrorKind, Finish, Model, Proposal, Reply, Request, ToolCall, ToolChoice,
    Usage,
};
use serde_json::Value;

use super::promise;

pub(super) struct Member {
    pub(super) model: Arc<dyn Model>,
    was_late: AtomicBool,
    /// The fewest tokens that it has refused as too many.
    refused_tokens: AtomicU32,
}

/// A member's part in one step. A reply whose proposal has a fault is used only for want of better.
pub(super) struct Ballot {
    pub(super) proposal: Proposal,
    pub(super) reply: Result<Reply, Error>,
}

impl Member {
    pub(super) fn new(model: impl Model + 'static) -> Self {
        Self { model: Arc::new(model), was_late: false.into(), refused_tokens: u32::MAX.into() }
    }

    pub(super) fn capabilities(&self) -> Capabilities {
        let mut capabilities = self.model.capabilities();
        let refused = Some(self.refused_tokens.load(Relaxed)).filter(|it| *it < u32::MAX);
        capabilities.context_tokens = capabilities.context_tokens.into_iter().chain(refused).min();
        capabilities
    }

    pub(super) async fn propose(&self, request: &Request) -> Ballot {
        let mut ballot = Ballot::of(&self.model, request).await;
        self.was_late.store(false, Relaxed);
        ballot.proposal.fault = (ballot.proposal.fault.take())
            .or_else(|| ballot.reply.as_ref().ok().and_then(|reply| flaw(request, reply)));
        ballot
    }

    pub(super) fn was_late(&self) -> bool {
        self.was_late.load(Relaxed)
    }

    pub(super) fn give_up(&self, waited: Duration) -> Ballot {
        self.was_late.store(true, Relaxed);
        Ballot::late(self.model.name(), waited)
    }

    /// The council hides this member's failure from the agent, which would then never compact the
    /// conversation and so shut the member out for good. A smaller context tells it to.
    pub(super) fn note_overflow(&self, tokens: u64) {
        if let Ok(tokens @ 1..) = u32::try_from(tokens) {
            self.refused_tokens.fetch_min(tokens, Relaxed);
        }
    }
}

impl Ballot {
    pub(super) async fn of(model: &dyn Model, request: &Request) -> Self {
        // Streamed, so that a long reply does not look like a silent server.
        let reply = model.stream(request, &mut |_| {}).await.and_then(|reply| {
            let message = &reply.message;
            let is_empty =
                message.tool_calls().next().is_none() && message.text().trim().is_empty();
            let error = match reply.finish {
                _ if !is_empty => return Ok(reply),
                Finish::Filtered => {
                    Error::new(ErrorKind::Refused, "the provider withheld the reply")
                }
                _ => Error::new(ErrorKind::EmptyReply, "the reply is empty"),
            };
            Err(error.with_usage(reply.usage))
        });
        Self::new(model.name(), reply)
    }

    pub(super) fn late(model: &str, waited: Duration) -> Self {
        let error =
            Error::new(ErrorKind::Transient, format!("no reply after a wait of {waited:?}"));
        Self::new(model, Err(error.with_usage(Usage::unknown())))
    }

    fn new(model: &str, reply: Result<Reply, Error>) -> Self {
        let mut proposal = Proposal::default();
        proposal.model = model.into();
        match &reply {
            Ok(Reply { message, usage, .. }) => {
                let readable =
                    |it: &ToolCall| ToolCall::new(&it.id, &it.name, it.arguments.clone());
                proposal.calls = message.tool_calls().map(readable).collect();
                (proposal.text, proposal.usage) = (message.text(), *usage);
            }
            Err(error) => {
                proposal.fault = Some(error.to_string());
                proposal.usage = error.usage().unwrap_or_default();
            }
        }
        Self { proposal, reply }
    }

    pub(super) fn overflowed(&self) -> bool {
        self.reply.as_ref().is_err_and(|error| error.kind() == ErrorKind::ContextOverflow)
    }
}

/// What is plainly wrong with a reply.
fn flaw(request: &Request, reply: &Reply) -> Option<String> {
    let calls = || reply.message.tool_calls();
    let is_offered = |call: &&ToolCall| request.tools.iter().any(|tool| tool.name == call.name);
    let may_call = !request.tools.is_empty() && request.tool_choice != ToolChoice::None;
    let must_call = matches!(request.tool_choice, ToolChoice::Required | ToolChoice::Named(_));
    let flaw = match reply.finish {
        Finish::Length => "it was cut short",
        Finish::Filtered => "the provider withheld part of it",
        _ if calls().any(|call| !is_offered(&call)) => "it calls a tool that is not offered",
        _ if calls().any(|call| !call.arguments.is_object()) => "its arguments are not an object",
        _ if calls().any(|call| has_lost_backslash(&call.arguments)) => {
            "a backslash in its arguments became a control character"
        }
        _ if calls().next().is_some() || !may_call => return None,
        _ if must_call => "it calls no tool, and one is required",
        _ if promise::find(&reply.message.text()).is_some() => {
            "it promises an action and takes none"
        }
        _ => return None,
    };
    Some(flaw.into())
}

/// `\frac` and `\beta` are valid JSON without a second backslash, as a form feed and a backspace.
/// A tab is at home in code, so it counts only before the rest of a well-known command.
fn has_lost_backslash(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            text.as_bytes()
                .windows(2)
                .any(|pair| matches!(pair, [0x08 | 0x0c | b'\r', b'a'..=b'z']))
                || ["\times ", "\theta", "\text{"].iter().any(|it| text.contains(it))
        }
        Value::Array(items) => items.iter().any(has_lost_backslash),
        Value::Object(fields) => fields.values().any(has_lost_backslash),
        _ => false,
    }
}
