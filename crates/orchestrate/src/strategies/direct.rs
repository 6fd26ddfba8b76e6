use async_trait::async_trait;

use super::Team;
use super::implementer::{Change, Implementer};
use crate::{Conclusion, Error, Job, Strategy};

pub(super) const REPAIRS: u32 = 4;

/// One model works with the tools, and a failing check goes back to it with the assertion.
#[derive(Clone, Debug)]
#[must_use]
pub struct Direct {
    team: Team,
    repairs: u32,
}

impl Direct {
    /// The strategy with a model, or a [`Team`]'s implementer, at work.
    pub fn new(team: impl Into<Team>) -> Self {
        Self { team: team.into(), repairs: REPAIRS }
    }

    /// Sets how many times unfinished work goes back to the model. The default is 4.
    pub fn max_repairs(self, repairs: u32) -> Self {
        Self { repairs, ..self }
    }
}

#[async_trait]
impl Strategy for Direct {
    fn name(&self) -> &str {
        "direct"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        job.stage("finding the relevant code");
        // A consumer's strategy may have changed the tree since `job` began.
        let job = job.with_goal(job.goal())?;
        let mut implementer = Implementer::new(&job, &self.team).await?;
        implementer.round("", Change::Owed, self.repairs).await?;
        implementer.conclusion()
    }
}
