//! The runs that Jig remembers: a folder for each, named so that they sort by time.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use jig_orchestrate::Recording;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::folders;

const TRACE: &str = "trace.jsonl";
/// Stands in a run's folder in place of a trace that `--trace` sent elsewhere.
const POINTER: &str = "elsewhere.json";
const POINTER_VERSION: u32 = 1;

/// A run's folder.
#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

#[derive(Serialize, Deserialize)]
struct Pointer {
    version: u32,
    trace: PathBuf,
    /// Others may be able to write the trace, so the project that it names must be this one.
    root: PathBuf,
}

/// An earlier run's trace, and its folder if it has one.
pub(crate) struct Found {
    pub(crate) trace: PathBuf,
    pub(crate) folder: Option<Folder>,
}

impl Folder {
    /// A new one, which only its owner can read.
    pub(crate) fn create() -> Result<Self, Failure> {
        let runs = runs()?;
        let prefix =
            format!("{}-", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis());
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let made = fs::create_dir_all(&runs).and_then(|()| builder.tempdir_in(&runs));
        made.map(|folder| Self(folder.keep())).map_err(|error| cannot_write(&runs, &error))
    }

    /// All of them, newest first.
    pub(crate) fn all() -> Result<Vec<Self>, Failure> {
        let entries = fs::read_dir(runs()?).into_iter().flatten().flatten();
        let mut all: Vec<Self> = entries.map(|entry| Self(entry.path())).collect();
        all.sort_by_cached_key(|folder| std::cmp::Reverse(folder.started()));
        Ok(all)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// What the user calls the run by.
    pub(crate) fn id(&self) -> &str {
        self.name().1
    }

    /// When the run began, counted from 1970.
    pub(crate) fn started(&self) -> Duration {
        Duration::from_millis(self.name().0.parse().unwrap_or_default())
    }

    pub(crate) fn trace(&self) -> PathBuf {
        self.pointer().map_or_else(|| self.0.join(TRACE), |pointer| pointer.trace)
    }

    /// Notes that the run's trace is at `trace`, and its project at `root`.
    pub(crate) fn point_to(&self, trace: &Path, root: &Path) -> io::Result<()> {
        if self.0.join(TRACE).exists() {
            return Ok(());
        }
        let (trace, root) = (trace.to_owned(), root.to_owned());
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        serde_json::to_writer(&mut file, &Pointer { version: POINTER_VERSION, trace, root })?;
        file.persist(self.0.join(POINTER)).map(drop).map_err(|error| error.error)
    }

    /// Whether the project that `recording` names is the one that the user ran in.
    pub(crate) fn vouches_for(&self, recording: &Recording) -> bool {
        self.pointer().is_none_or(|pointer| pointer.root == recording.root())
    }

    fn name(&self) -> (&str, &str) {
        let name = self.0.file_name().and_then(|name| name.to_str());
        name.and_then(|name| name.split_once('-')).unwrap_or_default()
    }

    fn pointer(&self) -> Option<Pointer> {
        let pointer: Pointer =
            serde_json::from_slice(&fs::read(self.0.join(POINTER)).ok()?).ok()?;
        (pointer.version == POINTER_VERSION).then_some(pointer)
    }
}

/// The run with the id `run`, or the trace at that path, or else the latest run in `root`.
pub(crate) fn find(run: Option<&str>, root: &Path) -> Result<Found, Failure> {
    let mut folders = Folder::all()?.into_iter();
    let found = |folder: Folder| Found { trace: folder.trace(), folder: Some(folder) };
    let Some(run) = run else {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let is_here = |it: &Folder| Recording::read(it.trace()).is_ok_and(|it| it.root() == root);
        return folders.find(is_here).map(found).ok_or_else(|| {
            Failure::usage(format!("there is no earlier run in `{}`", root.display()))
        });
    };
    if let Some(folder) = folders.clone().find(|folder| !run.is_empty() && folder.id() == run) {
        return Ok(found(folder));
    }
    let trace = Path::new(run).canonicalize().map_err(|_| {
        Failure::usage(format!(
            "`{run}` is neither a run nor a trace file; `jig trace` lists the runs"
        ))
    })?;
    let folder = folders.find(|folder| folder.trace().canonicalize().is_ok_and(|it| it == trace));
    Ok(Found { trace, folder })
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::usage(format!("cannot write `{}`: {error}", path.display()))
}

fn runs() -> Result<PathBuf, Failure> {
    Ok(folders::state()?.join("runs"))
}
