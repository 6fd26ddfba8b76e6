//! What a run took, folded from its events.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::Path;

use jig_agent::{EventKind, ToolOutcome};
use jig_llm::Usage;
use jig_orchestrate::{Event, Recording};
use serde::{Deserialize, Serialize};

use crate::Error;

const EDITING_TOOLS: &[&str] = &["edit_file", "create_file", "delete_file"];

/// What one run took, or the sum of several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metrics {
    /// The tokens that were billed, discarded replies included, and their cost.
    pub usage: Usage,
    /// The agent's time, without the oracle's.
    pub seconds: f64,
    /// Calls of a model.
    pub model_calls: u64,
    /// Calls of a tool.
    pub tool_calls: u64,
    /// How often changed code was put to the checks.
    pub rounds: u64,
    /// Edits that landed.
    pub edits: u64,
    /// Edits that did not, by cause.
    pub refused_edits: BTreeMap<String, u64>,
    /// Small edits that `pinpoint` screened.
    pub edits_tried: u64,
    /// How often a conversation was cut down.
    pub compactions: u64,
    /// What became of the code that was chosen for prompts.
    pub context: ContextTokens,
}

/// Tokens of code that was chosen for prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextTokens {
    /// Those that went in.
    pub included: u64,
    /// The part of those from files that the patch touches.
    pub in_patched_files: u64,
    /// Those cut from around a window.
    pub windowed: u64,
    /// Those left out for want of room.
    pub dropped: u64,
    /// Those left out as repeats.
    pub deduplicated: u64,
}

impl Metrics {
    /// Folds the trace of any run.
    pub fn of_trace(path: impl AsRef<Path>) -> Result<Self, Error> {
        let recording = Recording::load(path).map_err(Error::Trace)?;
        let mut metrics = Self { seconds: recording.duration().as_secs_f64(), ..Self::default() };
        recording.entries().iter().for_each(|entry| metrics.note(&entry.event));
        Ok(metrics)
    }

    pub(crate) fn note(&mut self, event: &Event) {
        match event {
            Event::Agent(step) => match &step.kind {
                EventKind::Replied { spent, .. } => {
                    self.model_calls += 1;
                    self.catch_up(*spent);
                }
                EventKind::Halted { spent, .. } => self.catch_up(*spent),
                EventKind::ToolFinished(outcome) => self.note_call(outcome),
                EventKind::Compacted { .. } => self.compactions += 1,
                _ => {}
            },
            Event::Consulted { usage, .. } => {
                self.model_calls += 1;
                self.usage += *usage;
            }
            Event::Tried { .. } => self.edits_tried += 1,
            Event::Assessed { .. } => self.rounds += 1,
            Event::Assembled { accounting, .. } => {
                let (context, tokens) = (&mut self.context, &accounting.total);
                context.included += tokens.included as u64;
                context.windowed += tokens.windowed as u64;
                context.dropped += tokens.dropped as u64;
                context.deduplicated += tokens.deduplicated as u64;
            }
            Event::Finished { usage, context, .. } => {
                self.catch_up(*usage);
                self.context.in_patched_files = context.in_patched_files as u64;
            }
            _ => {}
        }
    }

    /// Agents that work side by side report the run's total in no fixed order.
    pub(crate) fn catch_up(&mut self, total: Usage) {
        if total.total() >= self.usage.total() {
            self.usage = total;
        }
    }

    fn note_call(&mut self, outcome: &ToolOutcome) {
        self.tool_calls += 1;
        if !EDITING_TOOLS.contains(&outcome.tool.as_str()) {
            return;
        }
        let Some(kind) = outcome.failure else { return self.edits += 1 };
        let cause = outcome.cause.clone().unwrap_or_else(|| format!("{kind:?}").to_lowercase());
        *self.refused_edits.entry(cause).or_default() += 1;
    }
}

impl AddAssign<&Self> for Metrics {
    fn add_assign(&mut self, other: &Self) {
        self.usage += other.usage;
        self.seconds += other.seconds;
        let counts = [
            (&mut self.model_calls, other.model_calls),
            (&mut self.tool_calls, other.tool_calls),
            (&mut self.rounds, other.rounds),
            (&mut self.edits, other.edits),
            (&mut self.edits_tried, other.edits_tried),
            (&mut self.compactions, other.compactions),
            (&mut self.context.included, other.context.included),
            (&mut self.context.in_patched_files, other.context.in_patched_files),
            (&mut self.context.windowed, other.context.windowed),
            (&mut self.context.dropped, other.context.dropped),
            (&mut self.context.deduplicated, other.context.deduplicated),
        ];
        counts.into_iter().for_each(|(sum, more)| *sum = sum.saturating_add(more));
        for (cause, more) in &other.refused_edits {
            let sum = self.refused_edits.entry(cause.clone()).or_default();
            *sum = sum.saturating_add(*more);
        }
    }
}
