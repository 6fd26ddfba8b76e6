//! Starting runs and chats, watching them, and acting on them.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use jig_orchestrate::Mode;
use jig_sandbox::Patch;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Shared, answer};
use crate::ui::app::{App, Choices};
use crate::ui::refusal::{Body, Query, Refusal, blocking};
use crate::ui::session::chat::{self, Action};
use crate::ui::session::{self, Kind, Stored, run};

const USUALLY_LISTED: usize = 100;

#[derive(Deserialize)]
pub(super) struct Listing {
    root: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Start {
    kind: Kind,
    root: Option<String>,
    #[serde(default)]
    goal: String,
    #[serde(flatten)]
    choices: Choices,
}

#[derive(Deserialize)]
pub(super) struct Cursor {
    #[serde(default)]
    after: usize,
}

#[derive(Deserialize)]
pub(super) struct Reply {
    question: u64,
    yes: bool,
}

#[derive(Deserialize)]
pub(super) struct Apply {
    #[serde(default)]
    force: bool,
}

#[derive(Deserialize)]
pub(super) struct Resume {
    feedback: Option<String>,
    #[serde(flatten)]
    choices: Choices,
}

#[derive(Deserialize)]
pub(super) struct Message {
    text: String,
    mode: Mode,
    #[serde(flatten)]
    choices: Choices,
}

pub(super) async fn list(State(app): Shared, Query(listing): Query<Listing>) -> Answer {
    answer(move || {
        let root = listing.root.map(|root| app.folder(Some(&root))).transpose()?;
        let limit = listing.limit.unwrap_or(USUALLY_LISTED);
        Ok(json!({"sessions": session::list(&app, root.as_deref(), limit)?}))
    })
    .await
}

pub(super) async fn start(State(app): Shared, Body(start): Body<Start>) -> Answer {
    answer(move || {
        let root = app.folder(start.root.as_deref())?;
        let id = match start.kind {
            Kind::Run => run::start(&app, root, &start.goal, &start.choices)?,
            Kind::Chat => chat::start(&app, root, start.choices)?,
        };
        Ok(json!({"id": id}))
    })
    .await
}

pub(super) async fn events(
    State(app): Shared,
    Path(id): Path<String>,
    Query(cursor): Query<Cursor>,
) -> Result<Response, Refusal> {
    let stored = find(&app, id).await?;
    let lines = blocking(move || session::stream(app, stored, cursor.after)).await?;
    let body = axum::body::Body::from_stream(lines);
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}

pub(super) async fn answer_question(
    State(app): Shared,
    Path(id): Path<String>,
    Body(reply): Body<Reply>,
) -> Answer {
    app.sessions.answer(&id, reply.question, reply.yes).map(|()| Json(json!({})))
}

pub(super) async fn cancel(State(app): Shared, Path(id): Path<String>) -> Answer {
    app.sessions.cancel(&id).map(|()| Json(json!({})))
}

pub(super) async fn apply(
    State(app): Shared,
    Path(id): Path<String>,
    Body(Apply { force }): Body<Apply>,
) -> Answer {
    let stored = find(&app, id).await?;
    match stored.kind {
        Kind::Run => answer(move || run::apply(&app, &stored, force).map(|it| files(&it))).await,
        Kind::Chat => in_chat(app, stored, Action::Apply { force }).await,
    }
}

pub(super) async fn discard(State(app): Shared, Path(id): Path<String>) -> Answer {
    let stored = find(&app, id).await?;
    match stored.kind {
        Kind::Run => answer(move || run::discard(&app, &stored).map(|it| files(&it))).await,
        Kind::Chat => in_chat(app, stored, Action::Discard).await,
    }
}

pub(super) async fn resume(
    State(app): Shared,
    Path(id): Path<String>,
    Body(Resume { feedback, choices }): Body<Resume>,
) -> Answer {
    let stored = find(&app, id).await?;
    answer(move || Ok(json!({"id": run::go_on(&app, &stored, feedback.as_deref(), &choices)?})))
        .await
}

pub(super) async fn undo(State(app): Shared, Path(id): Path<String>) -> Answer {
    let stored = find(&app, id).await?;
    in_chat(app, stored, Action::Undo).await
}

pub(super) async fn message(
    State(app): Shared,
    Path(id): Path<String>,
    Body(Message { text, mode, choices }): Body<Message>,
) -> Answer {
    let stored = find(&app, id).await?;
    answer(move || chat::say(&app, &stored, &text, mode, choices).map(|()| json!({}))).await
}

async fn find(app: &Arc<App>, id: String) -> Result<Stored, Refusal> {
    let app = Arc::clone(app);
    blocking(move || Stored::find(&app, &id)).await
}

async fn in_chat(app: Arc<App>, stored: Stored, action: Action) -> Answer {
    let acted = blocking(move || chat::act(&app, &stored, action)).await?;
    let patch = acted.await.map_err(|_| Refusal::conflict("Jig is stopping"))??;
    Ok(Json(files(&patch)))
}

fn files(patch: &Patch) -> Value {
    json!({"files": Vec::from_iter(patch.files().iter().map(|it| it.path().to_string_lossy()))})
}
