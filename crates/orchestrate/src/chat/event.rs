use jig_llm::Usage;
use jig_sandbox::Patch;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Status;

/// What the user wants of a turn. Nothing guesses it from their words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// The model reads and runs commands, and the pending patch stays as it is.
    #[default]
    Talk,
    /// The model also edits, and the checks judge the result.
    Code,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Talk => "talk",
            Self::Code => "code",
        })
    }
}

/// What [`Chat::undo`](crate::Chat::undo) took back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Undone {
    /// One turn's changes to the pending patch.
    Turn,
    /// An apply: the project's files are as they were, and the patch is pending again.
    Apply,
    /// A discard: the patch is pending again.
    Discard,
}

/// A step of a [`Chat`](crate::Chat) that a run does not have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChatEvent {
    /// The chat begins, or is resumed.
    #[serde(rename = "chat_opened")]
    #[non_exhaustive]
    Opened {
        /// The version of these events.
        version: u32,
        /// The project's folder.
        root: String,
        /// The model's name.
        model: String,
        /// The caller's settings from here on.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        settings: Value,
    },
    /// The user has spoken, and a turn begins.
    #[non_exhaustive]
    Said {
        /// Their words.
        text: String,
        /// What they want of the turn.
        mode: Mode,
    },
    /// A step of the turn has changed the pending patch.
    #[non_exhaustive]
    Changed {
        /// That step's changes alone.
        changes: Patch,
    },
    /// Jig has taken back changes that the turn made.
    #[non_exhaustive]
    RolledBack {
        /// Where.
        files: Vec<String>,
        /// Why.
        reason: String,
    },
    /// The turn is over.
    #[non_exhaustive]
    TurnEnded {
        /// How it ended.
        status: Status,
        /// Why.
        reason: String,
        /// The model's last words.
        answer: String,
        /// The files that it changed.
        files: Vec<String>,
        /// What it took.
        usage: Usage,
    },
    /// The project has changed, and the pending patch has been moved onto it.
    #[non_exhaustive]
    Refreshed {
        /// The files that changed, as far as they are known. After a resume they are not.
        edited: Vec<String>,
        /// The changes that clash with those, and are no longer pending.
        set_aside: Patch,
        /// The same, as `git apply` takes them.
        set_aside_diff: String,
        /// The files whose changes were set aside earlier, and fit again.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        restored: Vec<String>,
        /// The pending patch from here on.
        pending: Patch,
    },
    /// The pending patch has been written to the project.
    #[non_exhaustive]
    Applied {
        /// Its files.
        files: Vec<String>,
    },
    /// The pending patch has been dropped.
    #[non_exhaustive]
    Discarded {
        /// Its files.
        files: Vec<String>,
    },
    /// The last change has been taken back, and the pending patch is what it was before.
    #[non_exhaustive]
    Undone {
        /// What it was.
        what: Undone,
        /// Its files.
        files: Vec<String>,
    },
    /// Another model answers from here on.
    #[non_exhaustive]
    Switched {
        /// Its name.
        model: String,
        /// The caller's settings from here on, if they have changed.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        settings: Value,
    },
}

impl From<ChatEvent> for crate::Event {
    fn from(event: ChatEvent) -> Self {
        Self::Chat(event)
    }
}

pub(super) fn files(patch: &Patch) -> Vec<String> {
    patch.files().iter().map(|it| it.path().to_string_lossy().into_owned()).collect()
}
