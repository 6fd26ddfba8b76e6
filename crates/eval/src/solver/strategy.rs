//! Jig's own strategies, or anybody's, as the agent under test.

use std::sync::Arc;

use async_trait::async_trait;
use jig_agent::{Budget, Limits, Stop};
use jig_llm::ErrorKind;
use jig_orchestrate::{Error, Run, Status, Strategy};

use super::{Assignment, Attempt, Blocked, Identity, NO_REPLY, Solver};

type Equip = dyn Fn(Run) -> Run + Send + Sync;

/// Runs a [`Strategy`] on each task. For a strategy or a budget that differs by task, implement
/// [`Solver`] with [`Assignment::perform`].
#[must_use]
pub struct WithStrategy {
    strategy: Box<dyn Strategy>,
    limits: Limits,
    equipment: Vec<Box<Equip>>,
    identity: Identity,
}

impl WithStrategy {
    /// With the default [`Limits`].
    pub fn new(strategy: impl Strategy + 'static) -> Self {
        let (identity, limits) = (Identity::new(strategy.name()), Limits::default());
        Self { strategy: Box::new(strategy), limits, equipment: Vec::new(), identity }
    }

    /// Sets what one run of one task may spend.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Names a model of the strategy's, for the report's labels.
    pub fn model(mut self, name: impl Into<String>) -> Self {
        self.identity.models.push(name.into());
        self
    }

    /// Adjusts each [`Run`], as with a tool or a gate of your own. A report cannot see what this
    /// does, so give it a [`label`](Self::label).
    pub fn equip(mut self, adjust: impl Fn(Run) -> Run + Send + Sync + 'static) -> Self {
        self.equipment.push(Box::new(adjust));
        self
    }

    /// Adds a [setting](Identity::settings) to the report's labels.
    pub fn label(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.identity.settings.insert(key.into(), value.into());
        self
    }
}

#[async_trait]
impl Solver for WithStrategy {
    fn identity(&self) -> Identity {
        let mut identity = self.identity.clone();
        identity.note_limits(self.limits);
        identity
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
        let limits = assignment.max_tokens().map_or(self.limits, |it| self.limits.tokens(it.get()));
        let equip = |run| self.equipment.iter().fold(run, |run, adjust| adjust(run));
        assignment.perform(&self.strategy, limits, equip).await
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
        budget: impl Into<Budget>,
        equip: impl FnOnce(Run) -> Run + Send,
    ) -> Result<Attempt, Blocked> {
        let budget = budget.into();
        let run = Run::new(self.goal(), Arc::clone(&self.scratch), Arc::clone(&self.sandbox));
        let run = self.checks.iter().cloned().fold(run, Run::check);
        // Read from the budget, since a run that is cut short reports no total.
        self.tap.watch(budget.clone());
        let outcome =
            equip(run).budget(budget.clone()).events(self.tap.clone()).execute(strategy).await;
        let outcome = outcome.map_err(Blocked::because)?;
        let is_late = outcome.status == Status::Stopped && budget.check() == Err(Stop::Time);
        if is_late && self.tap.is_unanswered() {
            return Err(Blocked::because(NO_REPLY));
        }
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
