//! What compaction dropped, in passages that the model can search.

use std::collections::HashSet;
use std::sync::Arc;

use jig_llm::{Message, Role, ToolSpec};
use serde_json::{Value, json};

use super::{Ranker, rule};

pub(super) const TOOL: &str = "recall";
const PASSAGE_BYTES: usize = 1_000;
const PASSAGES_SHOWN: usize = 3;
/// A shorter one shows in the heading of its call's result.
const SHORT_ARGUMENT_BYTES: usize = 80;

pub(super) fn tool() -> ToolSpec {
    let query = json!({"type": "string", "description": "Names or words to look for"});
    let parameters =
        json!({"type": "object", "properties": {"query": query}, "required": ["query"]});
    ToolSpec::new(TOOL, "Search the steps that were removed from this conversation.", parameters)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Archive {
    /// Oldest first.
    passages: Vec<Arc<str>>,
    known: HashSet<Arc<str>>,
}

impl Archive {
    pub(super) fn add(&mut self, turns: &[Message]) {
        for (at, message) in turns.iter().enumerate() {
            let speaker = if message.role == Role::User { "The user said" } else { "You said" };
            self.add_text(speaker, &message.text());
            let exchanges = rule::exchanges(turns.get(at..at + 2).unwrap_or_default());
            for (call, result) in exchanges.filter(|(call, _)| call.name != TOOL) {
                self.add_text(&rule::describe(call), &result.text);
                let arguments = call.arguments.as_object().into_iter().flatten();
                let texts = arguments.filter_map(|(name, value)| Some((name, value.as_str()?)));
                for (name, text) in texts.filter(|(_, text)| text.len() > SHORT_ARGUMENT_BYTES) {
                    self.add_text(&format!("The {name} that you gave {}", call.name), text);
                }
            }
        }
    }

    pub(super) fn search(&self, arguments: &Value, ranker: &Ranker) -> Result<String, String> {
        let query = arguments["query"].as_str().filter(|query| !query.trim().is_empty());
        let query = query.ok_or(format!("bad arguments for {TOOL}: `query` must be some text"))?;
        // Newest first, so that of two equal matches the later one wins.
        let passages: Vec<&str> = self.passages.iter().rev().map(|passage| &**passage).collect();
        let found = ranker(query, &passages).into_iter().filter_map(|at| passages.get(at).copied());
        let found: Vec<&str> = found.take(PASSAGES_SHOWN).collect();
        Ok(match found.is_empty() {
            true => "Nothing in the removed steps matches that.".to_owned(),
            false => format!("From earlier, so it may be out of date:\n\n{}", found.join("\n\n")),
        })
    }

    fn add_text(&mut self, heading: &str, text: &str) {
        let mut rest = text.trim_end();
        while !rest.is_empty() {
            let most = rest.floor_char_boundary(PASSAGE_BYTES);
            let line_end = rest[..most].rfind('\n').filter(|_| most < rest.len());
            let (passage, after) = rest.split_at(line_end.map_or(most, |at| at + 1));
            let passage: Arc<str> = format!("[{heading}]\n{}", passage.trim_end()).into();
            if self.known.insert(Arc::clone(&passage)) {
                self.passages.push(passage);
            }
            rest = after;
        }
    }
}
