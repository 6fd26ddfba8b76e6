use std::str::FromStr;

use crate::Error;

/// One of several equal parts of a suite, written `I/N` and counted from 1.
///
/// ```
/// assert!("2/4".parse::<jig_eval::Shard>().is_ok());
/// assert!("0/4".parse::<jig_eval::Shard>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole suite.
    pub const ALL: Self = Self { index: 1, count: 1 };

    /// Part `index` of `count`. Fails unless `index` is from 1 to `count`.
    pub fn new(index: usize, count: usize) -> Result<Self, Error> {
        (1..=count).contains(&index).then_some(Self { index, count }).ok_or_else(no_shard)
    }

    /// Tasks are dealt out in turn, since neighbours tend to be alike in cost.
    pub(super) fn holds(self, position: usize) -> bool {
        position % self.count + 1 == self.index
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        parts.ok_or_else(no_shard).and_then(|(index, count)| Self::new(index, count))
    }
}

fn no_shard() -> Error {
    Error::Unusable("expected I/N, with I from 1 to N".into())
}
