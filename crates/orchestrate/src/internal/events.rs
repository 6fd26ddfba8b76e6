//! The start and end of a trace, for work that no [`Run`](crate::Run) does.

use jig_llm::Usage;
use jig_sandbox::Patch;
use serde_json::Value;

use crate::{ContextUse, Event, Status};

/// An [`Event::Started`] that follows no earlier run.
pub fn started(
    goal: String,
    root: String,
    strategy: String,
    sandbox: String,
    checks: Vec<String>,
    tree: String,
    settings: Value,
) -> Event {
    Event::Started { goal, root, strategy, sandbox, checks, tree, settings, follows: None }
}

/// An [`Event::Finished`] with no assessment.
pub fn finished(
    status: Status,
    reason: String,
    changes: Patch,
    summary: String,
    usage: Usage,
) -> Event {
    let (patch, context) = (changes.to_string(), ContextUse::default());
    Event::Finished { status, reason, patch, changes, assessment: None, summary, usage, context }
}
