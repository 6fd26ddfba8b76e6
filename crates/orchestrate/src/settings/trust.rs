//! Which of the settings that came with a project, or in a trace, the user has agreed to.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::source::Source;
use super::{PROJECT_FILE, Settings, tree};
use crate::Error;

const VERSION: u32 = 1;
/// What anyone may set. A key that is not listed needs trust, so a new one is safe by default.
const HARMLESS: &[&str] = &[
    "checks.commands",
    "checks.guess",
    "checks.timeout",
    "limits.context_tokens",
    "limits.steps",
    "limits.time",
    "run.attempts",
    "run.explore",
    "run.extra_round",
    "run.keep_partial",
    "run.rounds",
    "run.strategy",
    "run.verify",
];
/// What anyone may lower.
const CAPS: &[&str] = &["limits.cost", "limits.tokens"];

/// The user's record of trust, kept in a folder.
///
/// Trust covers the settings as they were when it was given: a change to any that needs trust ends it.
#[derive(Clone, Debug)]
pub struct Trust {
    folder: PathBuf,
}

/// What a project's file wants to be trusted with, to show before it is [accepted](Trust::accept).
#[derive(Debug)]
pub struct TrustRequest {
    settings: String,
    entry: Entry,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    version: u32,
    subject: String,
    digest: String,
}

impl Trust {
    /// The record in `folder`, which is made when needed. No project should be able to write there.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Trusts the project's file as it was when `request` was loaded, whatever it holds now.
    pub fn accept(&self, request: &TrustRequest) -> Result<(), Error> {
        self.write(&request.entry)
    }

    /// Ends trust in the project's file, and says whether there was any.
    pub fn revoke(&self, root: impl AsRef<Path>) -> Result<bool, Error> {
        let file = self.file(&Entry::of_project(root.as_ref(), &Table::new()));
        match std::fs::remove_file(&file) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(Error::at(file.display(), error)),
        }
    }

    pub(super) fn covers_project(&self, root: &Path, layer: &Table) -> bool {
        self.has(&Entry::of_project(root, layer))
    }

    pub(super) fn covers_record(&self, layer: &Table) -> bool {
        self.has(&Entry::of_record(layer))
    }

    fn has(&self, entry: &Entry) -> bool {
        let text = std::fs::read_to_string(self.file(entry)).unwrap_or_default();
        toml::from_str::<Entry>(&text).is_ok_and(|stored| stored == *entry)
    }

    fn write(&self, entry: &Entry) -> Result<(), Error> {
        if self.has(entry) {
            return Ok(());
        }
        let (file, text) = (self.file(entry), toml::to_string(entry).map_err(Error::setup)?);
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| std::fs::write(&file, text))
            .map_err(|error| Error::at(file.display(), error))
    }

    fn file(&self, entry: &Entry) -> PathBuf {
        self.folder.join(format!("{}.toml", digest(&entry.subject)))
    }
}

impl TrustRequest {
    /// That of the project at `root`.
    pub fn load(root: impl AsRef<Path>) -> Result<Self, Error> {
        let root = root.as_ref();
        let path = root.join(PROJECT_FILE);
        let source = Source::read(&path)?;
        let source = source.ok_or_else(|| Error::at(path.display(), "there is no such file"))?;
        let mut guarded = guarded(&source.table);
        super::secrets::hide(&mut guarded);
        Ok(Self { settings: guarded.to_string(), entry: Entry::of_project(root, &source.table) })
    }

    /// The settings that need trust, as TOML without secrets.
    pub fn settings(&self) -> &str {
        &self.settings
    }

    /// Changes whenever any of them does.
    pub fn digest(&self) -> &str {
        &self.entry.digest
    }
}

impl Entry {
    fn of_project(root: &Path, layer: &Table) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let digest = digest(&guarded(layer).to_string());
        Self { version: VERSION, subject: root.display().to_string(), digest }
    }

    fn of_record(layer: &Table) -> Self {
        let digest = digest(&guarded(layer).to_string());
        Self { version: VERSION, subject: format!("runs with {digest}"), digest }
    }
}

/// `settings` as TOML for a trace, which [`lay_recorded`](super::layers::lay_recorded) will then
/// trust. A trace from anyone else gets no more say than a project does.
pub fn record_settings(trust: &Trust, settings: &Settings) -> Result<String, Error> {
    let text = settings.to_toml();
    trust.write(&Entry::of_record(&Source::parse("settings", &text)?.table))?;
    Ok(text)
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}

fn guarded(layer: &Table) -> Table {
    let mut guarded = layer.clone();
    // Trusted checks may run unconfined, so trust must end when they change.
    for key in HARMLESS.iter().filter(|key| **key != "checks.commands") {
        tree::remove(&mut guarded, key);
    }
    guarded
}

/// Takes out of `layer` what needs trust, and returns the keys that would have changed `below`.
pub(super) fn withhold(layer: &mut Table, below: &Table) -> Vec<String> {
    let number = |table: &Table, key: &str| match tree::get(table, key)? {
        Value::Integer(whole) => Some(*whole as f64),
        other => other.as_float(),
    };
    let lowers =
        |key: &&str| number(layer, key).zip(number(below, key)).is_some_and(|(a, b)| a < b);
    let allowed: Vec<&str> = CAPS.iter().copied().filter(lowers).chain(HARMLESS.to_vec()).collect();
    let mut kept = Table::new();
    for key in allowed {
        if let Some(value) = tree::remove(layer, key) {
            tree::insert(&mut kept, key, value);
        }
    }
    let mut withheld = tree::keys(layer);
    withheld.retain(|key| tree::get(layer, key).is_none_or(|it| Some(it) != tree::get(below, key)));
    *layer = kept;
    withheld
}
