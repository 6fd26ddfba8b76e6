use std::sync::Arc;

use jig_agent::{EventSink, Stop};
use jig_llm::Usage;
use jig_orchestrate::Event;
use jig_sandbox::{Sandbox, Scratch};
use jig_verify::CommandCheck;

use crate::runner::Tap;
use crate::{Isolation, Task};

/// All that a [`Solver`](crate::Solver) is told of a task.
pub struct Assignment {
    pub(crate) task: Task,
    pub(crate) checks: Vec<CommandCheck>,
    pub(crate) scratch: Arc<Scratch>,
    pub(crate) sandbox: Arc<dyn Sandbox>,
    pub(crate) isolation: Isolation,
    pub(crate) tap: Tap,
}

impl Assignment {
    /// What is asked for.
    pub fn goal(&self) -> &str {
        &self.task.goal
    }

    /// The checks that the agent may know of.
    pub fn checks(&self) -> &[CommandCheck] {
        &self.checks
    }

    /// The task's own limit on tokens, which the solver must keep to.
    pub fn max_tokens(&self) -> Option<std::num::NonZeroU64> {
        self.task.max_tokens
    }

    /// The tree to change.
    pub fn scratch(&self) -> &Arc<Scratch> {
        &self.scratch
    }

    /// Where commands must run.
    pub fn sandbox(&self) -> &Arc<dyn Sandbox> {
        &self.sandbox
    }

    /// A listener for an [`Agent`](jig_agent::Agent), from whose events the metrics and the suite's
    /// spending are folded. Several agents on one task must share one budget.
    pub fn events(&self) -> impl EventSink + use<> {
        let tap = self.tap.clone();
        move |event: &jig_agent::Event| tap.emit(&Event::Agent(event.clone()))
    }

    /// Makes one call of a model, for a solver that has no [`events`](Self::events) to give. `call`
    /// returns its result and what it took, which goes to the metrics and the suite's spending.
    ///
    /// If the suite's budget is spent, `call` is not awaited. The run is then dropped, and is made
    /// again when the suite is resumed.
    pub async fn metered<T>(&self, call: impl Future<Output = (T, Usage)>) -> Result<T, Stop> {
        let share = self.tap.share();
        share.check().inspect_err(|_| share.interrupt())?;
        let (result, usage) = call.await;
        self.tap.charge(usage);
        Ok(result)
    }
}

impl std::fmt::Debug for Assignment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Assignment").field("goal", &self.goal()).finish_non_exhaustive()
    }
}
