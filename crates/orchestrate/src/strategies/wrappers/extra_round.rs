use async_trait::async_trait;
use jig_agent::Stop;
use jig_verify::Verdict;

use super::Inner;
use crate::prompts::Prompt;
use crate::strategies::consult;
use crate::strategies::implementer::{Change, revise};
use crate::{Conclusion, Error, Job, Strategy, Team};

/// Gives a patch one more round if the inner strategy reached the step limit, or used up its own
/// rounds with a check still failing. Work that changed nothing gets none.
///
/// The round's steps come on top of the step limit. Tokens, cost and time are never extended.
#[derive(Clone, Debug)]
#[must_use]
pub struct ExtraRound {
    inner: Inner,
    team: Team,
    steps: u32,
}

impl ExtraRound {
    /// Wraps `inner`, with a model, or a [`Team`]'s implementer, to take the round.
    pub fn new(inner: impl Strategy + 'static, team: impl Into<Team>) -> Self {
        Self { inner: Inner::new(inner), team: team.into(), steps: consult::STEPS }
    }

    /// Sets the round's most steps. The default is 8.
    pub fn max_steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }
}

#[async_trait]
impl Strategy for ExtraRound {
    fn name(&self) -> &str {
        self.inner.name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let before = job.snapshot()?;
        let result = self.inner.work(job).await;
        let is_capped = match &result {
            Ok(conclusion) => conclusion.stop == Some(Stop::Steps),
            Err(Error::Stopped(Stop::Steps)) => true,
            Err(_) => return result,
        };
        if self.steps == 0 || job.snapshot()? == before || job.budget().check().is_err() {
            return result;
        }
        let assessment = job.assess().await?;
        let is_failing = assessment.verdict == Verdict::Failed
            && assessment.feedback.is_some()
            && !assessment.may_leave_failures;
        if !is_capped && !is_failing {
            return result;
        }

        job.stage("one extra round");
        job.budget().grant_steps(self.steps.saturating_sub(job.budget().steps_left()));
        let faults = [assessment.objections(), assessment.feedback].into_iter().flatten();
        let failure = faults.collect::<Vec<_>>().join("\n\n");
        let note = self.team.say(Prompt::ExtraRound, &[("failure", &failure)]);
        let change = if is_failing { Change::Owed } else { Change::Optional };
        let mut conclusion =
            revise(&consult::share(job, self.steps, 1), &self.team, note, change).await?;
        conclusion.warnings.extend(result.into_iter().flat_map(|it| it.warnings));
        Ok(conclusion)
    }
}
