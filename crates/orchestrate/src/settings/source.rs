//! One layer of settings, checked on its own so that a mistake can be named with its place.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::catalogue::OnlyProviders;
use super::{Settings, VERSION, secrets, tree};
use crate::{Error, user_file};

/// The keys whose values are paths, or lists of them.
const PATHS: &[&str] =
    &["run.prompts", "run.reflexes", "sandbox.allow_read", "sandbox.allow_write", "skills.folders"];

pub(super) struct Source {
    pub(super) table: Table,
    name: String,
    /// Empty unless the layer was written as TOML.
    text: String,
}

impl Source {
    /// `None` if there is no such file.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, Error> {
        match user_file::read(path) {
            Ok(text) => Self::parse(&path.display().to_string(), &text).map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::at(path.display(), error)),
        }
    }

    pub(super) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let mut source = Self { table: Table::new(), name: name.into(), text: text.into() };
        source.table = text.parse().map_err(|error| source.explain(&error))?;
        // Before the rest, since a newer file's other keys would only confuse the message.
        user_file::check_version(source.table.remove("version").as_ref(), VERSION)
            .map_err(|problem| source.mistake(&["version"], problem))?;
        toml::from_str::<Settings>(text).map_err(|error| source.explain(&error))?;
        toml::from_str::<OnlyProviders>(text).map_err(|error| source.explain(&error))?;
        Ok(source)
    }

    /// A layer that sets the dotted `key` alone.
    pub(super) fn single(name: &str, key: &str, value: Value) -> Result<Self, Error> {
        let mut table = Table::new();
        tree::insert(&mut table, key, value);
        let checked = table.clone().try_into::<Settings>();
        checked.map_err(|error| Error::at(name, with_suggestion(error.message())))?;
        Ok(Self { table, name: name.into(), text: String::new() })
    }

    /// Makes the paths that it names absolute, so that they mean the same from any folder.
    pub(super) fn anchor_paths(&mut self, folder: &Path, home: Option<&Path>) {
        let anchor = |value: &mut Value| {
            let Value::String(text) = value else { return };
            let in_home = Path::new(text).strip_prefix("~").ok().zip(home);
            let path = in_home.map_or_else(|| folder.join(&text), |(rest, home)| home.join(rest));
            let path = std::path::absolute(&path).unwrap_or(path);
            let path: PathBuf = path.components().filter(|it| *it != Component::CurDir).collect();
            *text = path.to_string_lossy().into_owned();
        };
        for key in PATHS {
            match tree::get_mut(&mut self.table, key) {
                Some(Value::Array(paths)) => paths.iter_mut().for_each(anchor),
                Some(path) => anchor(path),
                None => {}
            }
        }
    }

    /// An error at the key with this path.
    pub(super) fn mistake(&self, path: &[&str], problem: impl ToString) -> Error {
        let offset = DeTable::parse(&self.text).ok().and_then(|it| locate(it.get_ref(), path));
        Error::at(self.place(offset), problem)
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let problem = user_file::pasting_fault(&self.text, error)
            .map_or_else(|| without_secret(with_suggestion(error.message())), Into::into);
        Error::at(self.place(error.span().map(|it| it.start)), problem)
    }

    fn place(&self, offset: Option<usize>) -> String {
        user_file::place(&self.name, &self.text, offset)
    }
}

fn locate(table: &DeTable<'_>, path: &[&str]) -> Option<usize> {
    let (first, rest) = path.split_first()?;
    let (key, value) = table.iter().find(|(key, _)| key.get_ref() == first)?;
    let inner = match value.get_ref() {
        DeValue::Table(inner) => locate(inner, rest),
        _ => None,
    };
    inner.or(Some(key.span().start))
}

/// Serde quotes a string that stands where something else should.
fn without_secret(message: String) -> String {
    let quoted = message.split_once("string \"").and_then(|(_, it)| it.rsplit_once("\", expected"));
    let Some((text, _)) = quoted else { return message };
    message.replacen(text, &secrets::hidden_text("", text), 1)
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`" around the likeliest one.
fn with_suggestion(message: &str) -> String {
    let is_key = message.starts_with("unknown field `");
    let parts = message.split_once("`, expected ").filter(|_| message.starts_with("unknown "));
    let Some((head, expected)) = parts else { return message.to_owned() };
    let typed = head.split_once('`').map_or("", |(_, typed)| typed);
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let what = if is_key { "key" } else { "value" };

    let elsewhere = if is_key { Settings::keys() } else { Vec::new() };
    let suggestion = closest(typed, known.iter().map(|it| (*it, *it)))
        .or_else(|| closest(typed, elsewhere.iter().map(|it| (leaf(it), it.as_str()))));
    match suggestion {
        Some(meant) => format!("unknown {what} `{typed}`: did you mean `{meant}`?"),
        None => format!("unknown {what} `{typed}`: expected {expected}"),
    }
}

fn leaf(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

/// Of pairs of a name and its label, the label of the name most like `typed`.
fn closest<'a>(typed: &str, names: impl Iterator<Item = (&'a str, &'a str)>) -> Option<&'a str> {
    let typed = typed.to_lowercase().replace('-', "_");
    let likeness = |name: &str| {
        let shares_word = typed.split('_').any(|it| it == name) || leaf_word(name) == typed;
        let spelling = strsim::normalized_damerau_levenshtein(&typed, name);
        if shares_word { spelling.max(0.7) } else { spelling }
    };
    let scored = names.map(|(name, label)| (likeness(name), label));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(score, _)| *score >= 0.6).map(|(_, label)| label)
}

fn leaf_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
