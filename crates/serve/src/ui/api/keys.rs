//! Keys go in, and only whether there is one comes out.

use std::sync::Arc;

use axum::extract::{Path, State};
use jig_llm::Provider;
use jig_orchestrate::internal::{ModelsExt, Nobody};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Shared, answer};
use crate::ui::app::App;
use crate::ui::lock;
use crate::ui::refusal::{Body, Refusal};

#[derive(Deserialize)]
pub(super) struct NewKey {
    key: String,
}

pub(super) async fn list(State(app): Shared) -> Answer {
    answer(move || providers(&app)).await
}

pub(super) async fn store(
    State(app): Shared,
    Path(provider): Path<String>,
    Body(NewKey { key }): Body<NewKey>,
) -> Answer {
    answer(move || {
        let _writing = lock(&app.writing);
        if app.layers(None)?.settings()?.providers().iter().all(|it| it.name() != provider) {
            return Err(Refusal::missing("there is no such provider"));
        }
        app.home().keys()?.set(&provider, &key)?;
        app.sessions.hide(key.trim());
        providers(&app)
    })
    .await
}

pub(super) async fn forget(State(app): Shared, Path(provider): Path<String>) -> Answer {
    answer(move || {
        let _writing = lock(&app.writing);
        app.home().keys()?.remove(&provider)?;
        providers(&app)
    })
    .await
}

fn providers(app: &App) -> Result<Value, Refusal> {
    let settings = app.layers(None)?.settings()?;
    let (models, stored) = (app.models(&settings, Arc::new(Nobody))?, app.home().keys()?);
    let named = settings.model.name.as_deref().map(jig_orchestrate::internal::provider_of);
    let describe = |provider: &Provider| {
        let keys = models.keys(provider, named == Some(provider.name()));
        json!({
            "name": provider.name(),
            "variable": provider.key_variables().next(),
            "default_model": provider.default_model(),
            "source": keys.first().map(|key| if key.is_stored() { "stored" } else { "environment" }),
            "stored": stored.has(provider.name()),
        })
    };
    Ok(json!({"providers": Vec::from_iter(settings.providers().iter().map(describe))}))
}
