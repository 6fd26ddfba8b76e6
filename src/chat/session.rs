//! Carries out what the user types.

use jig_orchestrate::internal::ChatExt;
use jig_orchestrate::settings::{COUNCIL, Models, Settings};
use jig_orchestrate::{Chat, Error, Mode, Status, Turn, Undone};
use jig_sandbox::Patch;
use jig_verify::{Assessment, Verdict};
use serde_json::{Value, json};

use super::ChatArguments;
use super::command::{self, Command};
use super::display::named;
use crate::failure::Failure;
use crate::models::{self, Purpose};
use crate::run::report;
use crate::terminal::{DIM, GREEN, PLAIN, Terminal, YELLOW, paint};

const UNCHECKED: &str = "these changes have not been checked as they stand; /check does that";

pub(super) struct Session<'a> {
    pub(super) chat: Chat,
    pub(super) mode: Mode,
    pub(super) settings: Settings,
    pub(super) models: Models,
    pub(super) arguments: &'a ChatArguments,
    pub(super) terminal: &'a Terminal,
    /// Whether anything asked for has failed or been stopped.
    pub(super) has_failed: bool,
}

impl Session<'_> {
    /// Returns what `--json` says of the command.
    pub(super) async fn perform(&mut self, command: Command<'_>) -> Result<Value, Failure> {
        match command {
            Command::Say(mode, message) => self.say(mode, message).await,
            Command::Diff => self.diff().await,
            Command::Check => {
                let assessment = self.chat.assess().await?;
                self.has_failed |= assessment.verdict == Verdict::Failed;
                self.show_assessment(&assessment);
                Ok(json!({"status": assessment.verdict, "evidence": assessment.evidence}))
            }
            Command::Apply { anyway } => self.apply(anyway).await,
            Command::Undo => {
                let undone = self.chat.undo().await?;
                let is_empty = self.chat.transcript().patch().is_empty();
                self.terminal.say(PLAIN, match undone {
                    Undone::Apply => "Your files are as they were before /apply, and the changes are unapplied again.",
                    Undone::Discard if is_empty => "The discard is undone, but your own edits leave nothing to apply.",
                    Undone::Discard => "The discarded changes are back.",
                    _ => "That turn's changes are undone.",
                });
                Ok(json!({"undone": undone}))
            }
            Command::Discard => {
                let files = files(&self.chat.discard()?);
                let said =
                    format!("Discarded the changes to {}; /undo brings them back.", named(&files));
                self.terminal.say(PLAIN, &said);
                Ok(json!({"files": files}))
            }
            Command::Model(name) => {
                name.map(|name| self.switch_to(name)).transpose()?;
                Ok(self.show_model())
            }
            Command::Council(members) => self.convene(&members),
            Command::Cost => Ok(self.show_cost()),
            Command::Help => {
                self.print(&paint(PLAIN, &command::help()));
                Ok(json!({}))
            }
            Command::Exit => Ok(json!({})),
        }
    }

    async fn say(&mut self, mode: Option<Mode>, message: &str) -> Result<Value, Failure> {
        self.mode = mode.unwrap_or(self.mode);
        if message.trim().is_empty() {
            return Ok(json!({"mode": self.mode}));
        }
        let turn = self.chat.send(message, self.mode).await?;
        self.has_failed |= !turn.status.is_success();
        let Turn { status, reason, answer, changes, usage, error, .. } = &turn;
        let (transcript, files) = (self.chat.transcript(), files(changes));
        let assessment = transcript.assessment().filter(|_| !files.is_empty());
        let mut entry = json!({
            "mode": self.mode,
            "status": status,
            "reason": reason,
            "answer": answer,
            "files": files,
            "evidence": assessment.map(|it| &it.evidence),
            "usage": usage,
        });

        self.terminal.idle();
        match (error, assessment) {
            (Some(Error::Stopped(stop)), _) => self.show_stop(*stop),
            (Some(error), _) => {
                let failure = Failure::from(error);
                self.terminal.error(&failure.message);
                entry["error"] = json!(failure);
            }
            (None, Some(assessment)) => self.show_assessment(assessment),
            (None, None) if self.mode == Mode::Code && files.is_empty() => {
                self.terminal.say(DIM, "Nothing was changed.");
            }
            (None, None) if answer.trim().is_empty() => {
                self.terminal.warn("the model said nothing")
            }
            (None, None) => {}
        }
        if !files.is_empty() && transcript.patch().is_empty() {
            self.terminal.say(DIM, "No unapplied change is left; /undo brings them back.");
        } else if !files.is_empty() {
            let next = if assessment.is_some() { "/apply" } else { "/check" };
            let said =
                format!("Changed in the copy: {}. Next: /diff, {next} or /undo.", named(&files));
            self.terminal.say(DIM, &said);
        }
        Ok(entry)
    }

    fn show_stop(&self, stop: jig_agent::Stop) {
        let said = match stop {
            jig_agent::Stop::Interrupted => "Interrupted.".to_owned(),
            jig_agent::Stop::Cost => {
                format!(
                    "Stopped: {stop}. To go on, leave and run jig chat --resume --max-cost USD."
                )
            }
            _ => format!("Stopped: {stop}. Another message goes on from here."),
        };
        self.terminal.say(YELLOW, &said);
    }

    async fn diff(&mut self) -> Result<Value, Failure> {
        self.chat.refresh().await?;
        let transcript = self.chat.transcript();
        let patch = transcript.patch();
        if patch.is_empty() {
            self.terminal.say(PLAIN, "There are no unapplied changes.");
        } else {
            self.print(&report::diff(&format!("{patch:#}")));
            match transcript.assessment() {
                Some(assessment) => self.show_assessment(assessment),
                None => self.terminal.warn(UNCHECKED),
            }
        }
        Ok(json!({"patch": patch.to_string()}))
    }

    async fn apply(&mut self, anyway: bool) -> Result<Value, Failure> {
        let transcript = self.chat.transcript();
        let applied = if anyway { self.chat.apply_anyway() } else { self.chat.apply() };
        let doubt =
            |why: &str| Failure::no(format!("{why}. To write them all the same: /apply anyway"));
        let files = files(&applied.map_err(|error| match error {
            Error::Unchecked => doubt(UNCHECKED),
            Error::Rejected(why) => doubt(&format!("the checks reject these changes: {why}")),
            Error::Sandbox(jig_sandbox::Error::Conflict { .. }) => {
                Failure::no(format!("{error}. /diff merges your edits in; then /check and /apply"))
            }
            other => other.into(),
        })?);
        let unchecked = if transcript.assessment().is_none() { ", unchecked" } else { "" };
        self.terminal.say(GREEN, &format!("Applied to {}{unchecked}.", named(&files)));
        Ok(json!({"files": files}))
    }

    pub(super) fn switch_to(&mut self, name: &str) -> Result<(), Failure> {
        super::check_model(name, &self.models)?;
        Ok(self.chat.switch_to(name, &self.models)?)
    }

    fn convene(&mut self, members: &[&str]) -> Result<Value, Failure> {
        let mut settings = self.settings.clone();
        if !members.is_empty() {
            settings.council.members = members.iter().map(|&name| name.to_owned()).collect();
        } else if settings.council.members.is_empty() {
            let why = "no council is set up. Name its members: /council MODEL MODEL...";
            return Err(Failure::usage(why));
        }
        let models = models::open(&settings, &self.arguments.model, Purpose::Run, self.terminal)?;
        self.chat.switch_to(COUNCIL, &models)?;
        (self.settings, self.models) = (settings, models);
        Ok(self.show_model())
    }

    /// The model that answers, for people.
    pub(super) fn model(&self) -> String {
        match self.chat.transcript().model() {
            COUNCIL => format!("a council of {}", self.settings.council.members.join(", ")),
            name => name.to_owned(),
        }
    }

    fn show_model(&self) -> Value {
        self.terminal.say(PLAIN, &format!("Using {}.", self.model()));
        let (transcript, prices) = (self.chat.transcript(), self.settings.prices());
        let unpriced = match transcript.model() {
            COUNCIL => self.models.unpriced(),
            name => prices.of(name).is_none().then(|| name.to_owned()),
        };
        if let Some(name) = unpriced {
            let said = format!("The price of {name} is not known, so --max-cost may not limit it.");
            self.terminal.say(DIM, &said);
        }
        json!({"model": transcript.model()})
    }

    fn show_cost(&self) -> Value {
        let transcript = self.chat.transcript();
        let (usage, turns) = (transcript.usage(), transcript.turns());
        let cap = match usage.cost.is_none() && usage.total() > 0 {
            true => "The price is not known".to_owned(),
            false => format!("The cap is ${:.2}", self.settings.limits.cost),
        };
        let turns = if turns == 1 { "1 turn".to_owned() } else { format!("{turns} turns") };
        self.print(&paint(PLAIN, &format!("{turns}: {}. {cap}.", report::tokens(usage))));
        json!({"usage": usage})
    }

    fn show_assessment(&self, assessment: &Assessment) {
        let status = Status::from(assessment.verdict);
        let lines = report::verdict(status, &assessment.reason, Some(assessment));
        self.terminal.idle();
        self.terminal.say_painted(&lines.join("\n"));
        report::cautions(assessment).iter().for_each(|caution| self.terminal.warn(caution));
    }

    fn print(&self, painted: &str) {
        if !self.terminal.is_json() {
            self.terminal.print(&format!("{painted}\n"));
        }
    }
}

pub(super) fn files(patch: &Patch) -> Vec<String> {
    patch.files().iter().map(|it| it.path().to_string_lossy().into_owned()).collect()
}
