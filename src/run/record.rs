//! The files that a run leaves, its trace and its patch, and the earlier run that it goes on from.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use jig_agent::Trace;
use jig_orchestrate::{Event, Recording, Run};
use jig_sandbox::Patch;

use crate::failure::Failure;
use crate::terminal::Terminal;
use crate::trace::store::{self, Folder, Found};

pub(crate) struct Record {
    pub(crate) trace_file: PathBuf,
    /// A replay writes nothing.
    written: Option<(Trace, Folder)>,
    earlier: Option<Earlier>,
}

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
    /// The record of a new run.
    pub(crate) fn create(trace_file: Option<&Path>) -> Result<Self, Failure> {
        if let Some(file) = trace_file.filter(|file| holds_something_else(file)) {
            return Err(Failure::usage(format!(
                "`{}` exists and is not a trace, so --trace will not replace it",
                file.display()
            )));
        }
        let folder = Folder::create()?;
        let trace_file = trace_file.map_or_else(|| folder.trace(), Path::to_owned);
        let trace = Trace::create(&trace_file).map_err(|error| {
            let _ = fs::remove_dir(folder.path());
            store::cannot_write(&trace_file, &error)
        })?;
        Ok(Self { trace_file, written: Some((trace, folder)), earlier: None })
    }

    /// The record of an earlier run, to go on writing. See [`store::find`] for `run`.
    pub(crate) fn resume(run: Option<&str>, root: &Path) -> Result<Self, Failure> {
        let found = store::find(run, root)?;
        let (recording, trace) = Recording::reopen(&found.trace).map_err(Failure::usage)?;
        let earlier = Some(Earlier::new(recording, &found));
        let folder = found.folder.map_or_else(Folder::create, Ok)?;
        Ok(Self { trace_file: found.trace, written: Some((trace, folder)), earlier })
    }

    /// The record of a new run that starts from an earlier one's patch.
    pub(crate) fn follow_up(
        run: Option<&str>,
        root: &Path,
        feedback: &str,
        trace_file: Option<&Path>,
    ) -> Result<Self, Failure> {
        if feedback.trim().is_empty() {
            return Err(Failure::usage("the feedback is empty"));
        }
        let mut read = Self::replay(run, root)?;
        let read_from = read.trace_file.canonicalize().ok();
        if trace_file.is_some_and(|file| file.canonicalize().ok() == read_from) {
            return Err(Failure::usage(
                "feedback starts a new run, so its trace needs another file",
            ));
        }
        let feedback = Some(feedback.trim().to_owned());
        let mut record = Self::create(trace_file)?;
        record.earlier = read.earlier.take().map(|earlier| Earlier { feedback, ..earlier });
        Ok(record)
    }

    /// The record of a finished run, to read alone.
    pub(crate) fn replay(run: Option<&str>, root: &Path) -> Result<Self, Failure> {
        let found = store::find(run, root)?;
        let recording = Recording::read(&found.trace).map_err(Failure::usage)?;
        recording.patch().map_err(Failure::usage)?;
        let earlier = Some(Earlier::new(recording, &found));
        Ok(Self { trace_file: found.trace, written: None, earlier })
    }

    /// The run that is being resumed, followed up or replayed.
    pub(crate) fn earlier(&self) -> Option<&Recording> {
        self.earlier.as_ref().map(|earlier| &earlier.recording)
    }

    /// The earlier run's project, if the run is known to be the user's own. Someone else's trace
    /// does not get to say which files are read and written.
    pub(crate) fn own_root(&self) -> Option<&Path> {
        self.earlier.as_ref().filter(|it| it.is_own).map(|it| it.recording.root())
    }

    /// Has `run` write this record, without `keys`, and go on from the earlier run if there is one.
    pub(crate) fn attach(&self, mut run: Run, keys: &[String]) -> Result<Run, Failure> {
        if let Some((trace, folder)) = &self.written {
            let (path, folder) = (trace.path().to_owned(), folder.clone());
            run = run.trace(trace.clone().hiding(keys)).events(move |event: &Event| {
                if let Event::Started { root, .. } = event {
                    // Without this the run is not listed, but its trace can still be named.
                    let _ = folder.point_to(&path, Path::new(root));
                }
            });
        }
        match &self.earlier {
            None => Ok(run),
            Some(Earlier { recording, feedback: Some(feedback), .. }) => {
                run.follow_up(recording, feedback).map_err(Failure::usage)
            }
            Some(it) if self.written.is_some() => Ok(run.resume(it.recording.clone())),
            Some(it) => Ok(run.replay(it.recording.clone())),
        }
    }

    /// Saves the patch, if there is one, so that declining it now does not lose it.
    pub(crate) fn finish(&self, patch: &Patch, terminal: &Terminal) -> Option<PathBuf> {
        let (trace, folder) = self.written.as_ref()?;
        if let Some(why) = trace.failure() {
            terminal.warn(&format!("the trace is incomplete: {why}"));
        }
        if patch.is_empty() {
            return None;
        }
        let file = folder.path().join("patch.diff");
        let written = fs::write(&file, patch.to_string());
        written
            .inspect_err(|error| terminal.warn(&format!("cannot save the patch: {error}")))
            .ok()?;
        Some(file)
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
        let _ = self.written.as_ref().map(|(_, folder)| fs::remove_dir(folder.path()));
    }
}
