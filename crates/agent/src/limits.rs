use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How much a run may spend. By default: 40 steps, and no other limit.
///
/// Tokens and cost are checked before each step, so the last step can overshoot them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Limits {
    pub(crate) steps: u32,
    pub(crate) tokens: Option<u64>,
    pub(crate) cost: Option<f64>,
    pub(crate) time: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 40, tokens: None, cost: None, time: None }
    }
}

impl Limits {
    /// No limit at all, for a [share](crate::Budget::share) that only counts.
    pub fn none() -> Self {
        Self::default().steps(u32::MAX)
    }

    /// Sets the most model calls.
    pub fn steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }

    /// Sets the most tokens, input and output together.
    pub fn tokens(self, tokens: u64) -> Self {
        Self { tokens: Some(tokens), ..self }
    }

    /// Sets the most US dollars. Calls of unknown cost do not count towards it.
    pub fn cost(self, dollars: f64) -> Self {
        Self { cost: Some(dollars), ..self }
    }

    /// Sets the most wall-clock time, counted from [`Budget::new`](crate::Budget::new).
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }
}

/// ```
/// # use jig_agent::Limits;
/// assert_eq!(Limits::default().cost(0.5).to_string(), "40 steps, $0.5");
/// assert_eq!(Limits::none().to_string(), "none");
/// ```
impl std::fmt::Display for Limits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [
            (self.steps < u32::MAX).then(|| format!("{} steps", self.steps)),
            self.tokens.map(|tokens| format!("{tokens} tokens")),
            self.cost.map(|dollars| format!("${dollars}")),
            self.time.map(|time| format!("{} s", time.as_secs_f64())),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        f.pad(if text.is_empty() { "none" } else { &text })
    }
}

/// Why work was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// See [`Limits::steps`].
    #[error("the step limit was reached")]
    Steps,
    /// See [`Limits::tokens`].
    #[error("the token limit was reached")]
    Tokens,
    /// See [`Limits::cost`].
    #[error("the spending cap was reached")]
    Cost,
    /// See [`Limits::time`].
    #[error("the time limit was reached")]
    Time,
    /// See [`Budget::interrupt`](crate::Budget::interrupt).
    #[error("the run was interrupted")]
    Interrupted,
    /// See [`Handle::cancel`](crate::Handle::cancel).
    #[error("the turn was cancelled")]
    Cancelled,
    /// See [`Patience`](crate::Patience).
    #[error("the model is stuck: its calls keep failing")]
    Stuck,
}
