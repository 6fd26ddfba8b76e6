//! One turn: from the user's message to the model's answer and the checks' verdict.

use std::sync::{Arc, Mutex};

use jig_agent::{Agent, Budget, Stop};
use jig_llm::Usage;
use jig_sandbox::{Patch, Snapshot};
use jig_tools::Role;
use jig_verify::{Assessment, Intent, Report};

use super::event::files;
use super::hooks::{Coding, Talking};
use super::{AGENT, Chat, ChatEvent, Mode};
use crate::internal::checked_text;
use crate::job::lock;
use crate::journal::Journal;
use crate::prompts::Prompt;
use crate::strategies::{Coach, Seat, is_same_hit};
use crate::{Error, Event, FollowThrough, Job, Run, Status};

/// Fewer than a run's, since the user is there to say what to do next.
const REPAIRS: u32 = 2;

/// How a turn of a [`Chat`] ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn {
    /// [`Status::Answered`] if it leaves no new change; otherwise as a run's, for the whole pending patch.
    pub status: Status,
    /// Why, in a sentence.
    pub reason: String,
    /// The model's last words.
    pub answer: String,
    /// What this turn added to the pending patch.
    pub changes: Patch,
    /// What it took.
    pub usage: Usage,
    /// What cut it short, if anything did.
    pub error: Option<Error>,
}

/// The checks' run on the present copy of the project.
pub(super) struct Baseline {
    checks: Vec<String>,
    /// A journal that has these neither runs the checks nor reports them again.
    events: Vec<Event>,
}

impl Chat {
    /// Says `message` to the model, and works until it answers. In [`Mode::Code`] the checks then
    /// judge the pending patch, and a failure goes back to the model.
    ///
    /// Fails only if the message is blank or over 100,000 bytes. Any other error is in
    /// [`Turn::error`], with the work so far kept, and the chat can go on. So it can if this future
    /// is dropped.
    pub async fn send(&mut self, message: impl AsRef<str>, mode: Mode) -> Result<Turn, Error> {
        let message = checked_text("message", message.as_ref())?;
        self.begin();
        let (budget, mut answer) = (self.account(), String::new());
        self.emit(ChatEvent::Said { text: message.clone(), mode });
        let ended = self.work(&message, mode, &budget, &mut answer).await;

        let (status, reason) = match &ended {
            Ok(None) => (Status::Answered, "there is no new change to judge".to_owned()),
            Ok(Some(Assessment { verdict, reason, .. })) => ((*verdict).into(), reason.clone()),
            Err(Error::Stopped(Stop::Interrupted)) => {
                (Status::Stopped, "the user interrupted".to_owned())
            }
            Err(error @ Error::Stopped(_)) => (Status::Stopped, error.to_string()),
            Err(error) => (Status::Failed, error.to_string()),
        };
        if let Some(why) = self.log.trace.as_ref().and_then(jig_agent::Trace::failure) {
            let message =
                format!("the trace is incomplete, so a resume would lack this turn: {why}");
            self.emit(Event::Warned { message });
        }
        let usage = budget.usage();
        let changes = self.end_turn(status, reason.clone(), answer.clone(), usage);
        Ok(Turn { status, reason, answer, changes, usage, error: ended.err() })
    }

    /// Runs the checks on the pending patch, with no model. It can be interrupted as a turn can.
    pub async fn assess(&mut self) -> Result<Assessment, Error> {
        self.begin();
        let budget = self.account();
        let now = budget.within(self.catch_up()).await??;
        if self.state().patch().is_empty() {
            return Err(Error::Chat("there is no change to check".into()));
        }
        self.job("", Mode::Code, &budget, &now).await?.0.assess().await
    }

    pub(super) fn end_turn(
        &self,
        status: Status,
        reason: String,
        answer: String,
        usage: Usage,
    ) -> Patch {
        let changes = self.state().turn.as_ref().map(|it| it.changes.clone()).unwrap_or_default();
        self.emit(ChatEvent::TurnEnded { status, reason, answer, files: files(&changes), usage });
        changes
    }

    /// Returns the pending patch's assessment, if this turn changed it.
    async fn work(
        &mut self,
        message: &str,
        mode: Mode,
        budget: &Budget,
        answer: &mut String,
    ) -> Result<Option<Assessment>, Error> {
        let start = budget.within(self.catch_up()).await??;
        let (job, checks) = self.job(message, mode, budget, &start).await?;
        let (mut agent, prompt) = (self.agent(&job, mode), self.prompt(&job, mode, &checks));
        if mode == Mode::Talk {
            let ended = agent.run(prompt).await;
            let written = job.scratch().patch_between(&start, &job.snapshot()?)?;
            self.rolled_back(&written, "nothing that a command writes is kept while talking");
            *answer = ended?.text;
            return Ok(None);
        }

        let coding = Coding::new(&job, start.clone());
        let agent = agent.hook(coding.clone()).hook(Coach::new(&job, &self.team.reflexes));
        let ended = self.code(&job, agent, prompt, answer).await;
        coding.report()?;
        ended?;
        if job.snapshot()? == start || job.patch()?.is_empty() {
            return Ok(None);
        }
        let assessment = job.restore_best()?;
        self.rolled_back(&coding.report()?, "the checks did better on your earlier version");
        let tree = job.snapshot()?.fingerprint();
        if let Some(assessment) = assessment.clone().filter(|_| self.state().assessment().is_none())
        {
            self.emit(Event::Assessed { tree, assessment });
        }
        Ok(assessment)
    }

    /// Sends back what is wrong with the patch, for as long as the model goes on changing it.
    async fn code(
        &self,
        job: &Job,
        mut agent: Agent,
        mut prompt: String,
        answer: &mut String,
    ) -> Result<(), Error> {
        let mut told = self.state().assessment().map(|it| it.hits.clone()).unwrap_or_default();
        for _ in 0..=REPAIRS {
            let before = job.snapshot()?;
            *answer = agent.run(prompt).await?.text;
            if job.snapshot()? == before || job.patch()?.is_empty() {
                break;
            }
            let mut assessment = job.assess().await?;
            // An objection is made once: the model, or the user, may have a reason.
            assessment.hits.retain(|hit| !told.iter().any(|it| is_same_hit(hit, it)));
            let objections = assessment.objections().unwrap_or_default();
            let failure = assessment.feedback.unwrap_or_default();
            if failure.is_empty() && objections.is_empty() {
                break;
            }
            told.extend(assessment.hits);
            let values = [("failure", &*failure), ("objections", &objections)];
            prompt = self.team.say(Prompt::ChatNotDone, &values);
        }
        Ok(())
    }

    /// The job for a turn on the tree `now`, and the checks' results on the project if they are new.
    async fn job(
        &mut self,
        message: &str,
        mode: Mode,
        budget: &Budget,
        now: &Snapshot,
    ) -> Result<(Job, String), Error> {
        let run = Run::new(message, Arc::clone(&self.scratch), Arc::clone(&self.sandbox));
        let mut run = (self.equip)(run, message)?.budget(budget.clone());
        if mode == Mode::Talk {
            run.checks.clear();
        }
        let checks: Vec<_> = run.checks.iter().map(|check| check.name().to_owned()).collect();
        let journal = |past: &[Event]| Journal::new(vec![Arc::new(self.log.clone())], past, false);

        let mut is_new = false;
        if !run.checks.is_empty()
            && self.baseline.as_ref().is_none_or(|known| known.checks != checks)
        {
            self.scratch.restore(&self.scratch.original())?;
            let ran = self.run_baseline(&run).await;
            self.scratch.restore(now)?;
            match ran {
                Ok(events) => (self.baseline, is_new) = (Some(Baseline { checks, events }), true),
                Err(Error::Verify(error @ jig_verify::Error::Unusable { .. })) => {
                    let message = format!("{error}. Going on with no check");
                    self.emit(Event::Warned { message });
                    run.checks.clear();
                }
                Err(error) => return Err(error),
            }
        }
        let known = self.baseline.as_ref().filter(|_| !run.checks.is_empty());
        let job = run.job(&Arc::new(journal(known.map_or(&[], |it| &it.events)))).await?;

        let requests = [&self.state().pending.requests[..], &[message.to_owned()]].concat();
        *lock(&job.shared.intent) = Intent::new(requests.join("\n\n"));
        // Beside changes that mend them, the project's failures would only mislead.
        let is_news = is_new && self.state().patch().is_empty();
        let results = job.verifier().baseline().iter().filter(|_| is_news).map(Report::describe);
        let results = results.collect::<Vec<_>>().join("\n\n");
        Ok((job, results))
    }

    async fn run_baseline(&self, run: &Run) -> Result<Vec<Event>, Error> {
        let events = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&events);
        let keep = Arc::new(move |event: &Event| lock(&kept).push(event.clone()));
        run.job(&Arc::new(Journal::new(vec![Arc::new(self.log.clone()), keep], &[], false)))
            .await?;
        Ok(std::mem::take(&mut lock(&events)))
    }

    fn agent(&self, job: &Job, mode: Mode) -> Agent {
        let (model, instructions) =
            (self.team.model(Seat::Implementer), self.team.say(Prompt::Chat, &[]));
        let tools = job.tools_on(&job.workbench_for(model), Role::Implementer);
        let latest = format!("# The user's latest message ({})\n{}", reminder(mode), job.goal());
        let agent = (self.team.agent_with(job, AGENT, model, tools.clone(), &instructions))
            .compaction(job.compaction().goal(latest));
        // A plain reply streams, and a formula in it is not mangled by JSON's escapes.
        let agent = jig_agent::internal::unlisted(agent, "finish")
            .hook(FollowThrough::new().prompts(self.team.prompts.clone()))
            .continuing(self.state().conversation.clone());
        if mode == Mode::Talk { agent.hook(Talking(tools)) } else { agent }
    }

    fn prompt(&self, job: &Job, mode: Mode, checks: &str) -> String {
        // Later turns have the earlier ones to go by, and tools for the rest.
        let is_first = self.state().conversation.messages().is_empty();
        let tokens = self.team.code_tokens(Seat::Implementer);
        let code = if is_first { job.relevant_code(job.goal(), tokens) } else { String::new() };
        let news: Vec<_> = self.state().news.iter().map(|it| format!("- {it}")).collect();
        let values = [
            ("code", &*code),
            ("checks", checks),
            ("notes", &job.notes().join("\n\n")),
            ("news", &news.join("\n")),
            ("mode", reminder(mode)),
            ("message", job.goal()),
        ];
        self.team.say(Prompt::ChatMessage, &values)
    }

    fn rolled_back(&self, changes: &Patch, reason: &str) {
        if !changes.is_empty() {
            self.emit(ChatEvent::RolledBack { files: files(changes), reason: reason.into() });
        }
    }
}

fn reminder(mode: Mode) -> &'static str {
    match mode {
        Mode::Talk => "talking: change no file",
        Mode::Code => "coding",
    }
}
