//! The files that a run leaves, its trace and its patch, and the earlier run that it goes on from.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use jig_agent::Trace;
use jig_sandbox::Patch;

use super::store::Found;
use super::{Decision, Folder, Store, cannot_write};
use crate::{Error, Event, Recording, Run};

const PATCH: &str = "patch.diff";

/// Where a run is written, and the earlier run that it resumes, follows up or replays.
/// A [`Store`] gives one.
#[derive(Debug)]
pub struct Record {
    trace_file: PathBuf,
    /// A trace from elsewhere has none.
    folder: Option<Folder>,
    /// A replay writes nothing.
    trace: Option<Trace>,
    earlier: Option<Earlier>,
}

#[derive(Debug)]
struct Earlier {
    recording: Recording,
    is_own: bool,
    feedback: Option<String>,
}

impl Earlier {
    fn new(recording: Recording, found: &Found) -> Self {
        let is_own = found.folder.as_ref().is_some_and(|folder| folder.vouches_for(&recording));
        Self { recording, is_own, feedback: None }
    }
}

impl Record {
    pub(super) fn create(store: &Store, trace_file: Option<&Path>) -> Result<Self, Error> {
        if let Some(file) = trace_file.filter(|file| holds_something_else(file)) {
            return Err(Error::Setup(format!(
                "`{}` exists and is not a trace, so --trace will not replace it",
                file.display()
            )));
        }
        let folder = store.create()?;
        let trace_file = trace_file.map_or_else(|| folder.trace(), Path::to_owned);
        let trace = Trace::create(&trace_file).map_err(|error| {
            let _ = fs::remove_dir(folder.path());
            cannot_write(&trace_file, &error)
        })?;
        Ok(Self { trace_file, folder: Some(folder), trace: Some(trace), earlier: None })
    }

    pub(super) fn read(found: Found) -> Result<Self, Error> {
        let earlier = Some(Earlier::new(Recording::load(&found.trace)?, &found));
        Ok(Self { trace_file: found.trace, folder: found.folder, trace: None, earlier })
    }

    pub(super) fn resume(store: &Store, found: Found) -> Result<Self, Error> {
        let (recording, trace) = Recording::reopen(&found.trace)?;
        let earlier = Some(Earlier::new(recording, &found));
        let folder = Some(found.folder.map_or_else(|| store.create(), Ok)?);
        Ok(Self { trace_file: found.trace, folder, trace: Some(trace), earlier })
    }

    /// The record of a new run that [starts from](Run::follow_up) the patch of the one that was
    /// [read](Store::read). The other arguments are those of [`Store::record`].
    pub fn follow_up(
        mut self,
        feedback: &str,
        store: &Store,
        trace: Option<&Path>,
    ) -> Result<Self, Error> {
        let feedback = Some(super::checked_text("feedback", feedback)?);
        self.patch()?;
        let read_from = self.trace_file.canonicalize().ok();
        if trace.is_some_and(|file| file.canonicalize().ok() == read_from) {
            let why = "feedback starts a new run, so its trace needs another file";
            return Err(Error::Setup(why.into()));
        }
        let mut record = Self::create(store, trace)?;
        record.earlier = self.earlier.take().map(|earlier| Earlier { feedback, ..earlier });
        Ok(record)
    }

    /// Where the trace is.
    pub fn trace_file(&self) -> &Path {
        &self.trace_file
    }

    /// Where the patch was saved for `git apply`, if the run has ended with one.
    pub fn patch_file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.path().join(PATCH)).filter(|file| file.exists())
    }

    /// The run's folder in the store. A trace that was only read from elsewhere has none.
    pub fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }

    /// The run that was read, or is being resumed or followed up.
    pub fn earlier(&self) -> Option<&Recording> {
        self.earlier.as_ref().map(|earlier| &earlier.recording)
    }

    /// The earlier run's project, if the run is known to be the user's own. Someone else's trace
    /// does not get to say which files are read and written.
    pub fn own_root(&self) -> Option<&Path> {
        self.earlier.as_ref().filter(|it| it.is_own).map(|it| it.recording.root())
    }

    /// The earlier run's patch. Fails unless that run has finished.
    pub fn patch(&self) -> Result<Patch, Error> {
        self.earlier().ok_or_else(|| Error::Recording("that run has not begun".into()))?.patch()
    }

    /// Writes this run's `patch` to the project at `root`, and notes that it was.
    pub fn apply(&self, patch: &Patch, root: &Path) -> Result<(), Error> {
        patch.apply(root)?;
        // The files have been written, and the lack of a note must not deny that.
        let _ = self.folder.as_ref().map(|folder| folder.decide(Decision::Applied));
        Ok(())
    }

    /// Has `run` write this record, without `keys`, and go on from the earlier run if there is one.
    pub(super) fn attach(&self, mut run: Run, keys: &[String]) -> Result<Run, Error> {
        if let Some((trace, folder)) = self.written() {
            let (path, folder) = (trace.path().to_owned(), folder.clone());
            run = run.trace(trace.clone().secrets(keys)).events(move |event: &Event| match event {
                // Without this the run is not listed, but its trace can still be named.
                Event::Started { root, .. } => _ = folder.point_to(&path, Path::new(root)),
                Event::Resumed { .. } => folder.reconsider(),
                _ => {}
            });
        }
        match &self.earlier {
            None => Ok(run),
            Some(Earlier { recording, feedback: Some(feedback), .. }) => {
                run.follow_up(recording, feedback)
            }
            Some(it) if self.trace.is_some() => Ok(run.resume(it.recording.clone())),
            Some(it) => Ok(run.replay(it.recording.clone())),
        }
    }

    /// Saves the patch, so that declining it now does not lose it, and says what could not be kept.
    pub(super) fn finish(&self, patch: &Patch) -> Vec<String> {
        let Some((trace, folder)) = self.written() else { return Vec::new() };
        let file = folder.path().join(PATCH);
        // That of the run before it was resumed.
        let _ = fs::remove_file(&file);
        let saved = (!patch.is_empty())
            .then(|| jig_files::write_atomic(&file, patch.to_string().as_bytes()));
        let unsaved =
            saved.and_then(Result::err).map(|why| format!("cannot save the patch: {why}"));
        let torn = trace.failure().map(|why| format!("the trace is incomplete: {why}"));
        torn.into_iter().chain(unsaved).collect()
    }

    fn written(&self) -> Option<(&Trace, &Folder)> {
        self.trace.as_ref().zip(self.folder.as_ref())
    }
}

/// A trace of any version may be replaced, and so may a device or an empty file.
fn holds_something_else(file: &Path) -> bool {
    if !file.is_file() || file.parent().is_some_and(|it| it == "/dev" || it == "/dev/fd") {
        return false;
    }
    let mut start = Vec::new();
    let read = fs::File::open(file).and_then(|it| it.take(64).read_to_end(&mut start));
    read.is_ok_and(|count| count > 0) && !String::from_utf8_lossy(&start).contains("\"jig-trace\"")
}

impl Drop for Record {
    fn drop(&mut self) {
        // Succeeds only if the folder is empty: the trace went elsewhere, and the run never began.
        let _ = self.written().map(|(_, folder)| fs::remove_dir(folder.path()));
    }
}
