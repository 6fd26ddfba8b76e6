use std::time::Duration;

use jig_llm::Usage;
use jig_sandbox::Patch;
use jig_verify::{Assessment, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Conclusion, Error};

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// A check went from failing to passing, and none broke.
    Verified,
    /// The patch broke nothing, but nothing proves it.
    Unverified,
    /// The goal was a question, and it has an answer.
    Answered,
    /// There is no patch, the checks reject it, or an error ended the run.
    Failed,
    /// The budget ran out, or the run was interrupted.
    Stopped,
}

impl Status {
    /// Whether the run did what was asked, as far as anything shows.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Verified | Self::Unverified | Self::Answered)
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Verified => Self::Verified,
            Verdict::Unverified => Self::Unverified,
            Verdict::Failed => Self::Failed,
        }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Verified => "verified",
            Self::Unverified => "unverified",
            Self::Answered => "answered",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        })
    }
}

/// How well the code that Jig put in a run's prompts was chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ContextUse {
    /// Its tokens.
    pub tokens: usize,
    /// Those that came from files that the patch touches.
    pub in_patched_files: usize,
}

/// Everything that a run hands over.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// Why, in a sentence.
    pub reason: String,
    /// The best work so far, whatever the status. It has not been applied.
    pub patch: Patch,
    /// What the checks say of that patch, unless the run ended before they could.
    pub assessment: Option<Assessment>,
    /// What the strategy has to say.
    pub conclusion: Conclusion,
    /// What cut the strategy short, if anything did.
    pub error: Option<Error>,
    /// What the models took in all.
    pub usage: Usage,
    /// How well the code for prompts was chosen.
    pub context: ContextUse,
    /// How long the run took.
    pub duration: Duration,
}
