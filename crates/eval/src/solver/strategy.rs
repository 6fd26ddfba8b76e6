//! Jig's own strategies, or anybody's, as the agent under test.

use std::sync::Arc;

use async_trait::async_trait;
use jig_agent::{Budget, Limits};
use jig_llm::ErrorKind;
use jig_orchestrate::{Error, Run, Status, Strategy};

use super::{Assignment, Attempt, Blocked, Identity, Solver};

/// Runs a [`Strategy`] on each task. To set up each run yourself, implement [`Solver`] with
/// [`Assignment::perform`].
#[must_use]
pub struct WithStrategy {
    strategy: Box<dyn Strategy>,
    limits: Limits,
    models: Vec<String>,
}

impl WithStrategy {
    /// With the default [`Limits`].
    pub fn new(strategy: impl Strategy + 'static) -> Self {
        Self { strategy: Box::new(strategy), limits: Limits::default(), models: Vec::new() }
    }

    /// Sets what one run of one task may spend.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Names a model of the strategy's, for the report's labels.
    pub fn model(mut self, name: impl Into<String>) -> Self {
        self.models.push(name.into());
        self
    }
}

#[async_trait]
impl Solver for WithStrategy {
    fn identity(&self) -> Identity {
        let mut identity =
            Identity { models: self.models.clone(), ..Identity::new(self.strategy.name()) };
        identity.note_limits(self.limits);
        identity
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
        let limits = assignment.max_tokens().map_or(self.limits, |it| self.limits.tokens(it.get()));
        assignment.perform(&self.strategy, Budget::new(limits), |run| run).await
    }
}

impl std::fmt::Debug for WithStrategy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WithStrategy").field(&self.strategy.name()).finish()
    }
}

impl Assignment {
    /// Runs `strategy` on this task. `equip` may add to the run, which has its checks already.
    pub async fn perform(
        &self,
        strategy: &dyn Strategy,
        budget: Budget,
        equip: impl FnOnce(Run) -> Run + Send,
    ) -> Result<Attempt, Blocked> {
        let run = Run::new(self.goal(), Arc::clone(&self.scratch), Arc::clone(&self.sandbox));
        let run = self.checks.iter().cloned().fold(run, Run::check);
        // Read from the budget, since a run that is cut short reports no total.
        self.tap.watch(budget.clone());
        let outcome = equip(run).budget(budget).events(self.tap.clone()).execute(strategy).await;
        let outcome = outcome.map_err(Blocked::because)?;
        match outcome.error {
            Some(Error::Model(error)) if !is_the_models_doing(error.kind()) => {
                Err(Blocked(format!("the endpoint failed: {error}")))
            }
            Some(error @ Error::Sandbox(_)) => Err(Blocked::because(error)),
            error => {
                let is_cut_short = error.is_some() || outcome.status == Status::Stopped;
                let trouble = is_cut_short.then_some(outcome.reason);
                Ok(Attempt {
                    claim: Some(outcome.status),
                    summary: outcome.conclusion.summary,
                    trouble,
                })
            }
        }
    }
}

fn is_the_models_doing(kind: ErrorKind) -> bool {
    use ErrorKind::{ContextOverflow, EmptyReply, ReasoningOverflow, Refused};
    matches!(kind, ContextOverflow | EmptyReply | ReasoningOverflow | Refused)
}
