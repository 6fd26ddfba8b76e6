//! What the `jig` command alone asks of [`Models`].

use std::path::PathBuf;
use std::sync::Arc;

use jig_llm::Provider;
use jig_llm::layers::{Metered, Replay};
use toml::Value;

use super::{EMBEDDED, Key, Models, Tape, provider_of};
use crate::Error;
use crate::settings::Settings;

/// The rest of [`Models`].
#[doc(hidden)]
pub trait ModelsExt: Sized {
    /// Models that need no key and answer nothing, for [`Run::replay`](crate::Run::replay). `main` is
    /// what [`Models::main`] was in that run.
    fn absent(settings: &Settings, main: &str) -> Self;

    /// Suits single calls for which somebody is waiting: it gives up sooner, asks for no prompt
    /// cache, and returns an empty reply instead of asking again.
    fn awaited(self) -> Self;

    /// Saves the main model's calls in `file`. No other model can then be used.
    fn record(self, file: impl Into<PathBuf>) -> Self;

    /// Answers every call from a recording.
    fn replay(self, replay: Replay) -> Self;

    /// The variable whose key chose the main model, if the settings name none.
    fn picked_by(&self) -> Option<&str>;

    /// Whether `name` runs in this process, and so is too small for tools.
    fn is_embedded(&self, name: &str) -> bool;

    /// All of `provider`'s keys. `JIG_API_KEY` replaces them if the user named that provider, and
    /// never goes to any other.
    fn keys(&self, provider: &Provider, is_named: bool) -> Vec<Key>;

    /// The provider of `model`, with the variables in its headers filled in.
    fn provider(&self, model: &str) -> Result<Provider, Error>;
}

impl ModelsExt for Models {
    fn absent(settings: &Settings, main: &str) -> Self {
        Self { main: main.into(), tape: Some(Tape::Absent), ..Self::new(settings, |_| None) }
    }

    fn awaited(self) -> Self {
        Self { is_awaited: true, ..self }
    }

    fn record(self, file: impl Into<PathBuf>) -> Self {
        Self { tape: Some(Tape::Record(file.into())), ..self }
    }

    fn replay(self, replay: Replay) -> Self {
        let tape = Tape::Replay(Arc::new(Metered::new(replay, self.ledger.clone())));
        Self { tape: Some(tape), picked_by: None, ..self }
    }

    fn picked_by(&self) -> Option<&str> {
        self.picked_by.as_deref()
    }

    fn is_embedded(&self, name: &str) -> bool {
        provider_of(name) == EMBEDDED && !matches!(self.tape, Some(Tape::Replay(_)))
    }

    fn keys(&self, provider: &Provider, is_named: bool) -> Vec<Key> {
        let variables = is_named.then_some("JIG_API_KEY").into_iter();
        let mut keys = variables.chain(provider.key_variables()).map(|it| self.in_variable(it));
        keys.find(|keys| !keys.is_empty()).unwrap_or_else(|| {
            let stored = self.stored.get(provider.name());
            Vec::from_iter(stored.map(Key::stored))
        })
    }

    fn provider(&self, model: &str) -> Result<Provider, Error> {
        let provider = self.settings.provider(model)?;
        let Some(written) = self.settings.providers.get(provider.name()) else {
            return Ok(provider);
        };
        super::refuse_hidden(&format!("providers.{}", provider.name()), &written.0)?;
        let mut written = written.clone();
        let headers = written.0.get_mut("headers").and_then(Value::as_table_mut);
        for (_, value) in headers.into_iter().flatten() {
            if let Value::String(text) = value {
                *text = self.expand(text)?;
            }
        }
        written.provider(provider.name()).map_err(Error::setup)
    }
}
