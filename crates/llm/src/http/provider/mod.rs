//! Providers as data.

pub(super) mod quirks;
mod rule;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use self::quirks::{Overlay, Quirks};
use self::rule::Rule;
use super::address;
use super::secret::Secret;
use crate::{Api, Error, ErrorKind};

/// A test checks that it parses.
static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("table.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
struct Table {
    families: Vec<Rule>,
    providers: Vec<Provider>,
}

/// Where a service listens, what it speaks, and how it departs from that protocol.
///
/// [Parse](Self::parse) one from TOML, or deserialise it from any format and
/// [name](Self::with_name) it, and hand it to
/// [`HttpModelBuilder::provider`](crate::HttpModelBuilder::provider):
///
/// ```
/// use jig_llm::{HttpModel, Model, Provider};
///
/// let provider = Provider::parse("acme", r#"
///     base_url = "https://models.example/v1"
///     default_model = "coder"
///     context_tokens = 65536
///     quirks = { cap_field = "max_completion_tokens" }
/// "#)?;
/// let model = HttpModel::builder("acme").provider(provider).build()?;
/// assert_eq!(model.name(), "acme/coder");
/// assert_eq!(model.capabilities().context_tokens, Some(65536));
/// # Ok::<(), jig_llm::Error>(())
/// ```
#[derive(Clone, PartialEq, Deserialize)]
#[serde(from = "Written")]
pub struct Provider {
    name: String,
    api: Option<Api>,
    base_url: Option<String>,
    base_urls: BTreeMap<Api, String>,
    key_variables: Option<Vec<String>>,
    default_model: Option<String>,
    pub(super) headers: BTreeMap<String, Secret>,
    pub(super) body: Map<String, Value>,
    /// Later ones win. What was written for the whole provider is a rule for every model.
    rules: Vec<Rule>,
}

/// The format that users write.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    name: String,
    api: Option<Api>,
    base_url: Option<String>,
    base_urls: BTreeMap<Api, String>,
    key_variables: Option<Vec<String>>,
    default_model: Option<String>,
    context_tokens: Option<u32>,
    headers: BTreeMap<String, Secret>,
    body: Map<String, Value>,
    quirks: Overlay,
    models: Vec<Rule>,
}

impl From<Written> for Provider {
    fn from(written: Written) -> Self {
        let Written { name, api, base_url, base_urls, key_variables, default_model, .. } = written;
        let Written { context_tokens, headers, body, quirks, models, .. } = written;
        let all = Rule { matches: vec!["*".into()], api, context_tokens, quirks };
        let rules = [all].into_iter().chain(models).collect();
        Self { name, api, base_url, base_urls, key_variables, default_model, headers, body, rules }
    }
}

/// What a provider's rules come to for one model.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    pub(super) api: Api,
    pub(super) context_tokens: Option<u32>,
    pub(super) quirks: Quirks,
}

impl Provider {
    /// The built-in providers, hosted ones first. `custom` stands for any other endpoint.
    pub fn all() -> &'static [Self] {
        &TABLE.providers
    }

    /// The built-in provider called `name`, such as `openrouter`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|provider| provider.name == name)
    }

    /// Reads the provider [called](Self::with_name) `name` from TOML.
    pub fn parse(name: impl Into<String>, toml: &str) -> Result<Self, Error> {
        let name = name.into();
        match toml::from_str::<Self>(toml) {
            Ok(provider) => Ok(provider.with_name(name)),
            Err(error) => {
                // The parser's own report quotes whole lines, which can hold credentials.
                let before = toml.bytes().take(error.span().map_or(0, |span| span.start));
                let line = before.filter(|&byte| byte == b'\n').count() + 1;
                let message = format!("the provider `{name}`, line {line}: {}", error.message());
                Err(Error::new(ErrorKind::Config, message))
            }
        }
    }

    /// Names it. Under a built-in provider's name, it keeps whatever it does not itself set.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        let name = name.into();
        let Some(mut all) = Self::named(&name).cloned() else { return Self { name, ..self } };
        if self.base_url.is_some() {
            // No protocol may go on reaching the address that was replaced.
            all.base_urls.clear();
        }
        all.base_urls.extend(self.base_urls);
        all.headers.extend(self.headers);
        all.body.extend(self.body);
        all.rules.extend(self.rules);
        Self {
            api: self.api.or(all.api),
            base_url: self.base_url.or(all.base_url),
            key_variables: self.key_variables.or(all.key_variables),
            default_model: self.default_model.or(all.default_model),
            ..all
        }
    }

    /// The name that comes before the `/` in `PROVIDER/MODEL`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its usual protocol. Some of its models may be on another.
    pub fn api(&self) -> Api {
        self.api.unwrap_or_default()
    }

    /// Its address, if it has one of its own.
    pub fn base_url(&self) -> Option<&str> {
        self.base_url.as_deref()
    }

    /// Whether that address is on this machine.
    pub fn is_local(&self) -> bool {
        self.base_url().is_some_and(address::is_loopback)
    }

    /// A cheap model that handles tools well. Servers that users run themselves have none.
    pub fn default_model(&self) -> Option<&str> {
        self.default_model.as_deref()
    }

    /// The environment variables that may hold this provider's key.
    pub fn key_variables(&self) -> impl Iterator<Item = &str> {
        self.key_variables.iter().flatten().map(String::as_str)
    }

    /// The key from the first of those variables that is set and not blank.
    pub fn key_from_env(&self) -> Option<String> {
        let mut values = self.key_variables().filter_map(|variable| std::env::var(variable).ok());
        values.find(|key| !key.trim().is_empty())
    }

    pub(super) fn base_url_for(&self, api: Api) -> Option<&str> {
        self.base_urls.get(&api).map(String::as_str).or(self.base_url())
    }

    /// A server with no default model is one that its user runs, with a context and keys of their
    /// choosing.
    pub(super) fn is_hosted(&self) -> bool {
        self.default_model.is_some() && !self.is_local()
    }

    pub(super) fn profile(&self, model: &str) -> Profile {
        let holds = |rule: &&Rule| rule.holds_for(model);
        let (families, own) =
            (TABLE.families.iter().filter(holds), self.rules.iter().filter(holds));
        let settings: Map<_, _> =
            families.clone().chain(own.clone()).flat_map(|rule| rule.quirks.0.clone()).collect();
        let sized = families.filter(|_| self.is_hosted()).chain(own.clone());
        Profile {
            api: own.rev().find_map(|rule| rule.api).unwrap_or_default(),
            context_tokens: sized.rev().find_map(|rule| rule.context_tokens),
            // Each setting was checked when it was read.
            quirks: Quirks::deserialize(&settings).unwrap_or_default(),
        }
    }
}

/// Addresses and body fields can hold credentials, so they are left out.
impl std::fmt::Debug for Provider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut provider = f.debug_struct("Provider");
        provider.field("name", &self.name).field("api", &self.api()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_built_in_table_parses() {
        let table: super::Table = toml::from_str(include_str!("table.toml")).unwrap();
        assert_eq!(table.providers.len(), 13);
    }
}
