use serde::{Deserialize, Serialize};

use crate::{Evidence, Hit, HitKind, Trial};

pub(crate) const BY_MODEL: &str =
    "a model-written test fails on the original code and passes now, and nothing broke";
const MOST_NAMED: usize = 10;

/// What the checks say of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It broke something, or left every failure as it was.
    Failed,
    /// It broke nothing, but nothing proves it right.
    Unverified,
    /// Something went from failing to passing, and nothing broke.
    Verified,
}

/// A [`Verdict`] and its grounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The conclusion.
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    /// What the change did to the original tests.
    pub evidence: Evidence,
    /// The existing tests and the test configuration that the change touches.
    pub tests_changed: Vec<String>,
    /// What the whole-patch [`gates`](crate::gates()) found. A patch with a hit is not verified.
    #[serde(default)]
    pub hits: Vec<Hit>,
    /// How the environment hindered the checks, with the flag that would help if there is one.
    #[serde(default)]
    pub blocked: Vec<String>,
    /// What to tell a model of the checks, so that it can do better. `None` if nothing is known to be
    /// wrong: an inconclusive check must not start a repair. See also [`Self::objections`].
    pub feedback: Option<String>,
    /// Whether the feedback is only of tests that fail just as they did before, the change fixes
    /// or edits other tests, and the goal does not ask for passing tests. Pressing a model to fix
    /// those invites an unrelated hack.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_leave_failures: bool,
    /// Whether a proof is all that it lacks to be verified.
    #[serde(default)]
    pub(crate) lacks_only_proof: bool,
}

impl Assessment {
    /// The [`hits`](Self::hits) as one text for a model, or `None` if there are none.
    pub fn objections(&self) -> Option<String> {
        let lines = self.hits.iter().take(MOST_NAMED).map(|hit| format!("\n- {hit}"));
        let lines: String = lines.collect();
        (!lines.is_empty()).then(|| format!("Taken as a whole, the change has faults:{lines}"))
    }

    /// The assessment with a model-written check's result added. A proof verifies a patch that
    /// lacked nothing else. A refutation gives feedback, and outweighs other model-written evidence
    /// but not the project's own.
    #[must_use]
    pub fn after_trial(mut self, trial: &Trial) -> Self {
        match trial {
            Trial::Proves { tests } => {
                self.evidence.model_written.extend_from_slice(tests);
                if std::mem::take(&mut self.lacks_only_proof) {
                    (self.verdict, self.reason) = (Verdict::Verified, BY_MODEL.into());
                }
            }
            Trial::Refutes { feedback } => {
                let parts: Vec<&str> =
                    self.feedback.iter().chain([feedback]).map(|it| &**it).collect();
                self.feedback = Some(parts.join("\n\n"));
                (self.lacks_only_proof, self.may_leave_failures) = (false, false);
                if self.verdict != Verdict::Failed && self.evidence.fixed.is_empty() {
                    self.verdict = Verdict::Unverified;
                    self.reason = "nothing broke, but a model-written check fails".into();
                }
            }
            Trial::Inconclusive { .. } => {}
        }
        self
    }

    pub(crate) fn with_hits(mut self, hits: Vec<Hit>) -> Self {
        if let Some(first) = hits.first() {
            self.lacks_only_proof = false;
            if first.kind == HitKind::NoChange {
                (self.verdict, self.reason) = (Verdict::Failed, "nothing was changed".into());
            } else if self.verdict == Verdict::Verified {
                self.verdict = Verdict::Unverified;
                self.reason = format!("the checks accept the patch, but a gate objects: {first}");
            }
        }
        Self { hits, ..self }
    }
}
