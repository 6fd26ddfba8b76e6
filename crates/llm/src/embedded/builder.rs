use std::path::PathBuf;
use std::sync::Arc;

use super::source::Source;
use super::{Embedded, cannot};
use crate::Error;

/// How far an [`Embedded`] model is from being ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loading {
    /// The weights are about to be downloaded.
    #[non_exhaustive]
    WillDownload {
        /// Their size.
        bytes: u64,
    },
    /// Bytes of the download so far.
    #[non_exhaustive]
    Downloading {
        /// Received.
        done: u64,
        /// In all.
        total: u64,
    },
    /// Weights quantised so far. This happens once for each model.
    #[non_exhaustive]
    Quantising {
        /// Finished.
        done: u64,
        /// In all.
        total: u64,
    },
    /// The quantised weights are being read into memory.
    Reading,
}

/// Options for an [`Embedded`] model.
#[derive(Clone)]
#[must_use]
pub struct EmbeddedBuilder {
    pub(super) model: String,
    pub(super) cache: PathBuf,
    pub(super) hub_url: String,
    pub(super) hub_token: Option<String>,
    pub(super) hub_cache: Option<PathBuf>,
    pub(super) on_loading: Arc<dyn Fn(Loading) + Send + Sync>,
}

impl EmbeddedBuilder {
    pub(super) fn new(model: String, cache: PathBuf) -> Self {
        let hub_url = "https://huggingface.co".to_owned();
        Self {
            model,
            cache,
            hub_url,
            hub_token: None,
            hub_cache: None,
            on_loading: Arc::new(|_| {}),
        }
    }

    /// Downloads from a mirror of the Hugging Face hub.
    pub fn hub_url(mut self, url: impl Into<String>) -> Self {
        self.hub_url = url.into();
        self
    }

    /// Sets the token that the hub wants for a gated or private model.
    pub fn hub_token(mut self, token: impl Into<String>) -> Self {
        self.hub_token = Some(token.into());
        self
    }

    /// Follows the hub's usual variables: `HF_ENDPOINT`, `HF_TOKEN`, and `HF_HUB_CACHE` or
    /// `HF_HOME`. A model that is in that cache already is not downloaded again.
    pub fn hub_from_env(mut self) -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value: &String| !value.is_empty());
        let path = |name| variable(name).map(PathBuf::from);
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or(caches.map(|caches| caches.join("huggingface")));
        self.hub_cache = path("HF_HUB_CACHE").or(home.map(|home| home.join("hub")));
        self.hub_url = variable("HF_ENDPOINT").unwrap_or(self.hub_url);
        self.hub_token = variable("HF_TOKEN").or(self.hub_token);
        self
    }

    /// Reports the progress of downloading, quantising and reading the weights.
    pub fn on_loading(mut self, report: impl Fn(Loading) + Send + Sync + 'static) -> Self {
        self.on_loading = Arc::new(report);
        self
    }

    /// Checks the model's name. Nothing is downloaded or read until the model is first used.
    pub fn build(self) -> Result<Embedded, Error> {
        let source = Source::named(&self.model).ok_or_else(|| {
            cannot(
                format_args!("use the model `{}`", self.model),
                "it is neither a folder nor a hub id like OWNER/NAME",
            )
        })?;
        Ok(Embedded::new(source, self))
    }
}

impl std::fmt::Debug for EmbeddedBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EmbeddedBuilder")
            .field("model", &self.model)
            .field("cache", &self.cache)
            .finish_non_exhaustive()
    }
}
