use serde::Serialize;

use crate::{Metrics, TaskRun, Verdict};

/// Totals over runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// All runs, scored or not.
    pub total: usize,
    /// Those that were solved.
    pub solved: usize,
    /// The part of those that restored the true fix exactly.
    pub exact: usize,
    /// Those that failed.
    pub failed: usize,
    /// Those with no oracle.
    pub no_oracle: usize,
    /// Those whose checks pass before any edit.
    pub already_passing: usize,
    /// Those that the endpoint or the environment spoilt.
    pub blocked: usize,
    /// What the solved and failed runs cost, in US dollars. `None` if some of that is not known.
    pub scored_cost: Option<f64>,
    /// What all runs took.
    pub metrics: Metrics,
}

impl Summary {
    /// The totals of `runs`.
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a TaskRun>) -> Self {
        let mut summary = Self::default();
        runs.into_iter().for_each(|run| summary.add(run));
        summary
    }

    pub(crate) fn add(&mut self, run: &TaskRun) {
        if run.verdict.is_scored() {
            let usage = run.metrics.usage;
            let so_far = if self.scored() == 0 { Some(0.0) } else { self.scored_cost };
            let cost = usage.cost.or((usage.total() == 0).then_some(0.0));
            self.scored_cost = so_far.zip(cost).map(|(sum, more)| sum + more);
        }
        *match run.verdict {
            Verdict::Solved => &mut self.solved,
            Verdict::Failed => &mut self.failed,
            Verdict::NoOracle => &mut self.no_oracle,
            Verdict::AlreadyPassing => &mut self.already_passing,
            Verdict::Blocked => &mut self.blocked,
        } += 1;
        self.total += 1;
        self.exact += usize::from(run.exact == Some(true));
        self.metrics += &run.metrics;
    }

    /// The runs that were solved or failed.
    pub fn scored(&self) -> usize {
        self.solved + self.failed
    }

    /// The share of scored runs that were solved, less `cost_weight` for each dollar that one costs
    /// on average. `None` if nothing was scored, or if cost has weight and is not known.
    pub fn score(&self, cost_weight: f64) -> Option<f64> {
        let penalty = if cost_weight == 0.0 { 0.0 } else { cost_weight * self.scored_cost? };
        (self.scored() > 0).then(|| (self.solved as f64 - penalty) / self.scored() as f64)
    }
}
