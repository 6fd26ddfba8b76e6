use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Where skills come from, and what a model may do to them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// What becomes of a model's changes.
    pub writes: Writes,
    /// Whether to read the skills that a project carries.
    pub repository: bool,
    /// More folders of skills, which are only read. A leading `~` is not expanded.
    pub folders: Vec<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self { writes: Writes::default(), repository: true, folders: Vec::new() }
    }
}

/// What becomes of a model's change to a skill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Writes {
    /// It is refused, and the tool that writes is not offered.
    Readonly,
    /// It waits as a proposal until the user approves it.
    #[default]
    Propose,
    /// It is written at once.
    Direct,
}
