use async_trait::async_trait;

use super::Inner;
use super::tries::Tries;
use crate::{Conclusion, Error, Job, Strategy, is_question};

/// Runs the inner strategy several times, each from a clean tree, and keeps the cheapest verified
/// patch. With none verified it keeps the one that the checks think best.
///
/// They run one after another, each with an equal part of the steps that are left.
#[derive(Clone, Debug)]
#[must_use]
pub struct Attempts {
    inner: Inner,
    count: u32,
    stops_at_first: bool,
}

impl Attempts {
    /// `count` attempts with `inner`, and at least one.
    pub fn new(inner: impl Strategy + 'static, count: u32) -> Self {
        Self { inner: Inner::new(inner), count: count.max(1), stops_at_first: false }
    }

    /// Sets whether the first verified patch ends the attempts. By default all are made.
    pub fn stop_at_first(self, stops_at_first: bool) -> Self {
        Self { stops_at_first, ..self }
    }
}

#[async_trait]
impl Strategy for Attempts {
    fn name(&self) -> &str {
        self.inner.name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        if self.count == 1 || is_question(job.goal()) {
            return self.inner.work(job).await;
        }
        let mut tries = Tries::new(job)?;
        for done in 0..self.count {
            let label = format!("attempt {} of {}", done + 1, self.count);
            let is_verified = tries.make(label, &*self.inner, self.count - done).await?;
            if is_verified && self.stops_at_first || !tries.may_go_on() {
                break;
            }
        }
        tries.keep_cheapest()
    }
}
