//! Reports on an original tree, kept on disk from one run to the next.
//!
//! No key can cover all that a check depends on, so none is relied on for that: whatever did not
//! pass is run again before a report is used. A stale report can then hold only passes, and a pass
//! before a change is never what verifies it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jig_sandbox::{Command, Sandbox, Scratch};
use serde::{Deserialize, Serialize};

use crate::{Check, Report};

const VERSION: u32 = 1;
const MOST_ENTRIES: usize = 100;
const VARIABLES: &[&str] =
    &["GOFLAGS", "NODE_OPTIONS", "PATH", "PYTHONPATH", "RUSTFLAGS", "VIRTUAL_ENV"];
/// Installing a package changes one of these.
const INSTALLED: &[&str] = &["node_modules", "node_modules/.package-lock.json", ".venv", "venv"];

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    report: Report,
}

pub(crate) struct Cache<'a> {
    folder: &'a Path,
    /// Has read all that the checks share.
    shared: blake3::Hasher,
}

impl<'a> Cache<'a> {
    pub(crate) fn new(folder: &'a Path, sandbox: &dyn Sandbox, scratch: &Scratch) -> Self {
        let mut shared = blake3::Hasher::new();
        let variables = VARIABLES.iter().map(|name| Command::new("").variable(name, scratch));
        let variables = scratch.relativize(&format!("{:?}", variables.collect::<Vec<_>>()));
        let changed = |path| fs::metadata(scratch.origin().join(path)).ok()?.modified().ok();
        let installed: Vec<_> = INSTALLED.iter().map(changed).collect();
        let setting = (env!("CARGO_PKG_VERSION"), sandbox, scratch.origin(), variables, installed);
        shared.update(format!("{setting:?}").as_bytes());
        for path in scratch.root().files() {
            let mut content = blake3::Hasher::new();
            let file = fs::File::open(scratch.root().path().join(&path));
            let size = file.and_then(|mut file| io::copy(&mut file, &mut content)).ok();
            shared.update(format!("{path:?} {size:?} {}", content.finalize()).as_bytes());
        }
        Self { folder, shared }
    }

    /// `None` if there is none, or if it is damaged or of another version.
    pub(crate) fn load(&self, check: &dyn Check) -> Option<Report> {
        let stored: Stored = serde_json::from_slice(&fs::read(self.file(check)).ok()?).ok()?;
        (stored.version == VERSION && stored.report.check == check.name()).then_some(stored.report)
    }

    pub(crate) fn store(&self, check: &dyn Check, report: &Report) -> io::Result<()> {
        fs::create_dir_all(self.folder)?;
        let stored = Stored { version: VERSION, report: report.clone() };
        jig_files::write_atomic(self.file(check), &serde_json::to_vec(&stored)?)?;

        let entries = fs::read_dir(self.folder)?.flatten().map(|entry| entry.path());
        let mut own: Vec<_> =
            entries.filter(|it| it.extension() == Some("baseline".as_ref())).collect();
        own.sort_by_cached_key(|path| fs::metadata(path).and_then(|it| it.modified()).ok());
        own.iter().rev().skip(MOST_ENTRIES).try_for_each(fs::remove_file)
    }

    fn file(&self, check: &dyn Check) -> PathBuf {
        let key = self.shared.clone().update(format!("{:?}", check.name()).as_bytes()).finalize();
        self.folder.join(format!("{key}.baseline"))
    }
}
