//! Plans: reading them from a model's words, and holding their claims to account.

pub(super) mod claims;
mod leaks;
mod parse;
#[cfg(test)]
mod tests;

use jig_llm::{Message, Role};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Plan {
    pub(super) steps: Vec<String>,
    /// Statements that part of the task needs no change.
    pub(super) claims: Vec<String>,
}

impl Plan {
    /// The last plan in a conversation. A tool call can cut one in two, so a plan that does not
    /// start at step 1 is joined to what the model wrote before it.
    pub(super) fn in_conversation(messages: &[Message]) -> Self {
        let replies = messages.iter().filter(|message| message.role == Role::Assistant);
        let texts: Vec<String> = replies
            .flat_map(|reply| {
                let summaries = reply.tool_calls().filter_map(|call| call.arguments.get("summary"));
                let summaries =
                    summaries.map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into));
                [reply.text()].into_iter().chain(summaries)
            })
            .collect();
        let mut parts = Vec::new();
        for (part, first_number) in texts.iter().rev().map(|text| parse::parse(text)) {
            let is_start = !part.steps.is_empty() && first_number <= 1;
            parts.push(part);
            if is_start {
                break;
            }
        }
        let mut plan = Self::default();
        for part in parts.iter().rev() {
            part.steps.iter().for_each(|step| plan.add_step(step));
            part.claims.iter().for_each(|claim| plan.add_claim(claim));
        }
        plan
    }

    pub(super) fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.claims.is_empty()
    }

    pub(super) fn add_step(&mut self, step: &str) {
        add(&mut self.steps, step);
    }

    pub(super) fn add_claim(&mut self, claim: &str) {
        if !claims::is_void(claim) {
            add(&mut self.claims, claim);
        }
    }
}

/// Only an exact repeat is dropped.
fn add(list: &mut Vec<String>, item: &str) {
    let item = item.trim();
    if !item.is_empty() && !list.iter().any(|other| other == item) {
        list.push(item.to_owned());
    }
}

/// Whether `text` holds a tool call that was written out and so never made.
pub(super) fn has_leak(text: &str) -> bool {
    leaks::split(text).len() > 1
}

impl std::fmt::Display for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (step, number) in self.steps.iter().zip(1..) {
            writeln!(f, "{number}. {step}")?;
        }
        self.claims.iter().try_for_each(|claim| {
            let label = if claims::is_in(claim) { "" } else { "Already handled: " };
            writeln!(f, "{label}{claim}")
        })
    }
}
