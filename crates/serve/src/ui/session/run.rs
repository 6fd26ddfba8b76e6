//! Starting a run, and deciding on its patch.

use std::path::PathBuf;
use std::sync::Arc;

use jig_agent::Budget;
use jig_orchestrate::home::{Decision, Notice, Record, Setup, User};
use jig_orchestrate::settings::{self, Models, Settings};
use jig_orchestrate::{Recording, Strategy, checked_text, is_question, vague_goal};
use jig_sandbox::Patch;

use super::{Kind, Session, Stored};
use crate::ui::app::{App, Choices};
use crate::ui::lock;
use crate::ui::refusal::Refusal;

struct Plan {
    goal: String,
    settings: Settings,
    models: Models,
    strategy: Arc<dyn Strategy>,
}

/// Returns the run's id once its settings are known to be usable.
pub(in crate::ui) fn start(
    app: &Arc<App>,
    root: PathBuf,
    goal: &str,
    choices: &Choices,
) -> Result<String, Refusal> {
    app.sessions.check_room()?;
    let (goal, live) = (checked_text("goal", goal)?, app.sessions.new_live());
    let settings = app.settings(&root, None, choices, &live)?;
    let models = app.models(&settings, Arc::new(live.clone()))?;
    if !settings.uses_tools(&models) && is_question(&goal) {
        return Err(needs_tools("answering a question"));
    }
    let strategy = settings.strategy(&models).map_err(|error| match error {
        settings::Error::NeedsTools => needs_tools("this strategy"),
        other => other.into(),
    })?;
    live.watch(&models);
    vague_goal(&goal).inspect(|warning| live.notify(Notice::Warning(warning.to_string())));

    let record = app.home().runs()?.record(None)?;
    let folder = record.folder().cloned().ok_or_else(|| Refusal::bad("the run has no folder"))?;
    let (id, stop) = (folder.id().to_owned(), live.begin(None)?);
    let stored = Stored { kind: Kind::Run, folder };
    let session = Arc::new(Session {
        stored,
        root,
        title: goal.clone(),
        live,
        holds_trace: false.into(),
        desk: None,
    });
    let (shared, own) = (Arc::clone(app), Arc::clone(&session));
    app.sessions.spawn(&session, async move || {
        let plan = Plan { goal, settings, models, strategy };
        let error = perform(&shared, &own, plan, record, &stop).await.err();
        if error.is_some() && Recording::read(own.stored.folder.trace()).is_err() {
            // It never began, so there is nothing to keep.
            let _ = std::fs::remove_dir_all(own.stored.folder.path());
        }
        own.live.end(error.map(|refusal| refusal.message));
    })?;
    Ok(id)
}

async fn perform(
    app: &App,
    session: &Session,
    Plan { goal, settings, models, strategy }: Plan,
    record: Record,
    stop: &Budget,
) -> Result<(), Refusal> {
    let setup =
        Setup::new(app.home(), &session.root, settings, &models, Arc::new(session.live.clone()));
    let mut setup = app.sessions.unless_stopped(stop, setup).await?;
    let budget = setup.budget().clone();
    let work = async {
        setup.connect_from_env().await?;
        setup.propose_check().await;
        setup.perform(&goal, &*strategy, &record, session.live.clone()).await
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
    let root = record.own_root().ok_or_else(|| {
        Refusal::conflict(
            "the trace names another project than the run had; use `jig trace apply --root`",
        )
    })?;
    record.apply(&patch, root).map_err(Refusal::conflict)?;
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
    let record = app.home().runs()?.read(Some(stored.folder.id()), stored.folder.path());
    let record = record.map_err(Refusal::conflict)?;
    match record.patch().map_err(Refusal::conflict)? {
        patch if patch.is_empty() => Err(Refusal::conflict("that run changed nothing")),
        _ if stored.folder.decision() == Some(Decision::Applied) => {
            Err(Refusal::conflict("that patch has been applied already"))
        }
        patch => Ok((record, patch)),
    }
}

pub(super) fn needs_tools(what: &str) -> Refusal {
    Refusal::bad(format!(
        "{what} needs a model that can use tools. Enter a provider's key, or name a local model such as ollama/qwen3-coder"
    ))
}
