use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
    fmt,
    ops::Bound,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::store::{Hash, Store};
use crate::{
    Error, FileChange, Patch,
    error::Context,
    os,
    patch::{Kind, Version},
};

/// The project's files at one moment. Cheap to clone; equal when names, modes and contents are.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) entries: Arc<Entries>,
    pub(super) store: Arc<Store>,
}

pub(super) type Entries = BTreeMap<PathBuf, Entry>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Entry {
    File { content: Hash, mode: u32 },
    Link { target: PathBuf },
}

impl Snapshot {
    /// The paths whose entries differ between the two, in order.
    pub(super) fn differences<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a Path> {
        let mut paths = BTreeSet::new();
        let (mut ours, mut theirs) =
            (self.entries.iter().peekable(), other.entries.iter().peekable());
        loop {
            let order = match (ours.peek(), theirs.peek()) {
                (None, None) => return paths,
                // Nearly all are equal, which strings tell much faster than paths do.
                (Some((one, _)), Some((two, _))) if one.as_os_str() == two.as_os_str() => {
                    Ordering::Equal
                }
                (Some((one, _)), Some((two, _))) => one.cmp(two),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let (one, two) = (ours.next_if(|_| order.is_le()), theirs.next_if(|_| order.is_ge()));
            if one.map(|(_, entry)| entry) != two.map(|(_, entry)| entry) {
                paths.extend(one.or(two).map(|(path, _)| path.as_path()));
            }
        }
    }

    pub(super) fn changes_to(&self, later: &Self) -> Result<Vec<FileChange>, Error> {
        let mut changes = Vec::new();
        for path in self.differences(later) {
            let (before, after) = (self.version(path)?, later.version(path)?);
            // Of a file's mode, a patch carries only whether it is executable.
            if before != after {
                changes.push(FileChange { path: path.to_owned(), before, after });
            }
        }
        Ok(changes)
    }

    /// These files with `patch` applied, if it was made from the same versions of them.
    pub(super) fn patched(&self, patch: &Patch) -> Result<Self, Error> {
        let mut entries = Entries::clone(&self.entries);
        let mut paths = Vec::new();
        for FileChange { path, before, after } in patch.files() {
            if self.version(path)? != *before {
                paths.push(path.clone());
            }
            let mode = match entries.remove(path) {
                Some(Entry::File { mode, .. }) => mode,
                _ => 0o644,
            };
            let Some(Version { kind, bytes }) = after else { continue };
            let entry = if *kind == Kind::Link {
                Entry::Link { target: os::path_from_bytes(bytes) }
            } else {
                let content = self.store.add_bytes(bytes).context("store", path)?;
                Entry::File { content, mode: kind.mode_from(mode) }
            };
            entries.insert(path.clone(), entry);
        }
        // A new file may stand where a folder has appeared, or the reverse.
        for change in patch.files().iter().filter(|change| change.after.is_some()) {
            let path = change.path();
            let mut later = entries.range::<Path, _>((Bound::Excluded(path), Bound::Unbounded));
            if later.next().is_some_and(|(next, _)| next.starts_with(path))
                || path.ancestors().skip(1).any(|folder| entries.contains_key(folder))
            {
                paths.push(path.to_owned());
            }
        }
        if !paths.is_empty() {
            paths.sort();
            paths.dedup();
            return Err(Error::Conflict { paths });
        }
        Ok(Self { entries: Arc::new(entries), store: Arc::clone(&self.store) })
    }

    pub(super) fn version(&self, path: &Path) -> Result<Option<Version>, Error> {
        Ok(match self.entries.get(path) {
            None => None,
            Some(Entry::Link { target }) => {
                Some(Version { kind: Kind::Link, bytes: os::path_to_bytes(target) })
            }
            Some(Entry::File { content, mode }) => {
                let mut bytes = Vec::new();
                self.store.copy_to(content, &mut bytes).context("read the snapshot of", path)?;
                Some(Version { kind: Kind::of_file(*mode), bytes })
            }
        })
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for Snapshot {}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("files", &self.entries.len()).finish_non_exhaustive()
    }
}
