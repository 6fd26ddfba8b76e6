//! Sends back a reply that promises an action and takes none.

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use jig_agent::{Answer, Hook, HookContext, Next};
use jig_llm::Role;

use super::promise;
use crate::Prompts;
use crate::prompts::Prompt;

/// Sends a model back when it ends its turn on a promise, such as "I'll search for that now".
///
/// It goes by English wording. Offers, questions, quotations and code are not promises. Give each
/// agent its own.
///
/// ```
/// use jig_llm::Scripted;
/// use jig_orchestrate::FollowThrough;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), jig_agent::Error> {
/// # let tools = jig_tools::Registry::new();
/// let model = Scripted::new().say("Let me look that up.").say("It is Oslo.");
/// let mut agent = jig_agent::Agent::new(model, tools).hook(FollowThrough::new());
/// assert_eq!(agent.run("Capital of Norway?").await?.text, "It is Oslo.");
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
#[must_use]
pub struct FollowThrough {
    reminders: usize,
    prompts: Prompts,
    /// The reminders of this turn.
    sent: Mutex<Vec<String>>,
}

impl Default for FollowThrough {
    fn default() -> Self {
        Self { reminders: 2, prompts: Prompts::default(), sent: Mutex::default() }
    }
}

impl FollowThrough {
    /// Sends a model back at most twice in a turn.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how often a model is sent back in one turn. After that its reply stands.
    pub fn max_reminders(self, reminders: usize) -> Self {
        Self { reminders, ..self }
    }

    /// Sets where `unkept_promise.md`, the reminder, comes from.
    pub fn prompts(self, prompts: Prompts) -> Self {
        Self { prompts, ..self }
    }

    fn sent(&self) -> MutexGuard<'_, Vec<String>> {
        self.sent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Hook for FollowThrough {
    async fn before_step(&self, context: &HookContext<'_>) -> Next {
        // A turn may be cancelled unseen, so the count starts afresh when somebody else speaks.
        let mut sent = self.sent();
        if context
            .messages()
            .last()
            .is_some_and(|it| it.role == Role::User && !sent.contains(&it.text()))
        {
            sent.clear();
        }
        Next::Continue
    }

    async fn on_finish(&self, _: &HookContext<'_>, answer: &Answer) -> Option<String> {
        let mut sent = self.sent();
        if answer.from_tool || answer.is_cut_short || sent.len() >= self.reminders {
            return None;
        }
        let promise = promise::find(&answer.text)?;
        let reminder = self.prompts.render(Prompt::UnkeptPromise, &[("promise", promise)]);
        sent.push(reminder.clone());
        Some(reminder)
    }
}
