//! Skills, and the proposals that wait for the user.

use axum::extract::{Path, State};
use jig_orchestrate::internal::HomeExt;
use jig_tools::skills::{Error, Proposal, Skill, Skills};
use serde_json::{Value, json};

use super::{Answer, InProject, Shared, answer};
use crate::ui::app::App;
use crate::ui::lock;
use crate::ui::refusal::{Body, Query, Refusal};

pub(super) async fn list(State(app): Shared, Query(project): Query<InProject>) -> Answer {
    answer(move || Ok(describe(&open(&app, &project)?))).await
}

pub(super) async fn approve(
    State(app): Shared,
    Path(id): Path<String>,
    Body(project): Body<InProject>,
) -> Answer {
    answer(move || settle(&app, &project, |skills| skills.approve(&id))).await
}

pub(super) async fn reject(
    State(app): Shared,
    Path(id): Path<String>,
    Body(project): Body<InProject>,
) -> Answer {
    answer(move || settle(&app, &project, |skills| skills.reject(&id))).await
}

fn open(app: &App, project: &InProject) -> Result<Skills, Refusal> {
    let root = app.folder(project.root.as_deref())?;
    Ok(app.home().skills(&root, &app.layers(Some(&root))?.settings()?)?)
}

fn settle(
    app: &App,
    project: &InProject,
    decide: impl FnOnce(&Skills) -> Result<Proposal, Error>,
) -> Result<Value, Refusal> {
    let (skills, _writing) = (open(app, project)?, lock(&app.writing));
    match decide(&skills) {
        Ok(_) => Ok(describe(&skills)),
        Err(error @ Error::NoProposal { .. }) => Err(Refusal::missing(error)),
        Err(error) => Err(Refusal::conflict(error)),
    }
}

fn describe(skills: &Skills) -> Value {
    let (catalog, proposals) = (skills.catalog(), skills.proposals());
    let skill =
        |it: &Skill| json!({"name": it.name, "description": it.description, "origin": it.origin});
    let proposal = |it: &Proposal| {
        let files = Vec::from_iter(it.files());
        json!({"id": it.id(), "skill": it.skill(), "action": it.action(), "files": files, "diff": it.diff()})
    };
    let problems = catalog.problems.iter().chain(&proposals.problems).map(ToString::to_string);
    json!({
        "skills": Vec::from_iter(catalog.skills.iter().map(skill)),
        "proposals": Vec::from_iter(proposals.pending.iter().map(proposal)),
        "problems": Vec::from_iter(problems),
    })
}
