use async_trait::async_trait;

use super::Inner;
use super::tries::Tries;
use crate::{Conclusion, Error, Job, Strategy};

/// Tries strategies from the cheapest to the strongest, each from a clean tree, and stops at the
/// first verified patch or answer. One that fails, or does not suit the job, is passed over.
///
/// ```
/// use jig_llm::Scripted;
/// use jig_orchestrate::{Direct, Escalate, Pinpoint};
///
/// # let (small, large) = (Scripted::new(), Scripted::new());
/// let strategy =
///     Escalate::new(Pinpoint::rules_only()).then(Direct::new(small)).then(Direct::new(large));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Escalate {
    rungs: Vec<Inner>,
}

impl Escalate {
    /// A ladder whose lowest rung is `first`.
    pub fn new(first: impl Strategy + 'static) -> Self {
        Self { rungs: vec![Inner::new(first)] }
    }

    /// Adds a rung above the others.
    pub fn then(mut self, next: impl Strategy + 'static) -> Self {
        self.rungs.push(Inner::new(next));
        self
    }
}

#[async_trait]
impl Strategy for Escalate {
    fn name(&self) -> &str {
        "escalate"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let (mut tries, count) = (Tries::new(job)?, self.rungs.len());
        for (done, rung) in self.rungs.iter().enumerate() {
            let label = format!("rung {} of {count} ({})", done + 1, rung.name());
            let left = u32::try_from(count - done).unwrap_or(u32::MAX);
            if tries.make(label, &**rung, left).await? || !tries.may_go_on() {
                break;
            }
        }
        tries.keep_latest()
    }
}
