//! The conversation in which code is changed, which every strategy with a model shares.

use jig_agent::{Agent, Answer};
use jig_llm::{Message, ToolCall};
use jig_sandbox::Snapshot;
use jig_tools::Role;
use jig_verify::{Assessment, Hit, Outcome, Verdict};

use super::briefing::Briefing;
use super::coach::Coach;
use super::{Seat, Team};
use crate::prompts::{Occasion, Prompt};
use crate::{Conclusion, Error, Job, is_question};

const EDITS: &[&str] = &["edit_file", "create_file", "delete_file", "apply_patch"];
const FINISH: &str = "finish";

/// Whether a turn that changes nothing is sent back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Owed,
    /// The model was given another model's opinion, and may disagree.
    Optional,
}

pub(super) struct Implementer {
    job: Job,
    team: Team,
    agent: Agent,
    coach: Coach,
    /// Goes ahead of the first message.
    opening: Option<String>,
    /// The gates' hits that have gone back to a model, and will not again.
    told: Vec<Hit>,
    /// What the latest turn began with.
    asked: String,
    summary: String,
    is_cut_short: bool,
}

impl Implementer {
    pub(super) async fn new(job: &Job, team: &Team) -> Result<Self, Error> {
        let briefing = Briefing::new(job, team, Seat::Implementer).await?;
        let coach = Coach::new(job, &team.reflexes);
        let mut advice = coach.on(Occasion::Goal, job.goal());
        let fails = job.verifier().first_failure().is_some();
        if fails {
            advice.extend(coach.on(Occasion::Output, &briefing.checks));
        }
        let all_pass = job.verifier().baseline().iter().all(|it| it.outcome == Outcome::Passed);
        if team.asks_for_test && !briefing.checks.is_empty() && !is_question(job.goal()) {
            advice.extend(all_pass.then(|| team.say(Prompt::NoFailingTest, &[])));
            advice.extend(fails.then(|| team.say(Prompt::OldFailures, &[])));
        }
        let (seat, role) = (Seat::Implementer, Role::Implementer);
        let instructions = team.say(Prompt::Implementer, &[]);
        let agent = team.agent(job, seat.name(), team.model(seat), role, &instructions);
        Ok(Self {
            job: job.clone(),
            team: team.clone(),
            agent: agent.hook(coach.clone()),
            coach,
            opening: Some(briefing.render(team, &advice.join("\n"))),
            told: Vec::new(),
            asked: String::new(),
            summary: String::new(),
            is_cut_short: false,
        })
    }

    /// For work that an earlier conversation left as `assessment` says.
    pub(super) fn taking_over(self, assessment: &Assessment) -> Self {
        Self { told: assessment.hits.clone(), ..self }
    }

    /// One turn. The first may have an empty `message`.
    pub(super) async fn turn(&mut self, message: &str) -> Result<Answer, Error> {
        let opening = self.opening.take().unwrap_or_default();
        self.asked = format!("{opening}\n\n{message}").trim().to_owned();
        let answer = self.agent.run(self.asked.as_str()).await?;
        (self.summary, self.is_cut_short) = (answer.text.clone(), answer.is_cut_short);
        Ok(answer)
    }

    /// A turn, and then the repairs that it needs.
    pub(super) async fn round(
        &mut self,
        message: &str,
        change: Change,
        repairs: u32,
    ) -> Result<(), Error> {
        let before = self.job.snapshot()?;
        self.turn(message).await?;
        self.repair(before, change, repairs).await
    }

    /// Sends back what is wrong with the work done since `before`, at most `repairs` times. The
    /// gates' hits get one turn beyond that if they have had none.
    pub(super) async fn repair(
        &mut self,
        before: Snapshot,
        change: Change,
        repairs: u32,
    ) -> Result<(), Error> {
        let (mut last_seen, mut was_idle, mut is_owed) = (before, false, change == Change::Owed);
        self.drop_scraps().await?;
        for done in 0..=repairs {
            let now = self.job.snapshot()?;
            let (is_idle, is_last) = (now == last_seen, done == repairs);
            // A model that idles twice, or rambles until it is cut off, will not be talked round.
            let is_hopeless = is_idle && (was_idle || self.is_cut_short);
            let mut may_leave = false;
            let message = if is_idle || now == *self.job.start() {
                let reminder = self.reminder(&now).filter(|_| is_owed && !is_hopeless && !is_last);
                reminder.map(|prompt| self.team.say(prompt, &[]))
            } else {
                let assessment = self.job.assess().await?;
                let is_spent = assessment.verdict == Verdict::Failed || !self.told.is_empty();
                is_owed = assessment.feedback.is_some() && !is_last;
                may_leave = is_owed && self.may_leave(&assessment);
                // The checks find an edit that is missing only if one of them needs it.
                let is_unproven = assessment.verdict == Verdict::Unverified && !is_last;
                let lost_edit = is_unproven.then(|| self.lost_edit()).flatten();
                may_leave |= lost_edit.is_some() && !is_owed;
                let faults =
                    if is_last && is_spent { None } else { self.faults(assessment, is_owed) };
                [faults, lost_edit].into_iter().flatten().reduce(|one, next| one + "\n\n" + &next)
            };
            let Some(message) = message else { break };
            (last_seen, was_idle) = (now, is_idle);
            let account = self.summary.clone();
            let answer = self.turn(&message).await?;
            if may_leave && answer.from_tool && self.job.snapshot()? == last_seen {
                if account != answer.text {
                    self.summary = format!("{account}\n{}", answer.text).trim().to_owned();
                }
                break;
            }
        }
        Ok(())
    }

    /// Files that commands left on the way to an answer are no patch for the checks to reject.
    async fn drop_scraps(&self) -> Result<(), Error> {
        let job = &self.job;
        if !is_question(job.goal())
            || *job.start() != job.scratch().original()
            || self.has_created()
        {
            return Ok(());
        }
        let patch = job.patch()?;
        let only_adds = !patch.is_empty() && patch.files().iter().all(|it| it.before().is_none());
        if only_adds && job.assess().await?.verdict == Verdict::Failed {
            let paths: Vec<_> =
                patch.files().iter().map(|it| it.path().to_string_lossy()).collect();
            job.warn(format!(
                "the goal is a question, so these are not kept: {}",
                paths.join(", ")
            ));
            job.rollback(job.start())?;
        }
        Ok(())
    }

    /// The messages of the latest turn, in which hooks may have spoken too.
    fn latest_turn(&self) -> &[Message] {
        let is_start =
            |it: &Message| it.role == jig_llm::Role::User && it.text().contains(&self.asked);
        self.agent.messages().rsplit(is_start).next().unwrap_or_default()
    }

    /// Whether the latest turn did anything but finish.
    pub(super) fn has_used_tools(&self) -> bool {
        self.latest_turn().iter().flat_map(Message::tool_calls).any(|call| call.name != FINISH)
    }

    /// A reminder, if the latest turn's last edits were not all made.
    fn lost_edit(&self) -> Option<String> {
        let is_edit = |call: &&ToolCall| EDITS.contains(&call.name.as_str());
        let mut exchanges = self.latest_turn().iter().zip(self.latest_turn().iter().skip(1));
        let (reply, results) = exchanges.rfind(|it| it.0.tool_calls().any(|it| is_edit(&it)))?;
        // A model that finished in the same reply has been held back once already.
        if reply.tool_calls().any(|call| call.name == FINISH) {
            return None;
        }
        let mut outcomes = reply.tool_calls().zip(results.tool_results());
        let (_, refusal) = outcomes.find(|(call, result)| is_edit(call) && result.is_error)?;
        let cause = refusal.text.lines().next()?.split(". ").next()?;
        Some(self.team.say(Prompt::LostEdit, &[("refusal", cause)]))
    }

    fn has_created(&self) -> bool {
        let mut calls = self.agent.messages().iter().flat_map(|it| it.tool_calls());
        calls.any(|call| call.name == "create_file")
    }

    fn reminder(&self, now: &Snapshot) -> Option<Prompt> {
        if now != self.job.start() {
            Some(Prompt::NoNewChange)
        } else if is_question(self.job.goal()) {
            self.summary.trim().is_empty().then_some(Prompt::NoAnswer)
        } else {
            Some(Prompt::NoChange)
        }
    }

    fn is_told(&self, hit: &Hit) -> bool {
        self.told.iter().any(|told| is_same_hit(hit, told))
    }

    /// Whether all that is left to say is of failures that the change did not cause.
    fn may_leave(&self, assessment: &Assessment) -> bool {
        assessment.may_leave_failures && assessment.hits.iter().all(|hit| self.is_told(hit))
    }

    /// What to say of the checks' failure, and of the hits that are new.
    pub(super) fn faults(
        &mut self,
        mut assessment: Assessment,
        with_failure: bool,
    ) -> Option<String> {
        let may_leave = self.may_leave(&assessment);
        assessment.hits.retain(|hit| !self.is_told(hit));
        let objections = assessment.objections().unwrap_or_default();
        let failure = assessment.feedback.filter(|_| with_failure).unwrap_or_default();
        self.told.extend(assessment.hits);
        let mut advice = self.coach.on(Occasion::Output, &failure);
        if may_leave && !failure.is_empty() {
            advice.push(self.team.say(Prompt::MayLeave, &[]));
        }
        let advice = advice.join("\n");
        let values = [("failure", &*failure), ("objections", &objections), ("advice", &advice)];
        (!failure.is_empty() || !objections.is_empty())
            .then(|| self.team.say(Prompt::NotDone, &values))
    }

    pub(super) fn conclusion(&self) -> Result<Conclusion, Error> {
        let is_question = is_question(self.job.goal());
        let mut conclusion = Conclusion::new(&self.summary);
        conclusion.is_answer = is_question && !self.summary.trim().is_empty();
        if self.is_cut_short {
            conclusion.warnings.push("the last reply was cut short by the output limit".into());
        }
        let used_tools = self.agent.messages().iter().any(|it| it.tool_calls().next().is_some());
        if !used_tools && !is_question && self.job.snapshot()? == *self.job.start() {
            let model = self.team.model(Seat::Implementer).name();
            conclusion.warnings.push(format!(
                "{model} never called a tool: if its server ignores tools, try text tools (--text-tools)"
            ));
        }
        Ok(conclusion)
    }
}

/// Whether two hits are one fault, though its line may have moved.
pub(crate) fn is_same_hit(one: &Hit, other: &Hit) -> bool {
    (&one.kind, &one.path, &one.name) == (&other.kind, &other.path, &other.name)
}

/// Has a new implementer act on `note`, which is about the present tree.
pub(super) async fn revise(
    job: &Job,
    team: &Team,
    note: String,
    change: Change,
) -> Result<Conclusion, Error> {
    let (assessment, job) = (job.assess().await?, job.with_note(note)?);
    let mut implementer = Implementer::new(&job, team).await?.taking_over(&assessment);
    implementer.round("", change, 1).await?;
    implementer.conclusion()
}
