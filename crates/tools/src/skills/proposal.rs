//! A proposal, which is also how one is stored.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use super::format::FILE;

const VERSION: u64 = 1;

/// The changes to one skill that wait for the user. Later ones are added to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal(pub(super) Stored);

/// What a [`Proposal`] does to its skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// It makes the skill.
    Create,
    /// It writes or removes some of its files.
    Change,
    /// It removes the skill with all its files.
    Delete,
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Create => "create",
            Self::Change => "change",
            Self::Delete => "delete",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stored {
    version: u64,
    pub(super) id: String,
    pub(super) skill: String,
    /// By their paths in the skill's folder. Removing `SKILL.md` removes the folder.
    pub(super) files: BTreeMap<String, Revision>,
}

/// A file's text before and after; `None` where it does not exist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Revision {
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
}

impl Proposal {
    pub(super) fn new(skill: &str, files: BTreeMap<String, Revision>) -> Self {
        let id = format!("{:012x}", RandomState::new().hash_one(skill) >> 16);
        Self(Stored { version: VERSION, id, skill: skill.to_owned(), files })
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let damaged = |error| format!("it is not a proposal: {error}");
        match serde_json::from_slice::<Versioned>(bytes).map_err(damaged)?.version {
            VERSION => serde_json::from_slice(bytes).map(Self).map_err(damaged),
            other => Err(format!("it is in format {other}, and this version reads {VERSION}")),
        }
    }

    /// Changes whenever the proposal does, so approving by it approves what was seen.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The skill's name.
    pub fn skill(&self) -> &str {
        &self.0.skill
    }

    /// What it does to the skill as a whole.
    pub fn action(&self) -> Action {
        match self.0.files.get(FILE) {
            _ if self.deletes() => Action::Delete,
            Some(Revision { before: None, .. }) => Action::Create,
            _ => Action::Change,
        }
    }

    /// The paths in the skill's folder that it writes or removes, sorted.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.files.keys().map(String::as_str)
    }

    /// All of it, as a unified diff.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for (file, Revision { before, after }) in &self.0.files {
            let side = |text: &Option<String>, prefix| match text {
                Some(_) => format!("{prefix}/{}/{file}", self.skill()),
                None => "/dev/null".to_owned(),
            };
            let [old, new] = [before, after].map(|text| text.as_deref().unwrap_or_default());
            let hunks = similar::TextDiff::from_lines(old, new).unified_diff().to_string();
            diff.push_str(&format!("--- {}\n+++ {}\n{hunks}", side(before, "a"), side(after, "b")));
        }
        diff
    }

    pub(super) fn deletes(&self) -> bool {
        self.0.files.get(FILE).is_some_and(|revision| revision.after.is_none())
    }
}
