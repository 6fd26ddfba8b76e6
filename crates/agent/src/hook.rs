use async_trait::async_trait;
use jig_llm::{Message, ToolCall};

use crate::{Agent, Answer, Budget, Stop, ToolOutcome};

/// Has a say at fixed points of an [`Agent`]'s loop. A hook can add to the
/// conversation but never rewrite it, so each request still extends the last.
///
/// When an agent [resumes](crate::Agent::resume), its hooks see the recorded steps again, so that
/// they can rebuild their state. Only [`before_tool`](Self::before_tool) is not asked twice.
///
/// ```
/// use jig_agent::{Hook, HookContext, async_trait};
/// use jig_llm::ToolCall;
///
/// struct NoRefunds;
///
/// #[async_trait]
/// impl Hook for NoRefunds {
///     async fn before_tool(&self, _: &HookContext<'_>, call: &ToolCall) -> Result<(), String> {
///         if call.name == "refund" { Err("refunds need a person".into()) } else { Ok(()) }
///     }
/// }
/// ```
#[async_trait]
pub trait Hook: Send + Sync {
    /// Runs before each call of the model.
    async fn before_step(&self, _context: &HookContext<'_>) -> Next {
        Next::Continue
    }

    /// Runs before each call of a tool. An error refuses the call, and the model reads it.
    ///
    /// `call` has the real name of the tool that it will reach, however the model spelt that. Its
    /// arguments are as written: an [`Approver`](jig_tools::Approver) sees them mended.
    async fn before_tool(
        &self,
        _context: &HookContext<'_>,
        _call: &ToolCall,
    ) -> Result<(), String> {
        Ok(())
    }

    /// Runs after each call of a tool. What it returns is appended to the result, as advice.
    async fn after_tool(
        &self,
        _context: &HookContext<'_>,
        _call: &ToolCall,
        _outcome: &ToolOutcome,
    ) -> Option<String> {
        None
    }

    /// Runs when the model means to end its turn. A message sends it back to work.
    async fn on_finish(&self, _context: &HookContext<'_>, _answer: &Answer) -> Option<String> {
        None
    }
}

/// The agent that a [`Hook`] is asked about.
#[derive(Clone, Debug)]
pub struct HookContext<'a> {
    agent: &'a str,
    messages: &'a [Message],
    budget: &'a Budget,
}

impl<'a> HookContext<'a> {
    /// The context of `agent` as it stands, for testing a hook.
    pub fn new(agent: &'a Agent) -> Self {
        Self { agent: agent.name(), messages: agent.messages(), budget: &agent.setup.budget }
    }

    /// Leaves out the last message, which holds stand-ins for the results of the calls in progress.
    pub(crate) fn amid_calls(agent: &'a Agent) -> Self {
        let messages = agent.messages().split_last().map(|(_, before)| before).unwrap_or_default();
        Self { messages, ..Self::new(agent) }
    }

    /// The name in its events.
    pub fn agent(&self) -> &'a str {
        self.agent
    }

    /// Its conversation. Around a tool call, this ends with the reply that made the call.
    pub fn messages(&self) -> &'a [Message] {
        self.messages
    }

    /// What it spends from.
    pub fn budget(&self) -> &'a Budget {
        self.budget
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

macro_rules! forward {
    ($pointer:ty) => {
        #[async_trait]
        impl<T: Hook + ?Sized> Hook for $pointer {
            async fn before_step(&self, context: &HookContext<'_>) -> Next {
                T::before_step(self, context).await
            }

            async fn before_tool(
                &self,
                context: &HookContext<'_>,
                call: &ToolCall,
            ) -> Result<(), String> {
                T::before_tool(self, context, call).await
            }

            async fn after_tool(
                &self,
                context: &HookContext<'_>,
                call: &ToolCall,
                outcome: &ToolOutcome,
            ) -> Option<String> {
                T::after_tool(self, context, call, outcome).await
            }

            async fn on_finish(
                &self,
                context: &HookContext<'_>,
                answer: &Answer,
            ) -> Option<String> {
                T::on_finish(self, context, answer).await
            }
        }
    };
}

forward!(std::sync::Arc<T>);
forward!(Box<T>);
