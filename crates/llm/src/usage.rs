use serde::{Deserialize, Serialize};

use crate::{Message, Request};

/// Tokens read and written, and what they cost.
///
/// Sums keep track of what they do not know:
///
/// ```
/// use jig_llm::Usage;
///
/// let mut sum = Usage::new(900, 0, 100);
/// sum.cost = Some(0.25);
/// sum += Usage::new(50, 0, 5); // from a model with no price
/// assert_eq!((sum.cost, sum.is_partial), (Some(0.25), true));
///
/// let later: Usage = [sum, Usage::new(7, 0, 1)].into_iter().sum();
/// assert_eq!(later.since(sum).total(), 8);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Prompt tokens, cached ones included.
    pub input: u64,
    /// The part of `input` that a cache served.
    pub cached: u64,
    /// The part of `input` that was written to a cache, for which some providers charge more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cache_written: u64,
    /// Reply tokens, reasoning included.
    pub output: u64,
    /// The part of `output` that was reasoning, where the provider says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reasoning: u64,
    /// US dollars. `None` means unknown, not free.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cost: Option<f64>,
    /// Whether some of the tokens were guessed from the text, because a server counted none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_estimate: bool,
    /// Whether this sum is only a lower bound: it leaves out a call that reported nothing, or the
    /// cost of one that has no price.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_partial: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Usage {
    /// Token counts at an unknown cost.
    pub fn new(input: u64, cached: u64, output: u64) -> Self {
        Self { input, cached, output, ..Self::default() }
    }

    /// The part of `input` that no cache served.
    pub fn uncached(&self) -> u64 {
        self.input.saturating_sub(self.cached)
    }

    /// Input and output together.
    pub fn total(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    /// What has been added to this sum since it was `earlier`. It is an estimate, or partial, if
    /// the whole sum is.
    #[must_use]
    pub fn since(&self, earlier: Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            cached: self.cached.saturating_sub(earlier.cached),
            cache_written: self.cache_written.saturating_sub(earlier.cache_written),
            output: self.output.saturating_sub(earlier.output),
            reasoning: self.reasoning.saturating_sub(earlier.reasoning),
            cost: self.cost.map(|cost| (cost - earlier.cost.unwrap_or_default()).max(0.0)),
            is_estimate: self.is_estimate,
            is_partial: self.is_partial,
        }
    }

    /// What a call that reported nothing adds to a sum.
    pub fn unknown() -> Self {
        Self { is_partial: true, ..Self::default() }
    }

    /// A rough count for a call that nothing measured: about four bytes to a token.
    pub fn estimate(request: &Request, reply: &Message) -> Self {
        let tokens = |json: serde_json::Result<Vec<u8>>| json.map_or(0, |j| j.len() as u64 / 4);
        let (input, output) = (serde_json::to_vec(request), serde_json::to_vec(reply));
        Self { is_estimate: true, ..Self::new(tokens(input), 0, tokens(output)) }
    }

    fn is_unpriced(&self) -> bool {
        self.cost.is_none() && self.total() > 0
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        let cost = self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b);
        let lacks_a_price = cost.is_some() && (self.is_unpriced() || other.is_unpriced());
        *self = Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            cache_written: self.cache_written.saturating_add(other.cache_written),
            output: self.output.saturating_add(other.output),
            reasoning: self.reasoning.saturating_add(other.reasoning),
            cost,
            is_estimate: self.is_estimate || other.is_estimate,
            is_partial: self.is_partial || other.is_partial || lacks_a_price,
        };
    }
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, usage| sum + usage)
    }
}
