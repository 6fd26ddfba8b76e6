//! Starting a run or going on with one, and deciding on its patch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jig_agent::Budget;
use jig_orchestrate::internal::{
    Decision, Folder, HomeExt, Notice, Record, Setup, User, checked_text, project_root, vague_goal,
};
use jig_orchestrate::settings::{Models, Settings};
use jig_orchestrate::{Recording, Strategy, is_question};
use jig_sandbox::Patch;

use super::live::Live;
use super::{Kind, Session, Stored};
use crate::ui::app::{App, Choices};
use crate::ui::lock;
use crate::ui::refusal::Refusal;

struct Plan {
    root: PathBuf,
    goal: String,
    live: Live,
    settings: Settings,
    models: Models,
    strategy: Arc<dyn Strategy>,
}

impl Plan {
    /// Fails unless the settings, with those `recorded` of an earlier run, can be used.
    fn new(
        app: &App,
        root: PathBuf,
        goal: String,
        recorded: Option<&str>,
        choices: &Choices,
    ) -> Result<Self, Refusal> {
        app.sessions.check_room()?;
        let live = app.sessions.new_live();
        let settings = app.settings(&root, recorded, choices, &live)?;
        let models = app.models(&settings, Arc::new(live.clone()))?;
        if !settings.uses_tools(&models) && is_question(&goal) {
            return Err(needs_tools("answering a question"));
        }
        let strategy = settings.strategy(&models).map_err(|error| match error {
            jig_orchestrate::Error::NeedsTools => needs_tools("this strategy"),
            other => other.into(),
        })?;
        live.watch(&models);
        Ok(Self { root, goal, live, settings, models, strategy })
    }
}

/// Returns the run's id once its settings are known to be usable.
pub(in crate::ui) fn start(
    app: &Arc<App>,
    root: PathBuf,
    goal: &str,
    choices: &Choices,
) -> Result<String, Refusal> {
    let plan = Plan::new(app, root, checked_text("goal", goal)?, None, choices)?;
    vague_goal(&plan.goal).inspect(|it| plan.live.notify(Notice::Warning(it.to_string())));
    launch(app, plan, app.home().runs()?.record(None)?)
}

/// Resumes a run, or with `feedback` starts a new one from its patch. Returns the id to watch.
pub(in crate::ui) fn go_on(
    app: &Arc<App>,
    stored: &Stored,
    feedback: Option<&str>,
    choices: &Choices,
) -> Result<String, Refusal> {
    let _writing = lock(&app.writing);
    let record = read(app, stored)?;
    check_open(app, stored)?;
    let root = project_root(own_root(&record)?)?;
    let earlier = record.earlier().ok_or_else(|| Refusal::conflict("that run has not begun"))?;
    let recorded = earlier.settings()["toml"].as_str();
    let plan = Plan::new(app, root, earlier.goal().to_owned(), recorded, choices)?;
    let runs = app.home().runs()?;
    let record = match feedback {
        Some(feedback) => record.follow_up(feedback, &runs, None)?,
        None => runs.resume(Some(stored.folder.id()), &plan.root).map_err(Refusal::conflict)?,
    };
    launch(app, plan, record)
}

fn launch(app: &Arc<App>, plan: Plan, record: Record) -> Result<String, Refusal> {
    let folder = record.folder().cloned().ok_or_else(|| Refusal::bad("the run has no folder"))?;
    let (id, stop) = (folder.id().to_owned(), plan.live.begin(None)?);
    let has_begun = |folder: &Folder| Recording::load(folder.trace()).is_ok();
    let is_new = !has_begun(&folder);
    let session = Arc::new(Session {
        stored: Stored { kind: Kind::Run, folder: folder.clone() },
        root: plan.root.clone(),
        title: plan.goal.clone(),
        live: plan.live.clone(),
        holds_trace: false.into(),
        desk: None,
    });
    let (shared, live) = (Arc::clone(app), plan.live.clone());
    app.sessions.spawn(&session, async move || {
        let error = perform(&shared, plan, record, &stop).await.err();
        if error.is_some() && is_new && !has_begun(&folder) {
            let _ = std::fs::remove_dir_all(folder.path());
        }
        live.end(error.map(|refusal| refusal.message));
    })?;
    Ok(id)
}

async fn perform(app: &App, plan: Plan, record: Record, stop: &Budget) -> Result<(), Refusal> {
    let Plan { root, goal, live, settings, models, strategy } = plan;
    let setup = Setup::new(app.home(), &root, settings, &models, Arc::new(live.clone()));
    let mut setup = app.sessions.unless_stopped(stop, setup).await?;
    let budget = setup.budget().clone();
    let work = async {
        setup.connect_from_env().await?;
        if record.earlier().is_none() {
            setup.propose_check().await;
        }
        setup.perform(&goal, &*strategy, &record, live).await
    };
    Ok(app.sessions.interrupting(stop, || budget.interrupt(), work).await.map(drop)?)
}

pub(in crate::ui) fn apply(app: &App, stored: &Stored, force: bool) -> Result<Patch, Refusal> {
    let _writing = lock(&app.writing);
    let (record, patch) = undecided(app, stored)?;
    let status = record.earlier().and_then(Recording::status);
    if let Some(status) = status.filter(|status| !force && !status.is_success()) {
        let why = format!("the run's status is `{status}`, so its patch is applied only by force");
        return Err(Refusal::conflict(why));
    }
    record.apply(&patch, own_root(&record)?).map_err(Refusal::conflict)?;
    app.sessions.changed.send_replace(());
    Ok(patch)
}

pub(in crate::ui) fn discard(app: &App, stored: &Stored) -> Result<Patch, Refusal> {
    let _writing = lock(&app.writing);
    let (_, patch) = undecided(app, stored)?;
    stored.folder.decide(Decision::Discarded)?;
    app.sessions.changed.send_replace(());
    Ok(patch)
}

/// A finished run whose patch has not been applied.
fn undecided(app: &App, stored: &Stored) -> Result<(Record, Patch), Refusal> {
    let record = read(app, stored)?;
    let patch = record.patch().map_err(Refusal::conflict)?;
    check_open(app, stored)?;
    match patch.is_empty() {
        true => Err(Refusal::conflict("that run changed nothing")),
        false => Ok((record, patch)),
    }
}

fn read(app: &App, stored: &Stored) -> Result<Record, Refusal> {
    if stored.kind != Kind::Run {
        return Err(Refusal::bad("that is a chat, not a run"));
    }
    let record = app.home().runs()?.read(Some(stored.folder.id()), stored.folder.path());
    record.map_err(Refusal::conflict)
}

/// Refuses a run that is not the user's to decide on: it has been applied, or is at work.
fn check_open(app: &App, stored: &Stored) -> Result<(), Refusal> {
    if app.sessions.working_on(stored.folder.id()).is_ok() || stored.is_foreign(&app.sessions) {
        return Err(Refusal::conflict("it is still working: wait, or stop it"));
    }
    match stored.folder.decision()? {
        Some(Decision::Applied) => Err(Refusal::conflict("that patch has been applied already")),
        _ => Ok(()),
    }
}

fn own_root(record: &Record) -> Result<&Path, Refusal> {
    let why = "the trace names another project than the run had; use `jig trace apply --root`";
    record.own_root().ok_or_else(|| Refusal::conflict(why))
}

pub(super) fn needs_tools(what: &str) -> Refusal {
    Refusal::bad(format!(
        "{what} needs a model that can use tools. Enter a provider's key, or name a local model such as ollama/qwen3-coder"
    ))
}
