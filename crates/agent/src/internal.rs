//! What Jig's other crates need. This is no part of the API, and may change in any release.

use crate::{Agent, Budget};

/// Does not offer `tool` to the model, but still runs it for one that calls it from habit.
#[must_use]
pub fn unlisted(mut agent: Agent, tool: &str) -> Agent {
    agent.request.tools.retain(|spec| spec.name != tool);
    agent
}

/// A new account for the next turn of a conversation. Steps, tokens and time start again, while
/// the `dollars` that earlier turns took come off the spending cap.
#[must_use]
pub fn renewed(budget: &Budget, dollars: f64) -> Budget {
    budget.renewed(dollars)
}
