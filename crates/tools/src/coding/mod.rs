//! The built-in tools for working on a project.

mod access;
mod command;
mod context;
mod edit;
mod list;
mod outline;
mod read;
mod redact;
mod search;
mod seen;
mod stale;
mod symbol;
mod toolset;
mod view;
mod write;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jig_context::Index;
use jig_edit::gate::{Gate, Gates};
use jig_files::Root;
use jig_sandbox::{Command, Sandbox, Scratch};

use self::access::Access;
use self::command::Outputs;
use self::seen::Seen;
pub use self::view::View;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(300);

/// A project's files, and the tools with which a model works on them.
///
/// ```
/// use jig_tools::{Role, Workbench};
/// use serde_json::json;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), jig_tools::Error> {
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("fees.py"), "rate = 2\n")?;
/// let tools = Workbench::on(jig_files::Root::new(folder.path())?).tools_for(Role::Explorer);
///
/// assert_eq!(tools.call("read_file", json!({"path": "fees.py"})).await?.text(), "1|rate = 2\n");
/// assert!(tools.call("delete_file", json!({"path": "fees.py"})).await.is_err());
/// # Ok(())
/// # }
/// ```
///
/// It remembers what it has shown, and clones share that memory. Give each conversation a
/// [`fresh`](Self::fresh) one.
#[derive(Clone)]
pub struct Workbench {
    root: Root,
    workshop: Option<Workshop>,
    gates: Gates,
    view: View,
    access: Access,
    checks: Vec<Command>,
    command_timeout: Duration,
    index: Arc<Mutex<Option<Index>>>,
    index_cache: Option<PathBuf>,
    seen: Arc<Mutex<Seen>>,
    outputs: Arc<Mutex<Outputs>>,
}

/// Where commands can run.
#[derive(Clone)]
struct Workshop {
    scratch: Arc<Scratch>,
    sandbox: Arc<dyn Sandbox>,
}

impl Workbench {
    /// Files are read and written in `scratch`, behind the default gates; commands run in `sandbox`.
    pub fn new(scratch: impl Into<Arc<Scratch>>, sandbox: impl Sandbox + 'static) -> Self {
        let scratch: Arc<Scratch> = scratch.into();
        let (root, sandbox) = (scratch.root().clone(), Arc::new(sandbox));
        Self { workshop: Some(Workshop { scratch, sandbox }), ..Self::on(root) }
    }

    /// Only the file tools, which write straight to `root`.
    pub fn on(root: Root) -> Self {
        Self {
            root,
            workshop: None,
            gates: Gates::default(),
            view: View::default(),
            access: Access::default(),
            checks: Vec::new(),
            command_timeout: COMMAND_TIMEOUT,
            index: Arc::default(),
            index_cache: None,
            seen: Arc::default(),
            outputs: Arc::default(),
        }
    }

    /// The same files and settings for another conversation, which has been shown nothing.
    #[must_use]
    pub fn fresh(&self) -> Self {
        Self { seen: Arc::default(), outputs: Arc::default(), ..self.clone() }
    }

    /// Adds a gate that every edit and new file must pass.
    #[must_use]
    pub fn gate(mut self, gate: impl Gate + 'static) -> Self {
        self.gates = self.gates.refuse(gate);
        self
    }

    /// Replaces the gates.
    #[must_use]
    pub fn gates(self, gates: Gates) -> Self {
        Self { gates, ..self }
    }

    /// Sets how lines are shown, and with that the form of edit that is offered.
    #[must_use]
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Opens files that usually hold secrets. Each pattern is a path from the root, a folder, or a
    /// glob such as `**/*.pem`.
    ///
    /// Those that the scratch tree [withholds](Scratch::withheld) are copied into it, for every
    /// command to read. One that cannot be copied stays withheld.
    #[must_use]
    pub fn allow_secrets(mut self, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        patterns.into_iter().for_each(|pattern| self.access.allow_secret(pattern.as_ref()));
        if let Some(Workshop { scratch, .. }) = &self.workshop {
            for path in scratch.withheld() {
                if !self.access.is_secret(&path.to_string_lossy()) {
                    let _ = scratch.admit(&path);
                }
            }
        }
        self
    }

    /// Shuts the file tools out of a file or folder, which need not exist.
    ///
    /// The scratch tree [freezes](Scratch::freeze) it, so no command's change there lasts.
    #[must_use]
    pub fn close(mut self, path: impl AsRef<str>) -> Self {
        let path = path.as_ref();
        self.access.close(&self.root, path);
        if let Some(Workshop { scratch, .. }) = &self.workshop {
            scratch.freeze(self.root.relative(path).as_deref().unwrap_or(path));
        }
        self
    }

    /// Sets the commands that a reviewer's `run_checks` runs.
    #[must_use]
    pub fn checks(self, checks: impl IntoIterator<Item = Command>) -> Self {
        Self { checks: checks.into_iter().collect(), ..self }
    }

    /// Sets how long `run_command` lets a command run. The default is five minutes.
    #[must_use]
    pub fn command_timeout(self, command_timeout: Duration) -> Self {
        Self { command_timeout, ..self }
    }

    /// Stores the index that lookups use in `folder`, so that the next process starts with it.
    #[must_use]
    pub fn index_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { index_cache: Some(folder.into()), ..self }
    }

    /// The lines that the tools have shown in full and that have not changed since, by path.
    ///
    /// They count from 1, as each file now stands.
    pub fn shown(&self) -> BTreeMap<String, Vec<RangeInclusive<usize>>> {
        lock(&self.seen).lines(|path| Some(self.root.read_text(path).ok()?.into_string()))
    }

    /// Asks the index, once it has caught up with the files.
    fn with_index<T>(&self, ask: impl FnOnce(&Index) -> T) -> T {
        let mut index = lock(&self.index);
        index.iter_mut().for_each(Index::refresh);
        ask(index.get_or_insert_with(|| match &self.index_cache {
            Some(folder) => Index::cached(&self.root, folder),
            None => Index::build(&self.root),
        }))
    }
}

impl std::fmt::Debug for Workbench {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Workbench").field("root", &self.root).field("view", &self.view))
            .finish_non_exhaustive()
    }
}

/// A call that panicked must not take the later ones with it.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
