//! A conversation as a value, which outlives the agent that held it.

use jig_llm::{Message, Part, Role, ToolCall};

use crate::act::{as_delivered, stand_ins};
use crate::compaction::Memory;
use crate::{Agent, EventKind};

/// What an agent and its model have said, for another agent to [continue](Agent::continuing) with
/// other tools, another model, or in another process.
///
/// Take it [from an agent](Agent::conversation), make it [of messages](Self::new), or
/// [rebuild](Self::add) it from events. Unlike a [`Journal`](crate::Journal), it takes no step again.
///
/// ```
/// use jig_agent::Agent;
/// use jig_llm::Scripted;
/// use jig_tools::Registry;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), jig_agent::Error> {
/// let mut first = Agent::new(Scripted::new().say("Hello"), Registry::new());
/// first.run("Hi").await?;
///
/// let second = Agent::new(Scripted::new(), Registry::new()).continuing(first.conversation());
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
    /// Replies and halts, as [`EventKind::Recovered`] counts them.
    steps: usize,
    /// What has happened since the last reply, which a resume may declare void.
    tentative: Vec<Tentative>,
}

#[derive(Clone, Debug)]
enum Tentative {
    Message,
    /// With what stood before it.
    Compaction(Vec<Message>, Box<Memory>),
    Halt,
}

impl Conversation {
    /// A conversation of these messages, such as a history that your program keeps. Each tool call
    /// in it needs its result.
    pub fn new(messages: impl IntoIterator<Item = Message>) -> Self {
        Self { messages: messages.into_iter().collect(), ..Self::default() }
    }

    /// Takes in the next event of one agent. The conversation is whole after any event: a call with
    /// no result yet stands as cancelled.
    pub fn add(&mut self, event: &EventKind) {
        match event {
            EventKind::Prompted { message, .. } => {
                self.messages.push(message.clone());
                self.tentative.push(Tentative::Message);
            }
            EventKind::Replied { reply, .. } => {
                self.memory.observe(&self.messages, reply.prompt_tokens());
                let calls: Vec<ToolCall> = reply.message.tool_calls().cloned().collect();
                if !calls.is_empty() {
                    self.messages.extend([reply.message.clone(), stand_ins(&calls)]);
                } else if !reply.message.text().is_empty() {
                    self.messages.push(reply.message.clone());
                }
                self.calls = (calls, 0);
                self.steps += 1;
                self.tentative.clear();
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
                let memory = Box::new(self.memory.clone());
                self.memory.note_compaction(&self.messages, messages);
                let before = std::mem::replace(&mut self.messages, messages.clone());
                self.tentative.push(Tentative::Compaction(before, memory));
            }
            EventKind::Halted { .. } => {
                self.steps += 1;
                self.tentative.push(Tentative::Halt);
            }
            EventKind::Recovered { steps, results } => self.rewind(*steps, *results),
            EventKind::Asked { .. }
            | EventKind::ToolStarted { .. }
            | EventKind::Answered { .. } => {}
        }
    }

    /// The conversation as a model sees it.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Goes back to where a resumed agent left its record. That is never before the last reply.
    fn rewind(&mut self, steps: usize, results: usize) {
        while let Some(last) = self.tentative.pop() {
            match last {
                Tentative::Message => drop(self.messages.pop()),
                Tentative::Compaction(messages, memory) => {
                    (self.messages, self.memory) = (messages, *memory);
                }
                Tentative::Halt if self.steps > steps => self.steps -= 1,
                Tentative::Halt => return self.tentative.push(last),
            }
        }
        // The cancelled results stand until the calls have been made again.
        self.calls.1 = self.calls.1.min(results);
    }
}

impl Agent {
    /// Goes on from `conversation`, so that the next request extends its last one. What compaction
    /// dropped from it can still be recalled.
    ///
    /// If it opens with instructions, they stand in for this agent's [own](Self::instructions).
    #[must_use]
    pub fn continuing(mut self, conversation: Conversation) -> Self {
        self.inherited = (!conversation.messages.is_empty()).then_some(conversation.memory);
        self.request.messages = conversation.messages;
        self
    }

    /// The conversation so far, for another agent to [continue](Self::continuing).
    pub fn conversation(&self) -> Conversation {
        let memory = self.inherited.clone().unwrap_or_else(|| self.compactor.memory());
        Conversation { memory, ..Conversation::new(self.messages().to_vec()) }
    }

    /// Done as a turn begins, so that the order of the setters does not matter.
    pub(crate) fn take_over(&mut self) {
        let Some(memory) = self.inherited.take() else { return };
        let (messages, instructions) =
            (&mut self.request.messages, std::mem::take(&mut self.unsent));
        if messages.first().is_some_and(|first| first.role != Role::System) {
            messages.splice(..0, instructions.into_iter().map(|(message, _)| message));
        }
        self.compactor.remember(memory, &mut self.request);
    }
}
