//! Everything around a strategy: the copy, the sandbox, the checks and the tools.

use std::path::Path;
use std::sync::Arc;

use jig_agent::Budget;
use jig_files::Root;
use jig_orchestrate::settings::{Equipment, Models, SandboxKind, Settings};
use jig_orchestrate::{Error, Outcome, Run, Strategy};
use jig_sandbox::{Grant, Sandbox, Scratch};
use serde_json::json;

use super::approval::Asker;
use super::progress::Progress;
use super::record::Record;
use super::signals;
use crate::failure::Failure;
use crate::terminal::{PLAIN, Terminal};
use crate::{config, folders};

pub(super) struct Stage {
    settings: Settings,
    sandbox: Arc<dyn Sandbox>,
    scratch: Arc<Scratch>,
    budget: Budget,
    equipment: Equipment,
    secrets: Vec<String>,
    main_model: String,
    is_check_a_guess: bool,
    asker: Asker,
    terminal: Terminal,
}

impl Stage {
    pub(super) async fn set(
        root: &Path,
        mut settings: Settings,
        models: &Models,
        terminal: &Terminal,
    ) -> Result<Self, Failure> {
        let asker = Asker::new(terminal);
        let sandbox = sandbox(&mut settings, &asker, terminal).await?;
        let budget = settings.budget(models);
        signals::interrupt(budget.clone());
        terminal.busy("copying the project");
        // An edit that a kill cut short must not be copied half done.
        Root::new(root).and_then(|root| root.recover()).map_err(Failure::usage)?;
        let scratch = Scratch::create(root, &folders::cache()?.join("scratch"));
        let equipment = Equipment::new(&settings, root, &folders::config()?.join("skills"));
        Ok(Self {
            scratch: Arc::new(scratch.map_err(Failure::usage)?),
            equipment: equipment.approver(asker.clone()),
            is_check_a_guess: false,
            terminal: terminal.clone(),
            settings,
            sandbox,
            budget,
            secrets: models.secrets(),
            main_model: models.main().into(),
            asker,
        })
    }

    pub(super) async fn connect(&mut self) -> Result<(), Failure> {
        if !self.settings.mcp.is_empty() {
            self.terminal.busy("starting the MCP servers");
        }
        // An interrupt is left for the run to report.
        self.budget.within(self.equipment.connect_from_env()).await.unwrap_or(Ok(()))?;
        if let Some(first) = self.scratch.withheld().first()
            && self.settings.files.allow_secrets.is_empty()
        {
            let grant = Grant::Secret(first.clone());
            let notice = format!(
                "Ignored secret files stay out of the copy; if the checks need one, pass {grant}."
            );
            self.terminal.say(PLAIN, &notice);
        }
        self.equipment.warnings().iter().for_each(|warning| self.terminal.warn(warning));
        Ok(())
    }

    pub(super) async fn propose_check(&mut self) {
        let checks = &self.settings.checks;
        if !checks.commands.is_empty() || !checks.guess {
            return;
        }
        if let Ok(Some(line)) = self.budget.within(self.usual_check()).await {
            self.settings.checks.commands.push(line);
            self.is_check_a_guess = true;
            // So that the model may run the check too, where only listed commands run.
            if self.settings.sandbox.kind == SandboxKind::None
                && let Ok(sandbox) = self.settings.sandbox(self.asker.clone())
            {
                self.sandbox = sandbox;
            }
        }
    }

    async fn usual_check(&self) -> Option<String> {
        let terminal = &self.terminal;
        let Some(line) = jig_verify::usual_check(&*self.sandbox, &self.scratch).await else {
            terminal
                .warn("found no test command, so nothing can be verified; name one with --check");
            return None;
        };
        match terminal.confirm(&format!("Check the work with `{line}`?"), true).await {
            Some(false) => return None,
            Some(true) => {}
            None => terminal.say(
                PLAIN,
                &format!(
                    "Checking with `{line}`, the usual test command here; --check names another."
                ),
            ),
        }
        Some(line)
    }

    pub(super) async fn perform(
        mut self,
        goal: &str,
        strategy: &dyn Strategy,
        record: &Record,
    ) -> Result<Outcome, Failure> {
        let waiting = self.equipment.skills().proposals().pending.len();
        let mut outcome = self.run(goal, record)?.execute(strategy).await;
        // A guess of Jig's own that does not work is no fault of the user's.
        if let Err(Error::Verify(error @ jig_verify::Error::Unusable { .. })) = &outcome
            && self.is_check_a_guess
        {
            self.terminal.warn(&format!("{error}. Going on with no check; name one with --check"));
            self.settings.checks.commands.clear();
            outcome = self.run(goal, record)?.execute(strategy).await;
        }
        if self.equipment.skills().proposals().pending.len() > waiting {
            self.terminal.say(PLAIN, "The model proposed a skill: see `jig skills list`.");
        }
        self.equipment.close().await;
        outcome.map_err(|error| Failure::from(&error))
    }

    fn run(&self, goal: &str, record: &Record) -> Result<Run, Failure> {
        let settings = config::trust()?.record(&self.settings)?;
        let run = Run::new(goal, Arc::clone(&self.scratch), Arc::clone(&self.sandbox))
            .budget(self.budget.clone())
            .baseline_cache(folders::cache()?.join("baselines"))
            .settings(json!({"toml": settings, "model": self.main_model}))
            .events(Progress::new(self.terminal.clone()));
        let run = self.settings.checks()?.into_iter().fold(run, Run::check);
        record.attach(self.equipment.equip(run, goal), &self.secrets)
    }
}

async fn sandbox(
    settings: &mut Settings,
    asker: &Asker,
    terminal: &Terminal,
) -> Result<Arc<dyn Sandbox>, Failure> {
    let mut sandbox = settings.sandbox(asker.clone());
    if let Err(error @ jig_sandbox::Error::Unavailable { .. }) = &sandbox {
        let question =
            format!("{error}. Let checks and approved commands run with all your rights?");
        let may_ask = settings.sandbox.kind == SandboxKind::Auto;
        if !may_ask || terminal.confirm(&question, false).await != Some(true) {
            return Err(Failure::usage(format!(
                "{error}. To run them with all your rights, pass --sandbox none"
            )));
        }
        // A project's own checks were taken only because they would be confined.
        for line in &settings.checks.commands {
            if terminal.confirm(&format!("Run the check {line:?} so?"), false).await != Some(true) {
                return Err(Failure::usage("a check was declined; name others with --check"));
            }
        }
        settings.sandbox.kind = SandboxKind::None;
        sandbox = settings.sandbox(asker.clone());
    }
    if settings.sandbox.kind == SandboxKind::None {
        terminal.warn(
            "commands run unconfined: they can reach the network and write anywhere that you can",
        );
    }
    sandbox.map_err(Failure::usage)
}
