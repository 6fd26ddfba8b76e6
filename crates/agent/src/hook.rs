use async_trait::async_trait;
use jig_llm::{Message, ToolCall, ToolResult};

use crate::{Answer, Stop};

/// Has a say at fixed points of an [`Agent`](crate::Agent)'s loop. A hook can add to the
/// conversation but never rewrite it, so each request still extends the last.
///
/// When an agent [resumes](crate::Agent::resume), its hooks see the recorded steps again, so that
/// they can rebuild their state. Only [`before_tool`](Self::before_tool) is not asked twice.
///
/// ```
/// use jig_agent::Hook;
/// use jig_llm::ToolCall;
///
/// struct NoRefunds;
///
/// #[async_trait::async_trait]
/// impl Hook for NoRefunds {
///     async fn before_tool(&self, call: &ToolCall) -> Result<(), String> {
///         if call.name == "refund" { Err("refunds need a person".into()) } else { Ok(()) }
///     }
/// }
/// ```
#[async_trait]
pub trait Hook: Send + Sync {
    /// Runs before each call of the model, with the conversation that it is about to be sent.
    async fn before_step(&self, _messages: &[Message]) -> Next {
        Next::Continue
    }

    /// Runs before each call of a tool. An error refuses the call, and the model reads it.
    async fn before_tool(&self, _call: &ToolCall) -> Result<(), String> {
        Ok(())
    }

    /// Runs after each call of a tool. What it returns is appended to the result, as advice.
    async fn after_tool(&self, _call: &ToolCall, _result: &ToolResult) -> Option<String> {
        None
    }

    /// Runs when the model means to end its turn. A message sends it back to work.
    async fn on_finish(&self, _answer: &Answer) -> Option<String> {
        None
    }
}

/// What [`Hook::before_step`] decides.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// Call the model.
    Continue,
    /// Add this message, and call the model.
    Say(String),
    /// End the turn with this error.
    Stop(Stop),
}
