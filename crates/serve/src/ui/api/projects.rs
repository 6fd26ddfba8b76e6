//! Choosing a project, and what its settings come to.

use std::path::Path;
use std::sync::Arc;

use axum::extract::State;
use jig_orchestrate::internal::{HomeExt, ModelsExt, Nobody};
use jig_orchestrate::settings::{
    COUNCIL, EMBEDDED, Models, PROJECT_FILE, Settings, StrategyName, TrustRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, InProject, Shared, answer};
use crate::ui::app::App;
use crate::ui::refusal::{Body, Query, Refusal};
use crate::ui::session;

const MOST_FOLDERS: usize = 1_000;
const MOST_RECENT: usize = 8;
/// How many of the latest sessions are searched for recent projects.
const RECENT_SESSIONS: usize = 50;
const SIGNS_OF_A_PROJECT: [&str; 6] =
    [".git", PROJECT_FILE, "Cargo.toml", "go.mod", "package.json", "pyproject.toml"];

#[derive(Deserialize)]
pub(super) struct Browse {
    path: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Agreement {
    root: String,
    digest: String,
}

pub(super) async fn home(State(app): Shared) -> Answer {
    answer(move || {
        let mut recent = Vec::new();
        for row in session::list(&app, None, RECENT_SESSIONS)? {
            if !recent.contains(&row.root) && Path::new(&row.root).is_dir() {
                recent.push(row.root);
            }
        }
        recent.truncate(MOST_RECENT);
        let strategies = StrategyName::ALL.iter();
        let strategies = strategies.map(|it| json!({"name": it, "description": it.description()}));
        Ok(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "root": app.folder(None).ok().as_deref().map(Path::to_string_lossy),
            "home": app.home().user_folder().map(Path::to_string_lossy),
            "recent": recent,
            "strategies": Vec::from_iter(strategies),
        }))
    })
    .await
}

pub(super) async fn folders(State(app): Shared, Query(browse): Query<Browse>) -> Answer {
    answer(move || {
        let path = app.folder(browse.path.as_deref())?;
        let entries = std::fs::read_dir(&path)
            .map_err(|why| Refusal::bad(format!("cannot open `{}`: {why}", path.display())))?;
        let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<String> =
            names.filter(|name| !name.starts_with('.') && path.join(name).is_dir()).collect();
        names.sort_by_cached_key(|name| name.to_lowercase());
        let folders = names.iter().take(MOST_FOLDERS).map(|name| {
            let path = path.join(name);
            let is_project = SIGNS_OF_A_PROJECT.iter().any(|sign| path.join(sign).exists());
            json!({"name": name, "path": path.to_string_lossy(), "is_project": is_project})
        });
        Ok(json!({
            "path": path.to_string_lossy(),
            "parent": path.parent().map(Path::to_string_lossy),
            "folders": Vec::from_iter(folders),
            "truncated": names.len() > MOST_FOLDERS,
        }))
    })
    .await
}

pub(super) async fn project(State(app): Shared, Query(project): Query<InProject>) -> Answer {
    answer(move || describe(&app, &app.folder(project.root.as_deref())?)).await
}

pub(super) async fn trust(State(app): Shared, Body(agreement): Body<Agreement>) -> Answer {
    answer(move || {
        let root = app.folder(Some(&agreement.root))?;
        let request = TrustRequest::load(&root)?;
        if request.digest() != agreement.digest {
            let why = format!("{PROJECT_FILE} has changed since it was shown; read it again");
            return Err(Refusal::conflict(why));
        }
        app.home().trust()?.accept(&request)?;
        describe(&app, &root)
    })
    .await
}

fn describe(app: &App, root: &Path) -> Result<Value, Refusal> {
    let layers = app.layers(Some(root))?;
    let (settings, withheld) = (layers.settings()?, layers.withheld());
    let models = app.models(&settings, Arc::new(Nobody))?;
    let request = (!withheld.is_empty()).then(|| TrustRequest::load(root)).transpose()?;
    let trust = request
        .map(|it| json!({"withheld": withheld, "text": it.settings(), "digest": it.digest()}));
    Ok(json!({
        "root": root.to_string_lossy(),
        "name": root.file_name().unwrap_or(root.as_os_str()).to_string_lossy(),
        "model": models.main(),
        "models": suggestions(&settings, &models),
        "strategy": settings.run.strategy,
        "checks": settings.checks.commands,
        "council": settings.council.members,
        "limits": {"cost": settings.limits.cost, "steps": settings.limits.steps},
        "sandbox": settings.sandbox.kind,
        "trust": trust,
    }))
}

/// The models that the settings name, and the default one of each provider that has a key.
fn suggestions(settings: &Settings, models: &Models) -> Vec<String> {
    let members = &settings.council.members;
    let named = settings.model.name.iter().chain(&settings.model.fallbacks).chain(members).cloned();
    let usable = settings.providers().into_iter().filter(|it| !models.keys(it, false).is_empty());
    let usual = usable.filter_map(|it| Some(format!("{}/{}", it.name(), it.default_model()?)));
    let others = (!members.is_empty()).then_some(COUNCIL).into_iter().chain([EMBEDDED]);
    let mut all = Vec::new();
    for name in named.chain(usual).chain(others.map(String::from)) {
        if !all.contains(&name) {
            all.push(name);
        }
    }
    all
}
