use std::path::PathBuf;

use jig_orchestrate::Status;
use serde::{Deserialize, Serialize};

use crate::{Metrics, is_default};

/// What the oracle made of one run. Only the first two count towards a score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The agent did what the task expects.
    Solved,
    /// It did not, or it crashed.
    Failed,
    /// The task has nothing to judge a patch by.
    NoOracle,
    /// The task's checks pass before any edit.
    AlreadyPassing,
    /// The endpoint or the environment failed. A resumed suite tries again.
    #[default]
    Blocked,
}

impl Verdict {
    /// Whether it says anything of the agent.
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Solved | Self::Failed)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Solved => "solved",
            Self::Failed => "failed",
            Self::NoOracle => "no oracle",
            Self::AlreadyPassing => "already passing",
            Self::Blocked => "blocked",
        })
    }
}

/// One run of one task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskRun {
    /// The task's name.
    pub name: String,
    /// Its place in the suite, from 0.
    #[serde(default)]
    pub position: usize,
    /// Which repetition this is, from 1.
    #[serde(default)]
    pub rep: u32,
    /// What the oracle made of it.
    pub verdict: Verdict,
    /// Whether that is [`Verdict::Solved`].
    #[serde(default)]
    pub matched: bool,
    /// Why, in a sentence.
    #[serde(default)]
    pub reason: String,
    /// If it was solved and the true fix is known, whether the patch changes only what that does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: Option<bool>,
    /// The first hundred tests and checks that should pass and do not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failing: Vec<String>,
    /// The tests that the patch changed, which the oracle put back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests_changed: Vec<String>,
    /// How the agent thought that it did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claim: Option<Status>,
    /// What it had to say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: String,
    /// What the run took.
    #[serde(default)]
    pub metrics: Metrics,
    /// The agent's patch, as `git apply` takes it.
    #[serde(default)]
    pub patch: String,
    /// Where the trace is, if traces were kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trace: Option<PathBuf>,
    /// The task's tags.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// A hash of the task.
    #[serde(default)]
    pub task_hash: String,
}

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
