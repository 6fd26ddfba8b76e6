//! Strategies that hold a strategy.

mod attempts;
mod escalate;
mod explore;
mod extra_round;
mod judge;
mod self_verify;
mod tries;

pub use attempts::Attempts;
pub use escalate::Escalate;
pub use explore::Explore;
pub use extra_round::ExtraRound;
pub use judge::Judge;
pub(crate) use judge::refuse_same_provider;
pub use self_verify::SelfVerify;
pub(super) use self_verify::{MOST_REPAIRS, self_verify};

use std::sync::Arc;

use crate::Strategy;

/// The strategy inside a wrapper.
#[derive(Clone)]
struct Inner(Arc<dyn Strategy>);

impl Inner {
    fn new(strategy: impl Strategy + 'static) -> Self {
        Self(Arc::new(strategy))
    }
}

impl std::ops::Deref for Inner {
    type Target = dyn Strategy;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl std::fmt::Debug for Inner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
