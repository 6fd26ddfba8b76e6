//! The runs or chats that Jig remembers: a folder for each, named so that they sort by time.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Folder, Record, cannot_write};
use crate::{Error, Recording};

/// A folder of runs, or of chats.
///
/// Where a method takes `run` and `root`, it means the run with that id, or the trace at that path,
/// or with `None` the latest run of the project at `root`.
#[derive(Clone, Debug)]
pub struct Store(PathBuf);

/// An earlier run's trace, and its folder if it has one.
pub(super) struct Found {
    pub(super) trace: PathBuf,
    pub(super) folder: Option<Folder>,
}

impl Store {
    /// The store in `folder`, which is made when needed.
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Makes an empty folder, which only its owner can read.
    pub fn create(&self) -> Result<Folder, Error> {
        let prefix =
            format!("{}-", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis());
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let made = fs::create_dir_all(&self.0).and_then(|()| builder.tempdir_in(&self.0));
        made.map(|folder| Folder(folder.keep())).map_err(|error| cannot_write(&self.0, &error))
    }

    /// Every folder, newest first. Of those that share a trace, only the last wrote what it holds.
    pub fn all(&self) -> Vec<Folder> {
        let (mut all, mut seen) = (self.folders().collect::<Vec<_>>(), HashSet::new());
        all.sort_by_cached_key(|folder| std::cmp::Reverse(folder.started()));
        all.retain(|folder| seen.insert(folder.trace()));
        all
    }

    /// The folder with this id.
    pub fn get(&self, id: &str) -> Option<Folder> {
        self.folders().find(|folder| !id.is_empty() && folder.id() == id)
    }

    /// The record of a new run, with its trace in its folder or else at `trace`.
    pub fn record(&self, trace: Option<&Path>) -> Result<Record, Error> {
        Record::create(self, trace)
    }

    /// The record of an earlier run, to show, apply or [replay](crate::Run::replay).
    pub fn read(&self, run: Option<&str>, root: &Path) -> Result<Record, Error> {
        Record::read(self.find(run, root)?)
    }

    /// The record of an earlier run, to [go on with](crate::Run::resume).
    pub fn resume(&self, run: Option<&str>, root: &Path) -> Result<Record, Error> {
        Record::resume(self, self.find(run, root)?)
    }

    fn folders(&self) -> impl Iterator<Item = Folder> + use<> {
        fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| Folder(entry.path()))
    }

    fn find(&self, run: Option<&str>, root: &Path) -> Result<Found, Error> {
        let found = |folder: Folder| {
            folder.check().map(|()| Found { trace: folder.trace(), folder: Some(folder) })
        };
        let Some(run) = run else {
            let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
            let is_here =
                |it: &Folder| Recording::load(it.trace()).is_ok_and(|it| it.root() == root);
            return self.all().into_iter().find(is_here).map(found).ok_or_else(|| {
                Error::Recording(format!("there is no earlier run in `{}`", root.display()))
            })?;
        };
        if let Some(folder) = self.get(run) {
            return found(folder);
        }
        let trace = Path::new(run).canonicalize().map_err(|_| {
            Error::Recording(format!(
                "`{run}` is neither a run nor a trace file; `jig trace` lists the runs"
            ))
        })?;
        let has_it = |it: &Folder| it.trace().canonicalize().is_ok_and(|it| it == trace);
        let folder = self.all().into_iter().find(has_it);
        folder.iter().try_for_each(Folder::check)?;
        Ok(Found { folder, trace })
    }
}
