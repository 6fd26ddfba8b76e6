//! Notices a model that is getting nowhere.

use std::sync::Arc;

use jig_llm::ToolCall;

const SAME_CALL: &str = "This exact call keeps failing, and will fail again. \
    Read the reason, then do something different.";
const MANY_CALLS: &str = "Your last calls were all refused. \
    Look at the present state before you try again, and take a smaller step.";
const ONLY_READING: &str = "You have been reading for a while. \
    Unless something specific is missing, act on what you know now, or give your answer.";
const NO_CHANGE: &str =
    "You have changed nothing. Describing a change does not make it: use your tools.";

/// When an [`Agent`](crate::Agent) counts as stuck, and what it is told.
///
/// | The model | Is nudged after | Is stopped after |
/// | --- | --- | --- |
/// | repeats a refused or failed call, with nothing done in between | 3 calls | 6 |
/// | has every call refused | 6 calls | 12 |
/// | only reads, though it has tools that act | 12 calls | never |
/// | finishes without the [expected change](Self::expect_change) | once | never |
#[derive(Clone)]
#[must_use]
pub struct Patience {
    refusals: u32,
    reads: u32,
    has_changed: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Default for Patience {
    fn default() -> Self {
        Self { refusals: 3, reads: 12, has_changed: None }
    }
}

impl Patience {
    /// The table's numbers, with no change expected.
    pub fn new() -> Self {
        Self::default()
    }

    /// Never nudges or stops.
    pub fn endless() -> Self {
        Self::new().max_refusals(u32::MAX).max_reads(u32::MAX)
    }

    /// Sets how often one call is refused before the nudge. The table's first two rows scale with it.
    pub fn max_refusals(self, refusals: u32) -> Self {
        Self { refusals: refusals.max(1), ..self }
    }

    /// Sets how many calls in a row may only read.
    pub fn max_reads(self, reads: u32) -> Self {
        Self { reads, ..self }
    }

    /// Sends the model back, once a turn, if it finishes while `has_changed` says no.
    pub fn expect_change(self, has_changed: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { has_changed: Some(Arc::new(has_changed)), ..self }
    }
}

impl std::fmt::Debug for Patience {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut patience = f.debug_struct("Patience");
        patience
            .field("refusals", &self.refusals)
            .field("reads", &self.reads)
            .finish_non_exhaustive()
    }
}

/// How a call went, as far as progress is concerned.
#[derive(Clone, Copy)]
pub(crate) enum Did {
    /// It was not run.
    Nothing,
    /// It ran, and failed.
    Fail,
    /// It only read. `true` if the agent has tools that act.
    Read(bool),
    Work,
}

/// The counts that [`Patience`] is measured against, over one turn.
#[derive(Default)]
pub(crate) struct Watch {
    /// Each call that has failed since the last work, and how often.
    failed: Vec<(ToolCall, u32)>,
    refused_in_a_row: u32,
    reads: u32,
    was_sent_back: bool,
    pub(crate) is_stuck: bool,
}

impl Watch {
    /// Counts a call, and returns the nudge that is due.
    pub(crate) fn count(
        &mut self,
        patience: &Patience,
        call: &ToolCall,
        did: Did,
    ) -> Option<String> {
        let nudge = match did {
            Did::Nothing | Did::Fail => self.count_failure(patience.refusals, call, did),
            Did::Read(could_act) => {
                (self.refused_in_a_row, self.reads) = (0, self.reads + 1);
                (could_act && self.reads == patience.reads).then_some(ONLY_READING)
            }
            Did::Work => {
                *self = Self { was_sent_back: self.was_sent_back, ..Self::default() };
                None
            }
        };
        nudge.map(str::to_owned)
    }

    pub(crate) fn on_finish(&mut self, patience: &Patience) -> Option<String> {
        let has_changed = patience.has_changed.as_ref().filter(|_| !self.was_sent_back)?;
        self.was_sent_back = !has_changed();
        self.was_sent_back.then(|| NO_CHANGE.to_owned())
    }

    fn count_failure(&mut self, allowed: u32, call: &ToolCall, did: Did) -> Option<&'static str> {
        let is_same = |it: &ToolCall| it.name == call.name && it.arguments == call.arguments;
        let earlier = self.failed.extract_if(.., |(it, _)| is_same(it)).next();
        let times = earlier.map_or(1, |(_, times)| times + 1);
        self.failed.push((call.clone(), times));
        // Commands that fail in different ways are how a bug is found.
        self.refused_in_a_row =
            if matches!(did, Did::Nothing) { self.refused_in_a_row + 1 } else { 0 };

        let twice = allowed.saturating_mul(2);
        self.is_stuck |= times >= twice || self.refused_in_a_row >= twice.saturating_mul(2);
        let about_all = (self.refused_in_a_row == twice && !self.is_stuck).then_some(MANY_CALLS);
        (times == allowed).then_some(SAME_CALL).or(about_all)
    }
}
