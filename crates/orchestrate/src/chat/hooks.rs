//! What each mode adds to the agent's loop.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jig_agent::{Hook, HookContext, ToolOutcome};
use jig_llm::ToolCall;
use jig_sandbox::{Patch, Snapshot};
use jig_tools::{Effect, Registry};

use super::ChatEvent;
use crate::job::lock;
use crate::{Error, Job};

const ONLY_TALKING: &str = "nothing changed: the user is talking, not coding. \
    Describe the change in your answer, and say that they can switch to coding to have it made";
const MAY_WRITE: &str = "not run: the user is talking, and this tool may change things. \
    Do without it, or say that they can switch to coding, or list the tool as read_only";

/// Refuses the tools that write, and those of other programs, whose changes could not be taken
/// back. They are still offered, since another list of tools would make the provider's cache miss
/// at every change of mode.
pub(super) struct Talking(pub(super) Registry);

#[async_trait]
impl Hook for Talking {
    async fn before_tool(&self, _: &HookContext<'_>, call: &ToolCall) -> Result<(), String> {
        match self.0.get(&call.name).map(|tool| tool.effect()) {
            Some(Effect::Write) => Err(ONLY_TALKING.into()),
            Some(Effect::External) => Err(MAY_WRITE.into()),
            _ => Ok(()),
        }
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
    async fn after_tool(
        &self,
        _: &HookContext<'_>,
        _: &ToolCall,
        _: &ToolOutcome,
    ) -> Option<String> {
        // The end of the turn reports again, and does not pass over a failure.
        let _ = self.report();
        None
    }
}
