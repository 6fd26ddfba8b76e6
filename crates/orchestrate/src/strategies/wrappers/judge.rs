use std::sync::Arc;

use async_trait::async_trait;
use jig_llm::Model;
use jig_verify::Verdict;

use super::Inner;
use crate::prompts::Prompt;
use crate::settings::models::provider_of;
use crate::strategies::Seat;
use crate::strategies::consult::{Critic, outlive};
use crate::strategies::implementer::{Change, revise};
use crate::{Conclusion, Error, Job, Strategy, Team};

/// A model on another provider reads the finished patch, and may veto it. It cannot approve: its
/// consent changes no verdict, and it is not asked about a patch that the checks reject.
///
/// A veto goes back to the implementer once. If it stands, the run has failed.
#[derive(Clone)]
#[must_use]
pub struct Judge {
    inner: Inner,
    team: Team,
    model: Arc<dyn Model>,
    repairs: u32,
}

/// A judge is likely to share the blind spots of its own provider's models.
pub(crate) fn refuse_same_provider(judge: &str, worker: &str) -> Result<(), Error> {
    if provider_of(worker).to_lowercase() == provider_of(judge).to_lowercase() {
        return Err(Error::Setup(format!(
            "the judge {judge} is on the same provider as {worker}; choose a model on another"
        )));
    }
    Ok(())
}

impl Judge {
    /// Wraps `inner`, whose models are `team`. Fails if `judge` shares a provider with any of them,
    /// which is what comes before the first `/` in a model's [name](Model::name).
    pub fn new(
        inner: impl Strategy + 'static,
        team: impl Into<Team>,
        judge: impl Model + 'static,
    ) -> Result<Self, Error> {
        let team: Team = team.into();
        let judge = Self {
            inner: Inner::new(inner),
            team: team.clone(),
            model: Arc::new(judge),
            repairs: 1,
        };
        let mut workers = Seat::ALL.iter().flat_map(|&seat| team.models(seat));
        workers.try_fold(judge, |judge, worker| judge.also_against(worker.name()))
    }

    /// Makes sure of the provider of a model that `inner` uses and that is not in the team.
    pub fn also_against(self, worker: &str) -> Result<Self, Error> {
        refuse_same_provider(self.model.name(), worker)?;
        Ok(self)
    }

    /// Sets how many vetoes go back to the implementer. The default is 1.
    pub fn max_repairs(self, repairs: u32) -> Self {
        Self { repairs, ..self }
    }
}

#[async_trait]
impl Strategy for Judge {
    fn name(&self) -> &str {
        self.inner.name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let mut conclusion = self.inner.work(job).await?;
        let judge = Critic {
            name: "judge",
            model: &self.model,
            instructions: Prompt::Judge,
            words: ["NO OBJECTION", "VETO"],
        };
        let (mut repairs, mut vetoed) = (self.repairs, None);
        // The run ends on the best tree, so that is the one to judge. A veto takes a tree out of
        // the running, so this ends.
        loop {
            job.assess().await?;
            let best = job.restore_best()?.filter(|it| it.verdict != Verdict::Failed);
            let (Some(mut assessment), false) = (best, job.patch()?.is_empty()) else {
                // A repair that failed is no better than the patch that was vetoed.
                vetoed.map_or(Ok(()), |tree| job.rollback(&tree))?;
                return Ok(conclusion);
            };
            job.stage("asking the judge");
            let Some(veto) = judge.objection(job, &self.team, &assessment).await? else {
                return Ok(conclusion);
            };
            assessment.verdict = Verdict::Failed;
            assessment.reason = format!("the judge vetoed the patch: {veto}");
            job.amend(assessment).await?;
            let tree = vetoed.insert(job.snapshot()?);
            if repairs > 0 {
                repairs -= 1;
                job.stage("answering the judge's veto");
                let note = self.team.say(Prompt::Revise, &[("objection", &veto)]);
                let revision = revise(job, &self.team, note, Change::Optional).await;
                match outlive(job, "the repair of the veto", revision)? {
                    Some(it) => {
                        conclusion.summary = format!("{}\n{}", conclusion.summary, it.summary)
                    }
                    None => job.rollback(tree)?,
                }
            }
        }
    }
}

impl std::fmt::Debug for Judge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut judge = f.debug_struct("Judge");
        judge.field("inner", &self.inner).field("model", &self.model.name()).finish_non_exhaustive()
    }
}
