//! The strategies that Jig supplies, and the wrappers that go around any strategy.

mod briefing;
mod coach;
mod consult;
mod deep;
mod direct;
mod implementer;
mod opinion;
mod plan;
mod planned;
mod team;
mod wrappers;

use std::cmp::Reverse;

use jig_verify::{Assessment, Verdict};

pub(crate) use coach::Coach;
pub use deep::Deep;
pub use direct::Direct;
pub(crate) use implementer::is_same_hit;
pub use planned::Planned;
pub(crate) use team::Seat;
pub use team::Team;
pub(crate) use wrappers::refuse_same_provider;
pub use wrappers::{Attempts, Escalate, Explore, ExtraRound, Judge, SelfVerify};

/// A verdict, the tests fixed and the gates' hits. Greater is better.
type Merit = (Verdict, usize, Reverse<usize>);

/// Orders patches as a run does when it goes back to the best one, and breaks that order's ties.
fn merit(assessment: &Assessment) -> Merit {
    (assessment.verdict, assessment.evidence.fixed.len(), Reverse(assessment.hits.len()))
}
