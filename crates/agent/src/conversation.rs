//! A conversation as a value, which outlives the agent that held it.

use jig_llm::{Message, Part, ToolCall};

use crate::act::{as_delivered, stand_ins};
use crate::compaction::Memory;
use crate::{Agent, EventKind};

/// What an agent and its model have said, rebuilt from its events, for another agent to
/// [continue](Agent::continuing) with other tools, another model, or in another process.
///
/// Unlike a [`Journal`](crate::Journal), it takes no step again. It is whole after any event: a call
/// with no result yet stands as cancelled.
///
/// ```
/// use std::sync::{Arc, Mutex};
/// use jig_agent::{Agent, Conversation, Event};
/// use jig_llm::Scripted;
/// use jig_tools::Registry;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), jig_agent::Error> {
/// let so_far = Arc::new(Mutex::new(Conversation::default()));
/// let kept = Arc::clone(&so_far);
/// let mut first = Agent::new(Scripted::new().say("Hello"), Registry::new())
///     .events(move |event: &Event| kept.lock().unwrap().add(&event.kind));
/// first.run("Hi").await?;
///
/// let so_far = so_far.lock().unwrap().clone();
/// let second = Agent::new(Scripted::new(), Registry::new()).continuing(so_far);
/// assert_eq!(second.messages(), first.messages());
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    messages: Vec<Message>,
    /// The last reply's calls, and how many have their result.
    calls: (Vec<ToolCall>, usize),
    memory: Memory,
}

impl Conversation {
    /// Takes in the next event of one agent.
    pub fn add(&mut self, event: &EventKind) {
        match event {
            EventKind::Prompted { message, .. } => self.messages.push(message.clone()),
            EventKind::Replied { reply, .. } => {
                self.memory.observe(&self.messages, reply.prompt_tokens());
                let calls: Vec<ToolCall> = reply.message.tool_calls().cloned().collect();
                if !calls.is_empty() {
                    self.messages.extend([reply.message.clone(), stand_ins(&calls)]);
                } else if !reply.message.text().is_empty() {
                    self.messages.push(reply.message.clone());
                }
                self.calls = (calls, 0);
            }
            EventKind::ToolFinished(outcome) => {
                let (calls, done) = &mut self.calls;
                let slot = self.messages.last_mut().and_then(|it| it.parts.get_mut(*done));
                if let Some((slot, call)) = slot.zip(calls.get(*done)) {
                    *slot = Part::ToolResult(as_delivered(call, outcome));
                    *done += 1;
                }
            }
            EventKind::Compacted { messages, .. } => {
                self.memory.note_compaction(&self.messages, messages);
                self.messages.clone_from(messages);
            }
            _ => {}
        }
    }

    /// The conversation as a model sees it.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }
}

impl Agent {
    /// Goes on from `conversation`, so that the next request extends its last one. What compaction
    /// dropped from it can still be recalled. Call this after [`compaction`](Self::compaction) and
    /// [`instructions`](Self::instructions), which only an empty conversation gets.
    #[must_use]
    pub fn continuing(mut self, conversation: Conversation) -> Self {
        if !conversation.messages.is_empty() {
            self.unsent.clear();
            self.request.messages = conversation.messages;
            self.compactor.remember(conversation.memory, &mut self.request);
        }
        self
    }
}
