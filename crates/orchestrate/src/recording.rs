use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jig_agent::{Entry, EventKind, Trace};
use jig_llm::Usage;
use jig_sandbox::Patch;
use serde_json::Value;

use crate::{Error, Event, FollowUp, Status};

/// An earlier run, as its trace tells it: to list, show, apply, [resume](crate::Run::resume),
/// [replay](crate::Run::replay) or [follow up](crate::Run::follow_up).
#[derive(Clone, Debug)]
pub struct Recording {
    path: PathBuf,
    start: Start,
    entries: Vec<Entry<Event>>,
}

#[derive(Clone, Debug)]
struct Start {
    goal: String,
    root: String,
    strategy: String,
    checks: Vec<String>,
    tree: String,
    settings: Value,
    follows: Option<FollowUp>,
}

impl Recording {
    /// Reads the trace at `path`, even one that is being written.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Trace::load_entries(path)
            .and_then(|it| Self::new(path, it))
            .map_err(|error| unreadable(path, &error))
    }

    /// Reads the trace at `path`, and locks it to go on writing it.
    pub fn reopen(path: impl AsRef<Path>) -> Result<(Self, Trace), Error> {
        let path = path.as_ref();
        let reopened =
            Trace::reopen(path).and_then(|(trace, it)| Ok((Self::new(path, it)?, trace)));
        reopened.map_err(|error| unreadable(path, &error))
    }

    /// A trace may hold a false start, so the last start counts.
    fn new(path: &Path, mut entries: Vec<Entry<Event>>) -> io::Result<Self> {
        let start = entries.iter().rposition(|it| matches!(it.event, Event::Started { .. }));
        entries.drain(..start.unwrap_or_default());
        let Some(Event::Started { goal, root, strategy, checks, tree, settings, follows, .. }) =
            entries.first().map(|entry| entry.event.clone())
        else {
            return Err(io::Error::other("the run ended before it had begun; start it again"));
        };
        let start = Start { goal, root, strategy, checks, tree, settings, follows };
        Ok(Self { path: path.canonicalize()?, start, entries })
    }

    /// Where the trace is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every event, with its time.
    pub fn entries(&self) -> &[Entry<Event>] {
        &self.entries
    }

    /// What was asked for.
    pub fn goal(&self) -> &str {
        &self.start.goal
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        Path::new(&self.start.root)
    }

    /// The strategy's name.
    pub fn strategy(&self) -> &str {
        &self.start.strategy
    }

    /// The checks' names.
    pub fn checks(&self) -> &[String] {
        &self.start.checks
    }

    /// What the run was last given as its [settings](crate::Run::settings).
    pub fn settings(&self) -> &Value {
        let mut changes = self.entries.iter().filter_map(|entry| match &entry.event {
            Event::Resumed { settings } if !settings.is_null() => Some(settings),
            _ => None,
        });
        changes.next_back().unwrap_or(&self.start.settings)
    }

    /// What the user said of the runs that this one follows up, oldest first.
    pub fn feedback(&self) -> &[String] {
        self.follows().map_or(&[], |it| &it.feedback)
    }

    /// How it ended. `None` if it was killed, or is still going.
    pub fn status(&self) -> Option<Status> {
        self.ending().map(|(status, ..)| status)
    }

    /// The patch that it ended with. [Applying](Patch::apply) it checks that its files have not
    /// changed meanwhile.
    pub fn patch(&self) -> Result<Patch, Error> {
        let refuse = |why: &str| Err(Error::Recording(why.to_owned()));
        let Some((_, patch, _)) = self.ending() else {
            return refuse("that run has not finished; resume it first");
        };
        if adds_hidden_key(patch) {
            return refuse("that run's patch adds a key, which its trace does not hold");
        }
        Ok(patch.clone())
    }

    /// What the models have taken so far.
    pub fn usage(&self) -> Usage {
        let totals = self.entries.iter().filter_map(|entry| match &entry.event {
            Event::Finished { usage, .. } => Some(*usage),
            Event::Agent(event) => match event.kind {
                EventKind::Replied { spent, .. } | EventKind::Halted { spent, .. } => Some(spent),
                _ => None,
            },
            _ => None,
        });
        totals.max_by_key(Usage::total).unwrap_or_default()
    }

    /// How long it has worked.
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.entries.last().map_or(0, |entry| entry.at_ms))
    }

    pub(crate) fn tree(&self) -> &str {
        &self.start.tree
    }

    pub(crate) fn follows(&self) -> Option<&FollowUp> {
        self.start.follows.as_ref()
    }

    pub(crate) fn ending(&self) -> Option<(Status, &Patch, &str)> {
        match &self.entries.last()?.event {
            Event::Finished { status, changes, summary, .. } => Some((*status, changes, summary)),
            _ => None,
        }
    }
}

/// A run's status as a word, or else `running` or `unfinished`.
pub fn state_of(recording: &Recording) -> String {
    match recording.status() {
        Some(status) => status.to_string(),
        None if Trace::is_in_use(&recording.path) => "running".into(),
        None => "unfinished".into(),
    }
}

/// Whether a patch from a trace would write the mark of a hidden key where the key belongs.
pub(crate) fn adds_hidden_key(patch: &Patch) -> bool {
    let hidden = |bytes: Option<&[u8]>| {
        String::from_utf8_lossy(bytes.unwrap_or_default()).matches(Trace::HIDDEN).count()
    };
    patch.files().iter().any(|it| hidden(it.after()) > hidden(it.before()))
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Recording(format!("cannot use the trace `{}`: {error}", path.display()))
}
