//! What one run or chat leaves in a store.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
#[non_exhaustive]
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
        self.pointer().ok().flatten().map_or_else(|| self.0.join(TRACE), |it| it.trace)
    }

    /// What the user did with the patch, if anything yet. Fails if the note of it is damaged, or of
    /// another version.
    pub fn decision(&self) -> Result<Option<Decision>, Error> {
        Ok(self.read(DECISION)?.map(|it: Decided| it.decision))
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
        self.pointer().is_ok_and(|it| it.is_none_or(|it| it.root == recording.root()))
    }

    /// Fails unless this Jig understands the folder's files, which it might otherwise overwrite.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.pointer().and_then(|_| self.decision()).map(drop)
    }

    fn pointer(&self) -> Result<Option<Pointer>, Error> {
        self.read(POINTER)
    }

    fn name(&self) -> (&str, &str) {
        let name = self.0.file_name().and_then(|name| name.to_str());
        name.and_then(|name| name.split_once('-')).unwrap_or_default()
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let path = self.0.join(name);
        let unreadable = |why: &dyn Display| {
            Error::Recording(format!("cannot read `{}`: {why}", path.display()))
        };
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| unreadable(&error))?,
        };
        let Versioned::<Value> { version, content } =
            serde_json::from_slice(&bytes).map_err(|error| unreadable(&error))?;
        if version != VERSION {
            return Err(unreadable(&format!("this Jig reads version {VERSION}, not {version}")));
        }
        serde_json::from_value(content).map(Some).map_err(|error| unreadable(&error))
    }

    fn write(&self, name: &str, content: impl Serialize) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version: VERSION, content })?;
        jig_files::write_atomic(self.0.join(name), &bytes)
    }
}
