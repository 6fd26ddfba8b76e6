//! What one run or chat leaves in a store.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Recording};

const TRACE: &str = "trace.jsonl";
/// Stands in a run's folder in place of a trace that was sent elsewhere.
const POINTER: &str = "elsewhere.json";
const DECISION: &str = "decision.json";
/// Of both of those files.
const VERSION: u32 = 1;

/// The folder of a run or a chat in a [`Store`](super::Store).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder(pub(super) PathBuf);

/// What the user did with a run's patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// It was written to the project.
    Applied,
    /// It was turned down. The run is kept, and can still be applied.
    Discarded,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize, Deserialize)]
struct Pointer {
    trace: PathBuf,
    /// Others may be able to write the trace, so the project that it names must be this one.
    root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Decided {
    decision: Decision,
}

impl Folder {
    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// What the user calls it by.
    pub fn id(&self) -> &str {
        self.name().1
    }

    /// When it was made, counted from 1970.
    pub fn started(&self) -> Duration {
        Duration::from_millis(self.name().0.parse().unwrap_or_default())
    }

    /// Where its trace is, or will be.
    pub fn trace(&self) -> PathBuf {
        self.read(POINTER).map_or_else(|| self.0.join(TRACE), |it: Pointer| it.trace)
    }

    /// What the user did with the patch, if anything yet.
    pub fn decision(&self) -> Option<Decision> {
        self.read(DECISION).map(|it: Decided| it.decision)
    }

    /// Notes what the user did with the patch.
    pub fn decide(&self, decision: Decision) -> Result<(), Error> {
        self.write(DECISION, Decided { decision }).map_err(|it| super::cannot_write(&self.0, &it))
    }

    /// A run that goes on will have another patch.
    pub(super) fn reconsider(&self) {
        let _ = fs::remove_file(self.0.join(DECISION));
    }

    /// Notes that the run's trace is at `trace`, and its project at `root`.
    pub(super) fn point_to(&self, trace: &Path, root: &Path) -> io::Result<()> {
        if self.0.join(TRACE).exists() {
            return Ok(());
        }
        self.write(POINTER, Pointer { trace: trace.to_owned(), root: root.to_owned() })
    }

    /// Whether the project that `recording` names is the one that the user ran in.
    pub(super) fn vouches_for(&self, recording: &Recording) -> bool {
        self.read(POINTER).is_none_or(|it: Pointer| it.root == recording.root())
    }

    fn name(&self) -> (&str, &str) {
        let name = self.0.file_name().and_then(|name| name.to_str());
        name.and_then(|name| name.split_once('-')).unwrap_or_default()
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let file: Versioned<T> = serde_json::from_slice(&fs::read(self.0.join(name)).ok()?).ok()?;
        (file.version == VERSION).then_some(file.content)
    }

    fn write(&self, name: &str, content: impl Serialize) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version: VERSION, content })?;
        jig_files::write_atomic(self.0.join(name), &bytes)
    }
}
