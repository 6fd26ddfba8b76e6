//! Everything around a strategy: the copy, the sandbox, the checks and the tools.

use std::path::Path;
use std::sync::Arc;

use jig_agent::{Budget, EventSink};
use jig_files::Root;
use jig_sandbox::{Grant, Sandbox, Scratch};
use serde_json::{Value, json};

use super::user::Asker;
use super::{HomeExt, Question, Record, User, record_settings};
use crate::settings::{Equipment, Home, Keys, Models, SandboxKind, Settings};
use crate::{Error, Event, Outcome, Run, Strategy};

/// A copy of a project, with the sandbox, checks, tools and budget that settings describe.
///
/// After [`new`](Self::new) come, if wanted, [`connect_from_env`](Self::connect_from_env) and
/// [`propose_check`](Self::propose_check), and then [`perform`](Self::perform). Dropping it removes
/// the copy.
pub struct Setup {
    home: Home,
    settings: Settings,
    sandbox: Arc<dyn Sandbox>,
    scratch: Arc<Scratch>,
    budget: Budget,
    equipment: Equipment,
    secrets: Vec<String>,
    main_model: String,
    is_check_a_guess: bool,
    asker: Asker,
}

impl Setup {
    /// Finds a sandbox and copies the project at `root`, which blocks the thread meanwhile.
    pub async fn new(
        home: &Home,
        root: &Path,
        mut settings: Settings,
        models: &Models,
        user: Arc<dyn User>,
    ) -> Result<Self, Error> {
        let asker = Asker(user);
        refuse_stored_keys(home, root)?;
        let sandbox = sandbox(home, &mut settings, &asker).await?;
        let budget = settings.budget(models);
        asker.busy("copying the project");
        // An edit that a kill cut short must not be copied half done.
        Root::new(root)?.recover()?;
        let scratch = Scratch::create_in(root, home.cache()?.join("scratch"))?;
        let equipment = Equipment::new(&settings, root, home.skills_folder()?);
        Ok(Self {
            home: home.clone(),
            scratch: Arc::new(scratch),
            equipment: equipment.approver(asker.clone()),
            is_check_a_guess: false,
            settings,
            sandbox,
            budget,
            secrets: models.secrets(),
            main_model: models.main().into(),
            asker,
        })
    }

    /// Adds the web tools and starts the MCP servers, and warns of whatever is left out.
    pub async fn connect_from_env(&mut self) -> Result<(), Error> {
        if !self.settings.mcp.is_empty() {
            self.asker.busy("starting the MCP servers");
        }
        // An interrupt is left for the run to report.
        self.budget.within(self.equipment.connect_from_env()).await.unwrap_or(Ok(()))?;
        if let Some(first) = self.scratch.withheld().first()
            && self.settings.files.allow_secrets.is_empty()
        {
            let grant = Grant::Secret(first.clone());
            self.asker.inform(format!(
                "Ignored secret files stay out of the copy; if the checks need one, pass {grant}."
            ));
        }
        self.equipment.warnings().into_iter().for_each(|warning| self.asker.warn(warning));
        Ok(())
    }

    /// If the settings name no check, finds the project's usual one and offers it to the user.
    pub async fn propose_check(&mut self) {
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

    /// The settings, with what the user has agreed to since.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The copy of the project.
    pub(crate) fn scratch(&self) -> &Arc<Scratch> {
        &self.scratch
    }

    /// What runs the commands.
    pub(crate) fn sandbox(&self) -> &Arc<dyn Sandbox> {
        &self.sandbox
    }

    /// What the run spends from. Keep a clone to [interrupt](Budget::interrupt) it.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// A run towards `goal` with all this, for a caller who adds to it, or records it in a way of
    /// their own. Its trace should [hide](jig_agent::Trace::secrets) [`Models::secrets`].
    pub fn run(&self, goal: &str) -> Result<Run, Error> {
        let run = Run::new(goal, Arc::clone(&self.scratch), Arc::clone(&self.sandbox));
        self.equip(run.budget(self.budget.clone()).settings(self.recorded()?), goal)
    }

    /// Works towards `goal`, writes the run and its patch to `record`, and [closes](Self::close).
    pub async fn perform(
        mut self,
        goal: &str,
        strategy: &dyn Strategy,
        record: &Record,
        events: impl EventSink<Event> + 'static,
    ) -> Result<Outcome, Error> {
        let events: Arc<dyn EventSink<Event>> = Arc::new(events);
        let recorded = |setup: &Self| {
            let mut run = setup.run(goal)?;
            run.sinks.push(Arc::clone(&events));
            record.attach(run, &setup.secrets)
        };
        let waiting = self.equipment.skills().proposals().pending.len();
        let mut outcome = recorded(&self)?.execute(strategy).await;
        // A guess of Jig's own that does not work is no fault of the user's.
        if let Err(Error::Verify(error @ jig_verify::Error::Unusable { .. })) = &outcome
            && self.is_check_a_guess
        {
            self.asker.warn(format!("{error}. Going on with no check; name one with --check"));
            self.settings.checks.commands.clear();
            outcome = recorded(&self)?.execute(strategy).await;
        }
        if self.equipment.skills().proposals().pending.len() > waiting {
            self.asker.inform("The model proposed a skill: see `jig skills list`.");
        }
        let problems = outcome.iter().flat_map(|outcome| record.finish(&outcome.patch));
        problems.for_each(|problem| self.asker.warn(problem));
        self.close().await;
        outcome
    }

    /// Lets the MCP servers end in their own way, and removes the copy.
    pub async fn close(self) {
        self.equipment.close().await;
    }

    /// Gives `run` the checks and the tools.
    pub(crate) fn equip(&self, run: Run, goal: &str) -> Result<Run, Error> {
        // A chat copies the project for each turn, and a key may have been stored meanwhile.
        refuse_stored_keys(&self.home, self.scratch.origin())?;
        let run = run.baseline_cache(self.home.cache()?.join("baselines"));
        let run = self.settings.checks()?.into_iter().fold(run, Run::check);
        Ok(self.equipment.equip(run, goal))
    }

    /// The settings as a trace holds them.
    pub(crate) fn recorded(&self) -> Result<Value, Error> {
        self.recorded_as(&self.settings, &self.main_model)
    }

    pub(crate) fn recorded_as(&self, settings: &Settings, main: &str) -> Result<Value, Error> {
        Ok(json!({"toml": record_settings(&self.home.trust()?, settings)?, "model": main}))
    }

    async fn usual_check(&self) -> Option<String> {
        let Some(line) = jig_verify::usual_check(&*self.sandbox, &self.scratch).await else {
            self.asker
                .warn("found no test command, so nothing can be verified; name one with --check");
            return None;
        };
        let answer = self.asker.0.confirm(&Question::Check(line.clone())).await;
        if answer.is_none() {
            self.asker.inform(format!(
                "Checking with `{line}`, the usual test command here; --check names another."
            ));
        }
        (answer != Some(false)).then_some(line)
    }
}

impl std::fmt::Debug for Setup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Setup").field("root", &self.scratch.origin()).finish_non_exhaustive()
    }
}

/// In the copy, the keys would be open to the model.
fn refuse_stored_keys(home: &Home, root: &Path) -> Result<(), Error> {
    let file = home.config()?.join(Keys::FILE).canonicalize();
    match (file, root.canonicalize()) {
        (Ok(file), Ok(root)) if file.starts_with(&root) => Err(Error::Setup(format!(
            "`{}` holds your stored keys, in `{}`; choose a project that does not",
            root.display(),
            file.display()
        ))),
        _ => Ok(()),
    }
}

async fn sandbox(
    home: &Home,
    settings: &mut Settings,
    asker: &Asker,
) -> Result<Arc<dyn Sandbox>, Error> {
    let grants = settings.grants().hide(home.config()?);
    let mut sandbox = settings.sandbox_with(grants, asker.clone());
    if let Err(error @ jig_sandbox::Error::Unavailable { .. }) = &sandbox {
        let may_ask = settings.sandbox.kind == SandboxKind::Auto;
        if !may_ask || !asker.agrees(Question::Unconfined(error.to_string())).await {
            return Err(Error::Setup(format!(
                "{error}. To run them with all your rights, pass --sandbox none"
            )));
        }
        // A project's own checks were taken only because they would be confined.
        for line in &settings.checks.commands {
            if !asker.agrees(Question::Command(line.clone())).await {
                return Err(Error::Setup("a check was declined; name others with --check".into()));
            }
        }
        settings.sandbox.kind = SandboxKind::None;
        sandbox = settings.sandbox_with(settings.grants(), asker.clone());
    }
    if settings.sandbox.kind == SandboxKind::None {
        asker.warn(
            "commands run unconfined: they can reach the network and write anywhere that you can",
        );
    }
    Ok(sandbox?)
}
