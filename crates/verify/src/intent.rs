use jig_sandbox::Patch;

/// Older drafts are forgotten, since each holds the text of its files.
const MOST_DRAFTS: usize = 64;

/// What a change is meant to do, and the drafts that led to it. The default knows neither.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    goal: String,
    pub(crate) expect_change: bool,
    pub(crate) drafts: Vec<Patch>,
}

impl Intent {
    /// The intent of a goal that asks for a change.
    pub fn new(goal: impl Into<String>) -> Self {
        Self { goal: goal.into(), expect_change: true, drafts: Vec::new() }
    }

    /// Sets whether changing nothing is a fault. For a question it is not.
    #[must_use]
    pub fn expect_change(self, expect_change: bool) -> Self {
        Self { expect_change, ..self }
    }

    /// What was asked for. Empty if that is not known.
    pub fn goal(&self) -> &str {
        &self.goal
    }

    /// Notes the patch as it is after an edit or a step, so that what a later one drops is noticed.
    /// Going back to the original or to an earlier draft forgets the drafts since.
    pub fn record(&mut self, patch: &Patch) {
        let earlier = self.drafts.iter().position(|draft| draft == patch);
        self.drafts.truncate(if patch.is_empty() { 0 } else { earlier.unwrap_or(MOST_DRAFTS) });
        if self.drafts.len() == MOST_DRAFTS {
            self.drafts.remove(0);
        }
        self.drafts.extend((!patch.is_empty()).then(|| patch.clone()));
    }
}
