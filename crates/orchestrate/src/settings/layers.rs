use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::models::provider_of;
use super::source::Source;
use super::{PROJECT_FILE, Settings, Trust, catalogue, secrets, tree, trust};
use crate::Error;

/// Each variable, and the key that it sets.
const VARIABLES: &[(&str, &str)] = &[
    ("JIG_MODEL", "model.name"),
    ("JIG_BASE_URL", "model.base_url"),
    ("JIG_API", "model.api"),
    ("JIG_EFFORT", "model.effort"),
    ("JIG_STRATEGY", "run.strategy"),
    ("JIG_CHECK_TIMEOUT", "checks.timeout"),
    ("JIG_MAX_STEPS", "limits.steps"),
    ("JIG_MAX_COST", "limits.cost"),
    ("JIG_MAX_TOKENS", "limits.tokens"),
    ("JIG_MAX_TIME", "limits.time"),
    ("JIG_SANDBOX", "sandbox.kind"),
];
/// These were written for one provider. Kept for another, they would send its key astray.
const ENDPOINT: &[&str] = &["base_url", "api", "headers", "body", "pin"];

/// Gathers [`Settings`] from layers, each of which overrides those before it.
///
/// Tables are merged key by key, and lists are replaced.
#[derive(Clone, Default)]
#[must_use]
pub struct Layers {
    table: Table,
    home: Option<PathBuf>,
    files: Vec<PathBuf>,
    withheld: Vec<String>,
    /// Whether the checks' commands came from someone whom the user has not trusted.
    has_untrusted_checks: bool,
}

impl Layers {
    /// The defaults alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what `~` means at the start of a path in later layers.
    pub fn home(self, home: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), ..self }
    }

    /// Adds TOML text, called `name` in errors.
    pub fn text(self, name: &str, text: &str) -> Result<Self, Error> {
        self.add(Source::parse(name, text)?, Path::new("."))
    }

    /// Adds a file of the user's own, if it exists. Its relative paths start at its folder.
    pub fn file(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let Some(source) = Source::read(path)? else { return Ok(self) };
        self.files.push(path.to_owned());
        self.add(source, path.parent().unwrap_or(path))
    }

    /// Adds the project's [`PROJECT_FILE`], if it has one. Unless `trust` covers it, whatever could
    /// redirect a key or widen a permission is [withheld](Self::withheld).
    pub fn project(mut self, root: impl AsRef<Path>, trust: &Trust) -> Result<Self, Error> {
        let (root, path) = (root.as_ref(), root.as_ref().join(PROJECT_FILE));
        let Some(source) = Source::read(&path)? else { return Ok(self) };
        self.files.push(path);
        let is_trusted = trust.covers_project(root, &source.table);
        self.add_foreign(source, root, is_trusted)
    }

    /// Adds `JIG_MODEL`, `JIG_MAX_STEPS` and the like.
    pub fn variables_from_env(self) -> Result<Self, Error> {
        self.variables(|name| std::env::var(name).ok())
    }

    /// As [`variables_from_env`](Self::variables_from_env), with the values that `lookup` gives.
    pub fn variables(mut self, lookup: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        // JIG_MODEL comes first, since naming another provider drops the endpoint set so far.
        for (name, key) in VARIABLES {
            let Some(text) = lookup(name).filter(|it| !it.trim().is_empty()) else { continue };
            let is_number = key.starts_with("limits.") || key.ends_with(".timeout");
            let number = text.trim().parse::<Value>().ok().filter(|_| is_number);
            let value = number.unwrap_or_else(|| text.trim().into());
            self = self.add(Source::single(name, key, value)?, Path::new("."))?;
        }
        Ok(self)
    }

    /// Sets one key, such as `limits.steps`.
    pub fn set(self, key: &str, value: impl serde::Serialize) -> Result<Self, Error> {
        let value = Value::try_from(value).map_err(|error| Error::at(key, error))?;
        self.add(Source::single(key, key, value)?, Path::new("."))
    }

    /// Adds `item` to the list at `key`.
    pub fn push(self, key: &str, item: impl serde::Serialize) -> Result<Self, Error> {
        let list = tree::get(&self.table, key).and_then(Value::as_array);
        let mut list = list.cloned().unwrap_or_default();
        list.push(Value::try_from(item).map_err(|error| Error::at(key, error))?);
        self.set(key, list)
    }

    /// The files that were read, in order.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The keys that were left out for want of trust.
    pub fn withheld(&self) -> Vec<String> {
        let checks = self.withholds_checks().then(|| "checks.commands".to_owned());
        self.withheld.iter().cloned().chain(checks).collect()
    }

    /// What the layers come to.
    pub fn settings(&self) -> Result<Settings, Error> {
        let mut table = self.table.clone();
        if self.withholds_checks() {
            tree::remove(&mut table, "checks.commands");
        }
        table.try_into().map_err(|error: toml::de::Error| Error::setup(error.message()))
    }

    /// Confined, a check can do no more than the project's tests can. Unconfined, it is any command.
    fn withholds_checks(&self) -> bool {
        self.has_untrusted_checks && is_unconfined(&self.table)
    }

    fn add_foreign(
        mut self,
        mut source: Source,
        folder: &Path,
        is_trusted: bool,
    ) -> Result<Self, Error> {
        if is_trusted {
            return self.add(source, folder);
        }
        let below = self.settings()?.to_table();
        self.withheld.extend(trust::withhold(&mut source.table, &below));
        let sets_checks = tree::get(&source.table, "checks.commands").is_some();
        let layers = self.add(source, folder)?;
        Ok(Self { has_untrusted_checks: layers.has_untrusted_checks || sets_checks, ..layers })
    }

    fn add(mut self, mut source: Source, folder: &Path) -> Result<Self, Error> {
        source.anchor_paths(folder, self.home.as_deref());
        let mut layer = source.table.clone();
        secrets::restore(&mut layer, &self.table);
        let provider = |table| tree::get(table, "model.name")?.as_str().map(endpoint_owner);
        if provider(&layer).zip(provider(&self.table)).is_some_and(|(new, old)| new != old) {
            for key in ENDPOINT {
                tree::remove(&mut self.table, &format!("model.{key}"));
            }
        }
        self.has_untrusted_checks &= tree::get(&layer, "checks.commands").is_none();
        tree::merge(&mut self.table, layer);
        catalogue::check(&self.settings()?).map_err(|(path, problem)| {
            source.mistake(&path.iter().map(String::as_str).collect::<Vec<_>>(), problem)
        })?;
        Ok(self)
    }
}

/// Adds the settings that [`record_settings`](trust::record_settings) gave for a run. Their secrets
/// come from earlier layers.
pub fn lay_recorded(layers: Layers, text: &str, trust: &Trust) -> Result<Layers, Error> {
    let source = Source::parse("the run's settings", text)?;
    let is_trusted = trust.covers_record(&source.table);
    // That they once ran confined does not make a project's checks the user's own.
    let stays_untrusted = layers.has_untrusted_checks
        && !is_unconfined(&source.table)
        && checks(&source.table) == checks(&layers.table);
    let mut layers = layers.add_foreign(source, Path::new("."), is_trusted)?;
    layers.has_untrusted_checks |= stays_untrusted;
    Ok(layers)
}

/// In a council, the endpoint is that of the `custom` members.
fn endpoint_owner(model: &str) -> &str {
    if model == super::COUNCIL { "custom" } else { provider_of(model) }
}

fn is_unconfined(table: &Table) -> bool {
    tree::get(table, "sandbox.kind").and_then(Value::as_str) == Some("none")
}

fn checks(table: &Table) -> Vec<&Value> {
    match tree::get(table, "checks.commands") {
        Some(Value::Array(many)) => many.iter().collect(),
        one => one.into_iter().collect(),
    }
}

/// The layers may hold secrets.
impl std::fmt::Debug for Layers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Layers").field("files", &self.files).finish_non_exhaustive()
    }
}
