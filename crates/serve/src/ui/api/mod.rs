//! The routes under `/api`. Each takes and gives JSON.

mod keys;
mod projects;
mod sessions;
mod skills;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::Value;

use super::app::App;
use super::refusal::{MOST_BODY_BYTES, Refusal, blocking};

type Shared = State<Arc<App>>;
type Answer = Result<Json<Value>, Refusal>;

#[derive(Deserialize)]
struct InProject {
    root: Option<String>,
}

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/home", get(projects::home))
        .route("/folders", get(projects::folders))
        .route("/project", get(projects::project))
        .route("/project/trust", post(projects::trust))
        .route("/keys", get(keys::list))
        .route("/keys/{provider}", put(keys::store).delete(keys::forget))
        .route("/skills", get(skills::list))
        .route("/skills/{id}/approve", post(skills::approve))
        .route("/skills/{id}/reject", post(skills::reject))
        .route("/sessions", get(sessions::list).post(sessions::start))
        .route("/sessions/{id}/events", get(sessions::events))
        .route("/sessions/{id}/answer", post(sessions::answer_question))
        .route("/sessions/{id}/cancel", post(sessions::cancel))
        .route("/sessions/{id}/apply", post(sessions::apply))
        .route("/sessions/{id}/discard", post(sessions::discard))
        .route("/sessions/{id}/resume", post(sessions::resume))
        .route("/sessions/{id}/messages", post(sessions::message))
        .route("/sessions/{id}/undo", post(sessions::undo))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
}

async fn answer(work: impl FnOnce() -> Result<Value, Refusal> + Send + 'static) -> Answer {
    blocking(work).await.map(Json)
}
