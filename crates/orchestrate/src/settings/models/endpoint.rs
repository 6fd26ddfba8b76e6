//! One model over HTTP, under each of its keys.

use std::time::Duration;

use jig_llm::{HttpModel, HttpModelBuilder, Provider, Request, Routing};

use super::defaults::WithDefaults;
use super::{Key, Models, ModelsExt};
use crate::Error;

/// With no cap, a small model can ramble until its context is full, which takes many minutes.
const LOCAL_OUTPUT_CAP: u32 = 4096;

pub(super) struct Endpoint {
    /// Under the first key, if there is one.
    pub(super) model: HttpModel,
    keys: Vec<Key>,
    is_local: bool,
}

impl Endpoint {
    pub(super) fn new(name: &str, models: &Models) -> Result<Self, Error> {
        let (provider, settings) = (models.provider(name)?, &models.settings.model);
        let is_main = provider.name() == models.overridden_provider();
        if provider.base_url().is_none() && !(is_main && settings.base_url.is_some()) {
            let (flag, name) = (if is_main { "--base-url, or " } else { "" }, provider.name());
            return Err(Error::setup(format!(
                "the {name} provider needs {flag}a base_url in config.toml"
            )));
        }

        let mut builder = HttpModel::builder(name).provider(provider.clone());
        if let Some(seconds) = settings.idle_timeout {
            builder = builder.idle_timeout(Duration::from_secs(seconds.get().into()));
        }
        if is_main {
            builder = with_overrides(builder, &provider, models)?;
        }
        let keys = models.keys(&provider, is_main && settings.name.is_some());
        if let Some(key) = keys.first() {
            builder = builder.api_key(key.expose());
        }
        let model = builder.build()?;
        // A hosted provider's name on a local address is a gateway, and Ollama is Ollama anywhere.
        let built_in = Provider::named(provider.name()).filter(|it| it.base_url().is_some());
        let is_local = built_in.map_or(model.is_local(), Provider::is_local);
        Ok(Self { model, keys, is_local })
    }

    pub(super) fn pool(&self) -> impl Iterator<Item = WithDefaults<HttpModel>> {
        let mut template = Request::default();
        template.max_output_tokens = self.is_local.then_some(LOCAL_OUTPUT_CAP);
        let others = self.keys.iter().skip(1).map(|key| self.model.for_api_key(key.expose()));
        let models = [self.model.clone()].into_iter().chain(others);
        models.map(move |model| WithDefaults { model, template: template.clone() })
    }
}

/// Applies what `[model]` says of the main model's provider.
fn with_overrides(
    mut builder: HttpModelBuilder,
    provider: &Provider,
    models: &Models,
) -> Result<HttpModelBuilder, Error> {
    let settings = &models.settings.model;
    super::refuse_hidden("model", &toml::Table::try_from(settings).map_err(Error::setup)?)?;
    // Otherwise the key of whichever provider happens to have one would go there.
    if settings.name.is_none() && (settings.base_url.is_some() || !settings.headers.is_empty()) {
        return Err(Error::setup("--base-url and --header need --model, to say whose they are"));
    }
    if let Some(url) = &settings.base_url {
        builder = builder.base_url(url);
    }
    if let Some(api) = settings.api {
        builder = builder.api(api);
    }
    for (name, value) in &settings.headers {
        builder = builder.header(name, models.expand(value)?);
    }
    if !settings.pin.is_empty() {
        if provider.name() != "openrouter" {
            return Err(Error::setup(
                "--pin chooses among OpenRouter's hosts, so it needs --model openrouter/MODEL",
            ));
        }
        builder = builder.routing(Routing::pinned(&settings.pin));
    }
    for field in &settings.body {
        let (name, value) = body_field(field).map_err(|why| Error::at("--body", why))?;
        builder = builder.body_field(name, value);
    }
    Ok(builder)
}

fn body_field(text: &str) -> Result<(&str, serde_json::Value), String> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    match serde_json::from_str(value) {
        Ok(value) => Ok((name, value)),
        Err(error) if value.trim_start().starts_with(['{', '[', '"']) => {
            Err(format!("not JSON: {error}"))
        }
        Err(_) => Ok((name, value.into())),
    }
}
