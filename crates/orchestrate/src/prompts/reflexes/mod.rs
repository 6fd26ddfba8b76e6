//! Short advice that is given only when its trigger occurs.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use super::template;
use crate::{Error, user_file};

const VERSION: i64 = 1;

/// A test proves that this file loads, so its patterns are compiled only when they are needed.
static BUILT_IN: LazyLock<Vec<Arc<Reflex>>> = LazyLock::new(|| {
    let file = toml::from_str::<File>(include_str!("built_in.toml"));
    file.into_iter().flat_map(|file| file.reflex).map(Arc::new).collect()
});

/// Advice as data: each reflex has a trigger, the languages that it is for, and a sentence or two.
/// A conversation is given each piece of advice at most once.
///
/// ```
/// let reflexes = jig_orchestrate::Reflexes::default().extend_from_toml(r#"
///     [[reflex]]
///     name = "migrations"
///     on = "output"
///     pattern = 'no such column: (?<column>\w+)'
///     advice = "Add a migration for `{{column}}` in db/migrations."
/// "#)?;
/// assert!(reflexes.names().any(|name| name == "migrations"));
/// # Ok::<(), jig_orchestrate::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reflexes {
    reflexes: Vec<Arc<Reflex>>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<toml::Value>,
    #[serde(default)]
    disable: Vec<String>,
    #[serde(default)]
    reflex: Vec<Reflex>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reflex {
    name: String,
    on: Occasion,
    #[serde(default)]
    languages: Vec<String>,
    pattern: Option<Pattern>,
    unless: Option<Pattern>,
    unless_in_project: Option<String>,
    advice: String,
}

/// When a reflex is tried, which decides the text that its pattern is matched against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Occasion {
    /// At the start: the goal.
    Goal,
    /// After a command or a check: what it printed.
    Output,
    /// After a file changed: the lines that were added.
    Edit,
    /// After a definition that is still used was removed: its name.
    Removal,
}

/// What a reflex may ask about the place where it would fire.
pub(crate) trait Surroundings {
    fn has_language(&self, language: &str) -> bool;
    fn has_module(&self, name: &str) -> bool;
}

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Pattern {
    fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.source)).as_ref()
    }
}

impl Default for Reflexes {
    /// The built-in reflexes.
    fn default() -> Self {
        Self { reflexes: BUILT_IN.clone() }
    }
}

impl Reflexes {
    /// No reflexes at all.
    pub fn none() -> Self {
        Self { reflexes: Vec::new() }
    }

    /// Adds the `[[reflex]]` tables in `text`, each in place of any other of its name, and drops
    /// those named in its `disable` list.
    pub fn extend_from_toml(self, text: &str) -> Result<Self, Error> {
        self.extend("reflexes", text)
    }

    /// As [`extend_from_toml`](Self::extend_from_toml), with the text of the file at `path`.
    pub fn extend_from_file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        self.extend(&name, &user_file::read(path).map_err(|why| Error::at(&name, why))?)
    }

    fn extend(mut self, source: &str, text: &str) -> Result<Self, Error> {
        let explain = |error: toml::de::Error| {
            let place = user_file::place(source, text, error.span().map(|it| it.start));
            Error::at(place, user_file::pasting_fault(text, &error).unwrap_or(error.message()))
        };
        // Before the rest, since a newer file's other keys would only confuse the message.
        let Versioned { version } = toml::from_str(text).map_err(explain)?;
        user_file::check_version(version.as_ref(), VERSION)
            .map_err(|why| Error::at(source, why))?;
        let file: File = toml::from_str(text).map_err(explain)?;
        for reflex in file.reflex {
            reflex.validate().map_err(|fault| {
                Error::at(source, format!("the reflex {:?} is invalid: {fault}", reflex.name))
            })?;
            self.reflexes.retain(|other| other.name != reflex.name);
            self.reflexes.push(Arc::new(reflex));
        }
        let is_known =
            |name: &String| self.reflexes.iter().chain(&*BUILT_IN).any(|it| it.name == *name);
        if let Some(name) = file.disable.iter().find(|name| !is_known(name)) {
            return Err(Error::at(source, format!("there is no reflex {name:?} to disable")));
        }
        self.reflexes.retain(|reflex| !file.disable.contains(&reflex.name));
        Ok(self)
    }

    /// Their names, in the order in which they are tried.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.reflexes.iter().map(|reflex| reflex.name.as_str())
    }

    pub(crate) fn wait_for(&self, occasion: Occasion) -> bool {
        self.reflexes.iter().any(|reflex| reflex.on == occasion)
    }

    /// The advice that `text` triggers and that is not in `given`, to which it is added.
    pub(crate) fn fire(
        &self,
        (occasion, text): (Occasion, &str),
        values: &[(&str, &str)],
        around: &dyn Surroundings,
        given: &mut BTreeSet<String>,
    ) -> Vec<String> {
        let due = self.reflexes.iter().filter(|it| it.on == occasion && !text.is_empty());
        let fired = due.filter_map(|reflex| {
            let captured = reflex.trigger(text, around)?;
            // The callers dwindle as they are mended, which is no reason to speak again.
            let subject = if occasion == Occasion::Removal { text } else { "" };
            let is_new = given.insert(format!("{} {subject} {captured:?}", reflex.name));
            is_new.then(|| template::render(&reflex.advice, &[values, &captured].concat()))
        });
        fired.collect()
    }
}

impl Reflex {
    /// The pattern's named groups, if the reflex applies.
    fn trigger<'a>(
        &'a self,
        text: &'a str,
        around: &dyn Surroundings,
    ) -> Option<Vec<(&'a str, &'a str)>> {
        if !self.languages.is_empty() && !self.languages.iter().any(|it| around.has_language(it)) {
            return None;
        }
        let groups = match &self.pattern {
            None => Vec::new(),
            Some(pattern) => {
                let regex = pattern.regex().ok()?;
                let found = regex.captures_iter(text).find(|found| {
                    let module = self.unless_in_project.as_ref().and_then(|it| found.name(it));
                    !module.is_some_and(|module| around.has_module(module.as_str()))
                })?;
                let names = regex.capture_names().flatten();
                names.filter_map(|name| Some((name, found.name(name)?.as_str()))).collect()
            }
        };
        let is_excepted =
            self.unless.as_ref().is_some_and(|it| it.regex().is_ok_and(|it| it.is_match(text)));
        (!is_excepted).then_some(groups)
    }

    fn validate(&self) -> Result<(), String> {
        if self.name.trim().is_empty() {
            return Err("its name is empty".into());
        }
        let mut groups = Vec::new();
        match &self.pattern {
            Some(pattern) => {
                groups.extend(
                    pattern.regex().map_err(|it| it.to_string())?.capture_names().flatten(),
                );
            }
            None if self.on == Occasion::Removal => {}
            None => return Err("it needs a `pattern`".into()),
        }
        if let Some(Err(error)) = self.unless.as_ref().map(Pattern::regex) {
            return Err(error.to_string());
        }
        if let Some(group) = self.unless_in_project.as_deref().filter(|it| !groups.contains(it)) {
            return Err(format!("its pattern has no group named {group:?}"));
        }
        if let Some(it) = self.languages.iter().find(|it| jig_syntax::Language::named(it).is_none())
        {
            let known: Vec<_> = jig_syntax::Language::all().map(|it| it.name()).collect();
            return Err(format!("there is no language {it:?}; there are {}", known.join(", ")));
        }
        if self.on == Occasion::Removal {
            groups.extend(["symbol", "callers"]);
        }
        match template::placeholders(&self.advice).iter().find(|it| !groups.contains(it)) {
            Some(name) => Err(format!(
                "its advice has no placeholder {{{{{name}}}}}; it has {}",
                template::list(&groups)
            )),
            None if self.advice.trim().is_empty() => Err("its advice is empty".into()),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests;
