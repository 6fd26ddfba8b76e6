use std::collections::BTreeMap;

use jig_sandbox::Scratch;
use serde::{Deserialize, Serialize};

use crate::{Error, git, trees};

/// Changes to a project's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a diff, or an object of paths and their texts")]
#[non_exhaustive]
pub enum Changes {
    /// What `git apply` takes. It needs git.
    Diff(String),
    /// Whole texts by path. `None` deletes the file.
    Files(BTreeMap<String, Option<String>>),
}

impl Changes {
    pub(crate) fn apply(&self, scratch: &Scratch) -> Result<(), Error> {
        match self {
            Self::Diff(diff) if diff.trim().is_empty() => Ok(()),
            Self::Diff(diff) => git::apply(scratch.root().path(), diff),
            Self::Files(files) => files.iter().try_for_each(|(path, text)| {
                trees::put(scratch, path.as_ref(), text.as_deref().map(str::as_bytes))
            }),
        }
    }
}
