use async_trait::async_trait;

use super::Inner;
use crate::strategies::consult;
use crate::{Conclusion, Error, Job, Strategy, Team, is_question};

/// A model with read-only tools looks through the code first, and its findings go to the inner
/// strategy as a [note](Job::notes). If it fails, the work goes on without them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Explore {
    inner: Inner,
    team: Team,
    steps: u32,
}

impl Explore {
    /// Wraps `inner`, with a model, or a [`Team`]'s explorer, to do the looking.
    pub fn new(inner: impl Strategy + 'static, team: impl Into<Team>) -> Self {
        Self { inner: Inner::new(inner), team: team.into(), steps: consult::STEPS }
    }

    /// Sets the explorer's most steps. The default is 8, and it never gets over a third of those left.
    pub fn max_steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }
}

#[async_trait]
impl Strategy for Explore {
    fn name(&self) -> &str {
        self.inner.name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        // Answering a question is a read-only look already.
        if is_question(job.goal()) || self.steps == 0 {
            return self.inner.work(job).await;
        }
        self.inner.work(&consult::explore(job, &self.team, self.steps).await?).await
    }
}
