//! The parts of a project that commands may not read, and those that they may not change.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, MutexGuard, PoisonError},
};

use super::{Scratch, Snapshot};
use crate::{Error, error::Context, os};

/// How much of a withheld file is looked at to tell what it holds.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default)]
pub(super) struct Guarded {
    withheld: BTreeSet<PathBuf>,
    frozen: BTreeSet<PathBuf>,
}

impl Guarded {
    pub(super) fn withholding(secrets: Vec<PathBuf>) -> Self {
        Self { withheld: secrets.into_iter().collect(), ..Self::default() }
    }
}

impl Scratch {
    /// The ignored files that were left out because they usually hold secrets, such as `.env`.
    /// Confined commands cannot read the originals either.
    pub fn withheld(&self) -> Vec<PathBuf> {
        self.guarded().withheld.iter().cloned().collect()
    }

    /// Copies in the [withheld](Self::withheld) file at this relative path. Like any ignored file,
    /// it stays out of patches. Any other path is left alone.
    pub fn admit(&self, secret: impl AsRef<Path>) -> Result<(), Error> {
        let (secret, mut guarded) = (secret.as_ref(), self.guarded());
        if guarded.withheld.contains(secret) {
            copy_in(&self.origin().join(secret), &self.root.path().join(secret))
                .context("copy", secret)?;
            guarded.withheld.remove(secret);
        }
        Ok(())
    }

    /// Keeps a file or folder, which need not exist, as it is in the original. Each snapshot first
    /// undoes what has been done there, so no patch can hold it. Case is ignored.
    pub fn freeze(&self, relative: impl AsRef<Path>) {
        self.guarded().frozen.insert(folded(relative.as_ref()));
    }

    /// The start of a withheld file.
    pub(crate) fn peek(&self, secret: &Path) -> String {
        start_of(&self.origin().join(secret))
    }

    /// What `current` must become, if something frozen has changed.
    pub(super) fn with_frozen_put_back(&self, current: &Snapshot) -> Option<Snapshot> {
        let frozen = Some(self.guarded().frozen.clone()).filter(|it| !it.is_empty())?;
        let (original, mut wanted) = (&self.baseline.original, None);
        for path in original.differences(current) {
            let name = folded(path);
            // A link in place of a folder above would choose what is found there.
            if frozen.iter().any(|it| name.starts_with(it) || it.starts_with(&name)) {
                let entries =
                    Arc::make_mut(&mut wanted.get_or_insert_with(|| current.clone()).entries);
                match original.entries.get(path) {
                    Some(entry) => entries.insert(path.to_owned(), entry.clone()),
                    None => entries.remove(path),
                };
            }
        }
        wanted
    }

    pub(super) fn guarded(&self) -> MutexGuard<'_, Guarded> {
        self.guarded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the ignored thing at `relative` in `origin` is a file to withhold.
pub(super) fn is_secret(origin: &Path, relative: &Path) -> bool {
    let path = || origin.join(relative);
    // Many packages carry a bundle of public certificates.
    let is_public = || {
        relative.extension() == Some("pem".as_ref()) && !start_of(&path()).contains("PRIVATE KEY")
    };
    jig_files::is_secret(&relative.to_string_lossy()) && path().is_file() && !is_public()
}

fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn copy_in(source: &Path, destination: &Path) -> io::Result<()> {
    // A command could have put a link there, to lead the write outside.
    if !destination.parent().is_some_and(os::is_real_folder) {
        return Err(io::Error::other("its folder has been moved or replaced"));
    }
    let mut original = fs::File::open(source)?;
    os::remove(destination)?;
    let mut copy = os::create(destination, os::mode(&original.metadata()?))?;
    io::copy(&mut original, &mut copy).map(drop)
}

fn folded(path: &Path) -> PathBuf {
    let names = path.iter().filter(|name| *name != ".");
    names.map(|name| name.to_string_lossy().to_lowercase()).collect()
}
