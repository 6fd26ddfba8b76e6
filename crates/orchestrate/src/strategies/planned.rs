use async_trait::async_trait;
use jig_sandbox::Snapshot;
use jig_verify::{Assessment, Verdict};

use super::briefing::{Briefing, changes};
use super::consult::{self, Critic};
use super::implementer::{Change, Implementer};
use super::plan::Plan;
use super::{Direct, Seat, Team, merit};
use crate::prompts::Prompt;
use crate::{Conclusion, Error, Job, Strategy, is_question};

const REPAIRS_IN_A_ROUND: u32 = 1;

/// A planner writes a plan; then an implementer and a reviewer take turns for a few rounds.
///
/// The reviewer sees only patches that the checks do not reject, and a revision that does worse in
/// the checks is undone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Planned {
    team: Team,
    rounds: u32,
    keeps_partial: bool,
}

/// What a round left.
struct Round {
    tree: Snapshot,
    assessment: Assessment,
    conclusion: Conclusion,
    objection: Option<String>,
}

impl Round {
    fn is_better_than(&self, other: &Assessment) -> bool {
        self.assessment.verdict != Verdict::Failed && merit(&self.assessment) > merit(other)
    }
}

/// Why there is another round.
enum Fault<'a> {
    Failure(String),
    Objection(String),
    /// The checks did better in this earlier round.
    Worse(&'a Round, String),
}

impl Planned {
    /// The strategy with a model, or a [`Team`], at work.
    pub fn new(team: impl Into<Team>) -> Self {
        Self { team: team.into(), rounds: 3, keeps_partial: true }
    }

    /// Sets the most rounds. The default is 3, and there is always one.
    pub fn max_rounds(self, rounds: u32) -> Self {
        Self { rounds: rounds.max(1), ..self }
    }

    /// Sets whether a round goes on from the last one's work, which is the default, or starts from a
    /// clean tree in a new conversation, knowing what went wrong.
    pub fn keep_partial(self, keeps_partial: bool) -> Self {
        Self { keeps_partial, ..self }
    }

    /// `job`, with the plan as a note if there is one.
    async fn plan(&self, job: &Job) -> Result<Job, Error> {
        job.stage("planning");
        let (team, seat) = (&self.team, Seat::Planner);
        let briefing = Briefing::new(job, team, seat).await?.render(team, "");
        let short = consult::share(job, consult::STEPS, 3);
        let planner = consult::planner(&short, team, seat.name(), team.model(seat), "");
        let plan =
            consult::outlive(job, "the planner", consult::plan(planner, team, &briefing).await)?;
        // Nobody checks a lone planner's claims, so the implementer is not told them.
        let steps = Plan { steps: plan.unwrap_or_default().steps, claims: Vec::new() };
        if steps.is_empty() {
            return job.with_goal(job.goal());
        }
        job.with_note(team.say(Prompt::Plan, &[("plan", &steps.to_string())]))
    }

    async fn review(&self, job: &Job, assessment: &Assessment) -> Result<Option<String>, Error> {
        job.stage("reviewing the change");
        let reviewer = Critic {
            name: Seat::Reviewer.name(),
            model: self.team.model(Seat::Reviewer),
            instructions: Prompt::Reviewer,
            words: ["APPROVE", "REVISE"],
        };
        reviewer.objection(job, &self.team, assessment).await
    }

    /// What the same implementer is told next.
    fn go_on(&self, job: &Job, fault: Fault<'_>) -> Result<(String, Change), Error> {
        let revise = |objection: &str| self.team.say(Prompt::Revise, &[("objection", objection)]);
        Ok(match fault {
            Fault::Failure(failure) => {
                (self.team.say(Prompt::NotDone, &[("failure", &failure)]), Change::Owed)
            }
            Fault::Objection(objection) => (revise(&objection), Change::Optional),
            Fault::Worse(best, failure) => {
                job.rollback(&best.tree)?;
                let undone = self.team.say(Prompt::RolledBack, &[("failure", &failure)]);
                let again = best.objection.as_deref().map(revise).unwrap_or_default();
                (format!("{undone}\n\n{again}"), Change::Optional)
            }
        })
    }

    async fn start_again(&self, job: &Job, fault: Fault<'_>) -> Result<Implementer, Error> {
        let (Fault::Failure(fault) | Fault::Objection(fault) | Fault::Worse(_, fault)) = fault;
        let values = [("changes", &*changes(job)?), ("fault", &fault)];
        let note = self.team.say(Prompt::StartAgain, &values);
        job.rollback(job.start())?;
        Implementer::new(&job.with_note(note)?, &self.team).await
    }
}

#[async_trait]
impl Strategy for Planned {
    fn name(&self) -> &str {
        "planned"
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let team = &self.team;
        if is_question(job.goal()) {
            return Direct::new(team.clone()).work(job).await;
        }
        let job = &self.plan(job).await?;
        let mut implementer = Implementer::new(job, team).await?;
        let (mut message, mut change) = (String::new(), Change::Owed);
        let mut best: Option<Round> = None;
        for number in 1..=self.rounds {
            job.stage(format!("implementing, round {number} of {}", self.rounds));
            let before = job.snapshot()?;
            let worked = implementer.round(&message, change, REPAIRS_IN_A_ROUND).await;
            // Work that the checks have accepted does not hang on its revision.
            if best.as_ref().is_none_or(|it| it.assessment.verdict == Verdict::Failed) {
                worked?;
            } else if consult::outlive(job, "the revision", worked)?.is_none() {
                break;
            }
            let tree = job.snapshot()?;
            if tree == before {
                break;
            }
            let assessment = job.assess().await?;
            let failure = assessment.feedback.clone().unwrap_or_else(|| assessment.reason.clone());
            let fault = match &best {
                Some(best) if best.is_better_than(&assessment) => Fault::Worse(best, failure),
                _ => {
                    let is_rejected = assessment.verdict == Verdict::Failed;
                    let objection =
                        if is_rejected { None } else { self.review(job, &assessment).await? };
                    let conclusion = implementer.conclusion()?;
                    best =
                        Some(Round { tree, assessment, conclusion, objection: objection.clone() });
                    match objection {
                        Some(objection) => Fault::Objection(objection),
                        None if is_rejected => Fault::Failure(failure),
                        None => break,
                    }
                }
            };
            if number == self.rounds {
                break;
            } else if self.keeps_partial {
                (message, change) = self.go_on(job, fault)?;
            } else {
                implementer = self.start_again(job, fault).await?;
            }
        }
        let Some(Round { tree, mut conclusion, objection, .. }) = best else {
            return implementer.conclusion();
        };
        job.rollback(&tree)?;
        conclusion.warnings.extend(objection.map(|it| format!("the reviewer still objects: {it}")));
        Ok(conclusion)
    }
}
