use async_trait::async_trait;
use futures::future::join_all;
use jig_context::Index;
use jig_tools::Role;

use super::briefing::Briefing;
use super::consult::{self, STEPS};
use super::direct::REPAIRS;
use super::implementer::{Change, Implementer};
use super::plan::claims;
use super::plan::{Plan, has_leak};
use super::wrappers::{MOST_REPAIRS, self_verify};
use super::{Direct, Seat, Team};
use crate::prompts::Prompt;
use crate::{Conclusion, Error, Job, Strategy, is_question};

const MOST_PLANNERS: usize = 16;

/// For large tasks: a look at the code, independent plans written in parallel, a merger, one step at
/// a time, and then [self-verification](crate::SelfVerify).
///
/// The harness holds the models to account. A claim that something is "already handled" becomes a
/// step unless the merger read that code, no step is lost to its formatting, and a planner or
/// merger that fails costs only its own work.
#[derive(Clone, Debug)]
#[must_use]
pub struct Deep {
    team: Team,
    planners: usize,
}

impl Deep {
    /// The strategy with a model, or a [`Team`], at work.
    pub fn new(team: impl Into<Team>) -> Self {
        Self { team: team.into().ask_for_test(false), planners: 2 }
    }

    /// Sets how many plans are written, from 1 to 16. The default is 2, and each of the team's
    /// planners writes at least one.
    pub fn planners(self, planners: usize) -> Self {
        Self { planners: planners.clamp(1, MOST_PLANNERS), ..self }
    }

    /// The distinct plans. Each planner has its own angle, so that one model differs too.
    async fn propose(&self, job: &Job) -> Result<Vec<Plan>, Error> {
        let (team, models) = (&self.team, self.team.models(Seat::Planner));
        let count = self.planners.max(models.len());
        job.stage(format!("writing plans, {count} at once"));
        let briefing = Briefing::new(job, team, Seat::Planner).await?.render(team, "");
        let angles = team.say(Prompt::Angles, &[]);
        let angles =
            angles.lines().filter(|it| !it.is_empty()).cycle().chain(std::iter::repeat(""));
        // Together they may take a third of the steps, so they never race for the last one.
        let parts = u32::try_from(count * 3).unwrap_or(u32::MAX);
        let planners = (1..=count).zip(models.into_iter().cycle().zip(angles));
        let planners: Vec<_> = planners
            .map(|(number, (model, angle))| {
                let short = consult::share(job, STEPS, parts);
                let agent =
                    consult::planner(&short, team, &format!("planner-{number}"), model, angle);
                consult::plan(agent, team, &briefing)
            })
            .collect();
        let mut plans: Vec<Plan> = Vec::new();
        for (result, number) in join_all(planners).await.into_iter().zip(1..) {
            let plan = consult::outlive(job, &format!("planner {number}"), result)?;
            let distinct = plan.filter(|plan| !plans.contains(plan));
            plans.extend(distinct);
        }
        Ok(plans)
    }

    /// One plan, whose `claims` are those that nobody has checked.
    async fn merge(&self, job: &Job, plans: &[Plan]) -> Result<Plan, Error> {
        let (team, seat) = (&self.team, Seat::Merger);
        let bench = job.workbench_for(team.model(seat));
        let mut merged = None;
        if plans.len() > 1 || plans.iter().any(|plan| !plan.claims.is_empty()) {
            job.stage("merging the plans");
            let mut briefing = Briefing::without_code(job)?;
            for (plan, number) in plans.iter().zip(1..) {
                let values = [("number", &*number.to_string()), ("plan", &plan.to_string())];
                briefing = briefing.note(team.say(Prompt::Proposal, &values));
            }
            let (short, tools) =
                (consult::share(job, STEPS, 3), job.tools_on(&bench, Role::Planner));
            let instructions = team.say(Prompt::Merger, &[]);
            let agent =
                team.agent_with(&short, seat.name(), team.model(seat), tools, &instructions);
            let plan = consult::plan(agent, team, &briefing.render(team, "")).await;
            merged = consult::outlive(job, "the merger", plan)?;
        }
        // If the merger failed, what it read has not been weighed.
        let shown = if merged.is_some() { bench.shown() } else { Default::default() };
        let fullest = || plans.iter().rev().max_by_key(|plan| plan.steps.len()).cloned();
        let plan = merged.or_else(fullest).unwrap_or_default();

        let stated = [&plan].into_iter().chain(plans).flat_map(|plan| {
            plan.claims.iter().chain(plan.steps.iter().filter(|step| claims::is_in(step)))
        });
        let mut claims: Vec<&str> = stated.map(String::as_str).collect();
        if !claims.is_empty() {
            claims = claims::unbacked(claims, &shown, &Index::build(job.scratch().root()));
        }
        Ok(Plan { claims: claims.into_iter().map(Into::into).collect(), steps: plan.steps.clone() })
    }

    async fn implement(&self, job: &Job, plan: Plan) -> Result<Conclusion, Error> {
        let (team, Plan { mut steps, claims }) = (&self.team, plan);
        let edits = steps.len();
        steps.extend(claims.iter().map(|it| team.say(Prompt::UnreadClaim, &[("claim", it)])));
        let plan = Plan { steps, claims: Vec::new() };
        let job = &job.with_note(team.say(Prompt::Plan, &[("plan", &plan.to_string())]))?;
        let mut implementer = Implementer::new(job, team).await?;
        let (count, mut summaries) = (plan.steps.len().to_string(), Vec::new());
        let mut last_word = String::new();
        // The checks wait for the last step: half of a change that breaks nothing is no best patch.
        for (index, step) in plan.steps.iter().enumerate() {
            let number = (index + 1).to_string();
            job.stage(format!("implementing step {number} of {count}"));
            let values = [("number", &*number), ("count", &count), ("step", step)];
            let claim = index.checked_sub(edits).and_then(|at| claims.get(at));
            let prompt = if claim.is_some() { Prompt::ClaimStep } else { Prompt::Step };
            let at_first = job.snapshot()?;
            let mut before = at_first.clone();
            let mut answer = implementer.turn(&team.say(prompt, &values)).await?;
            let mut has_looked = implementer.has_used_tools();
            let now = job.snapshot()?;
            let is_unstarted = now == *job.start() && index < edits;
            if is_unstarted || now == before && !answer.from_tool || has_leak(&answer.text) {
                before = now;
                answer = implementer.turn(&team.say(Prompt::StepUndone, &values)).await?;
                if job.snapshot()? == before && !answer.from_tool {
                    job.warn(format!("step {number} may not have been done: {step}"));
                }
                has_looked |= implementer.has_used_tools();
            }
            if let Some(claim) = claim.filter(|_| !has_looked) {
                job.warn(format!("this claim was accepted with nothing read or run: {claim}"));
            }
            // The user has not seen the steps, so "already done" or "I cannot" needs its subject.
            let is_idle = job.snapshot()? == at_first && !answer.text.trim().is_empty();
            let subject = claim.unwrap_or(step).lines().next().filter(|_| is_idle);
            let said = subject.map(|it| format!("No change for \"{it}\": {}", answer.text));
            summaries.push(said.unwrap_or_else(|| answer.text.clone()));
            last_word = answer.text;
        }
        implementer.repair(job.start().clone(), Change::Owed, REPAIRS).await?;
        let mut conclusion = implementer.conclusion()?;
        let since_steps = conclusion
            .summary
            .strip_prefix(&last_word)
            .filter(|it| it.is_empty() || it.starts_with('\n'));
        summaries.push(since_steps.unwrap_or(&conclusion.summary).trim().to_owned());
        summaries.retain(|it| !it.is_empty());
        summaries.dedup();
        conclusion.summary = summaries.join("\n");
        Ok(conclusion)
    }
}

#[async_trait]
impl Strategy for Deep {
    fn name(&self) -> &str {
        "deep"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let direct = Direct::new(self.team.clone());
        if is_question(job.goal()) {
            return direct.work(job).await;
        }
        let informed = consult::explore(job, &self.team, STEPS).await?;
        let plan = self.merge(&informed, &self.propose(&informed).await?).await?;
        let conclusion = if plan.is_empty() {
            direct.work(&informed).await?
        } else {
            self.implement(&informed, plan).await?
        };
        self_verify(job, &self.team, MOST_REPAIRS, conclusion).await
    }
}
