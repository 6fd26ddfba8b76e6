//! Keys, and other secrets that settings name by their variables.

use super::{Models, ModelsExt};
use crate::Error;
use crate::settings::{Keys, secrets};

/// Stands where the name of a variable would.
const STORED: &str = "a stored key";

/// A provider's key.
#[derive(Clone)]
pub struct Key {
    variable: String,
    secret: String,
}

impl Key {
    pub(super) fn stored(secret: &str) -> Self {
        Self { variable: STORED.into(), secret: secret.into() }
    }

    /// Whether it came from the [stored keys](Keys).
    pub fn is_stored(&self) -> bool {
        self.variable == STORED
    }

    /// The variable that it came from, or the words `a stored key`.
    pub fn variable(&self) -> &str {
        &self.variable
    }

    /// The key itself.
    pub fn expose(&self) -> &str {
        &self.secret
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Key").field("variable", &self.variable).finish_non_exhaustive()
    }
}

impl Models {
    /// Uses `keys` for the providers that have none in a variable.
    pub fn stored(mut self, keys: Keys) -> Self {
        self.stored = keys;
        if self.picked_by.is_none() && self.tape.is_none() && self.made().chat.is_empty() {
            self.pick_main();
        }
        self
    }

    /// Unless the settings name a model, takes the first provider with a key.
    pub(super) fn pick_main(&mut self) {
        let mut usable =
            self.settings.providers().into_iter().filter(|it| it.default_model().is_some());
        if self.settings.model.name.is_none()
            && let Some((provider, key)) =
                usable.find_map(|it| self.keys(&it, false).into_iter().next().map(|key| (it, key)))
        {
            (self.main, self.picked_by) = (provider.name().into(), Some(key.variable));
        }
    }

    /// Every key and token that the settings hold or point to, to be kept out of a trace.
    pub fn secrets(&self) -> Vec<String> {
        let providers = self.settings.providers();
        let keys = providers.iter().flat_map(|it| [self.keys(it, true), self.keys(it, false)]);
        let table = self.settings.to_table();
        let named = secrets::variables(&table).into_iter().filter_map(|name| {
            (self.variables)(&name).filter(|value| !secrets::is_place(&name, value))
        });
        keys.flatten()
            .map(|key| key.secret)
            .chain(self.stored.secrets())
            .chain(named)
            .chain(secrets::in_headers(&table))
            .collect()
    }

    /// The key in `name`, and those separated by commas in its plural, each once.
    pub(super) fn in_variable(&self, name: &str) -> Vec<Key> {
        let plural = format!("{name}S");
        let [one, many] = [name, &plural].map(|it| (self.variables)(it).unwrap_or_default());
        let others = many.split(',').map(|it| (plural.as_str(), it));
        let all = [(name, one.as_str())].into_iter().chain(others);
        let mut keys: Vec<Key> = Vec::new();
        for (variable, secret) in all.map(|(variable, secret)| (variable, secret.trim())) {
            if !secret.is_empty() && keys.iter().all(|key| key.secret != secret) {
                keys.push(Key { variable: variable.into(), secret: secret.into() });
            }
        }
        keys
    }

    /// `text` with each `${NAME}` replaced by that variable's value.
    pub(super) fn expand(&self, text: &str) -> Result<String, Error> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${")
            && let Some((name, after)) = after.split_once('}')
        {
            let value = (self.variables)(name)
                .ok_or_else(|| Error::setup(format!("a header needs {name}, which is not set")))?;
            expanded.extend([before, &value]);
            rest = after;
        }
        Ok(expanded + rest)
    }
}
