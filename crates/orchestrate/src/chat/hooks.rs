//! What each mode adds to the agent's loop.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jig_agent::Hook;
use jig_llm::{ToolCall, ToolResult};
use jig_sandbox::{Patch, Snapshot};
use jig_tools::{Effect, Registry};

use super::ChatEvent;
use crate::job::lock;
use crate::{Error, Job};

const ONLY_TALKING: &str = "nothing changed: the user is talking, not coding. \
    Describe the change in your answer, and say that they can switch to coding to have it made";

/// Refuses the tools that write. They are still offered, since another list of tools would make
/// the provider's cache miss at every change of mode.
pub(super) struct Talking(pub(super) Registry);

#[async_trait]
impl Hook for Talking {
    async fn before_tool(&self, call: &ToolCall) -> Result<(), String> {
        let writes = self.0.get(&call.name).is_some_and(|tool| tool.effect() == Effect::Write);
        if writes { Err(ONLY_TALKING.into()) } else { Ok(()) }
    }
}

/// Reports each change to the tree as it is made, so that a kill loses none.
#[derive(Clone)]
pub(super) struct Coding {
    job: Job,
    reported: Arc<Mutex<Snapshot>>,
}

impl Coding {
    pub(super) fn new(job: &Job, start: Snapshot) -> Self {
        Self { job: job.clone(), reported: Arc::new(Mutex::new(start)) }
    }

    /// Reports and returns what has changed since the last report.
    pub(super) fn report(&self) -> Result<Patch, Error> {
        let (now, mut reported) = (self.job.snapshot()?, lock(&self.reported));
        let changes = self.job.scratch().patch_between(&reported, &now)?;
        *reported = now;
        if !changes.is_empty() {
            self.job.emit(ChatEvent::Changed { changes: changes.clone() }.into());
        }
        Ok(changes)
    }
}

#[async_trait]
impl Hook for Coding {
    async fn after_tool(&self, _: &ToolCall, _: &ToolResult) -> Option<String> {
        // The end of the turn reports again, and does not pass over a failure.
        let _ = self.report();
        None
    }
}
