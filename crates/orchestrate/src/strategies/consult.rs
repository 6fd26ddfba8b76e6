//! Asking models that change nothing. Each has a few steps of its own, and the run outlives its
//! failure.

use std::sync::Arc;

use jig_agent::{Agent, Limits, Stop};
use jig_llm::Model;
use jig_tools::Role;
use jig_verify::Assessment;

use super::briefing::Briefing;
use super::opinion::Opinion;
use super::plan::Plan;
use super::{Seat, Team};
use crate::prompts::Prompt;
use crate::{Error, Job};

pub(super) const STEPS: u32 = 8;
const MOST_FINDINGS_BYTES: usize = 3_000;

/// `job` with at most `most` steps, and at most one of `parts` equal parts of those left.
pub(super) fn share(job: &Job, most: u32, parts: u32) -> Job {
    let part = job.budget().steps_left() / parts.max(1);
    job.share(Limits::none().steps(part.min(most).max(1)))
}

/// Turns the failure of `who` into a warning, unless it is the run itself that cannot go on.
pub(super) fn outlive<T>(
    job: &Job,
    who: &str,
    result: Result<T, Error>,
) -> Result<Option<T>, Error> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::Stopped(Stop::Steps)) if job.budget().steps_left() > 0 => {
            job.warn(format!("{who} ran out of steps"));
            Ok(None)
        }
        Err(error @ (Error::Model(_) | Error::Unsuitable(_) | Error::Stopped(Stop::Stuck))) => {
            job.warn(format!("{who} failed: {error}"));
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// `job`, with a note of what a read-only look at the code found.
pub(super) async fn explore(job: &Job, team: &Team, steps: u32) -> Result<Job, Error> {
    job.stage("looking through the code");
    let (seat, short) = (Seat::Explorer, share(job, steps, 3));
    let briefing = Briefing::new(job, team, seat).await?.render(team, "");
    let (role, instructions) = (Role::Explorer, team.say(Prompt::Explorer, &[]));
    let mut agent = team.agent(&short, seat.name(), team.model(seat), role, &instructions);
    let answer = outlive(job, "the explorer", agent.run(briefing).await.map_err(Error::from))?;
    let mut findings = answer.map(|it| it.text).unwrap_or_default();
    findings.truncate(findings.floor_char_boundary(MOST_FINDINGS_BYTES));
    if findings.trim().is_empty() {
        return Ok(job.clone());
    }
    job.with_note(team.say(Prompt::Findings, &[("findings", findings.trim())]))
}

/// An agent that plans with `angle` in mind.
pub(super) fn planner(
    job: &Job,
    team: &Team,
    name: &str,
    model: &Arc<dyn Model>,
    angle: &str,
) -> Agent {
    let instructions = team.say(Prompt::Planner, &[("angle", angle)]);
    team.agent(job, name, model, Role::Planner, &instructions)
}

/// A plan that is whole and not empty. The agent is asked at most twice.
pub(super) async fn plan(mut agent: Agent, team: &Team, briefing: &str) -> Result<Plan, Error> {
    for message in [briefing.to_owned(), team.say(Prompt::NoPlan, &[])] {
        if agent.run(message).await?.is_cut_short {
            return Err(Error::Unsuitable("its plan was cut short by the output limit".into()));
        }
        let plan = Plan::in_conversation(agent.messages());
        if !plan.is_empty() {
            return Ok(plan);
        }
    }
    Err(Error::Unsuitable("it gave no numbered steps".into()))
}

/// A model that is asked what it thinks of the present patch.
pub(super) struct Critic<'a> {
    pub(super) name: &'a str,
    pub(super) model: &'a Arc<dyn Model>,
    pub(super) instructions: Prompt,
    /// The words for being content and for objecting.
    pub(super) words: [&'a str; 2],
}

impl Critic<'_> {
    /// Its objection, if it has one. It sees the task and the patch, but not what other models said.
    pub(super) async fn objection(
        &self,
        job: &Job,
        team: &Team,
        assessment: &Assessment,
    ) -> Result<Option<String>, Error> {
        let results = [Some(assessment.reason.clone()), assessment.objections()];
        let results = results.into_iter().flatten().collect::<Vec<_>>().join("\n");
        let results = team.say(Prompt::Results, &[("results", &results)]);
        let briefing = Briefing::without_code(job)?.without_notes().note(results).render(team, "");
        let (short, instructions) = (share(job, STEPS, 1), team.say(self.instructions, &[]));
        let agent = team.agent(&short, self.name, self.model, Role::Reviewer, &instructions);

        let tree = job.snapshot()?;
        let opinion = self.ask(agent, team, briefing).await;
        // A policy can grant it tools that write, but what it judged is what must stay.
        job.rollback(&tree)?;
        Ok(match outlive(job, &format!("the {}", self.name), opinion)? {
            Some(Opinion::Objects(objection)) => Some(objection),
            Some(Opinion::Content) | None => None,
        })
    }

    async fn ask(&self, mut agent: Agent, team: &Team, briefing: String) -> Result<Opinion, Error> {
        let [yes, no] = self.words;
        for message in [briefing, team.say(Prompt::NoOpinion, &[("yes", yes), ("no", no)])] {
            if let Some(opinion) = Opinion::read(&agent.run(message).await?.text) {
                return Ok(opinion);
            }
        }
        Err(Error::Unsuitable("it gave no decision".into()))
    }
}
