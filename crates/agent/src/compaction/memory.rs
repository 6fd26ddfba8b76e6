//! What a compactor must know of a conversation that another agent began.

use jig_llm::{Message, Request, Role};

use super::archive::{self, Archive};
use super::{Compactor, rule, size};

#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    /// The size of the last request's messages, and the provider's count of its tokens.
    counted: Option<(u64, u64)>,
    briefing: Option<Message>,
    kept: rule::Kept,
    archive: Option<Archive>,
}

impl Memory {
    pub(crate) fn observe(&mut self, sent: &[Message], tokens: u64) {
        if tokens > 0 {
            self.counted = Some((size::of_messages(sent), tokens));
        }
    }

    pub(crate) fn note_compaction(&mut self, before: &[Message], after: &[Message]) {
        let is_turn =
            |it: &&Message| it.role != Role::System && Some(*it) != self.briefing.as_ref();
        let turns: Vec<Message> = before.iter().filter(is_turn).cloned().collect();
        self.kept = std::mem::take(&mut self.kept).updated(&turns);
        self.archive.get_or_insert_default().add(&turns);
        self.briefing = after.iter().find(|it| it.role != Role::System).cloned();
    }
}

impl Compactor {
    pub(crate) fn memory(&self) -> Memory {
        let (briefing, archive) = (self.briefing.clone(), self.archive.clone());
        Memory { counted: self.counted, briefing, kept: self.kept.clone(), archive }
    }

    pub(crate) fn remember(&mut self, memory: Memory, request: &mut Request) {
        let name_is_free = request.tools.iter().all(|tool| tool.name != archive::TOOL);
        self.archive = memory.archive.filter(|_| self.settings.ranker.is_some() && name_is_free);
        request.tools.extend(self.archive.is_some().then(archive::tool));
        (self.briefing, self.kept, self.counted) = (memory.briefing, memory.kept, memory.counted);
        if let Some((bytes, tokens)) = memory.counted {
            self.density.learn(bytes + size::of_tools(&request.tools), tokens);
        }
    }
}
