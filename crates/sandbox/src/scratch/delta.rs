//! The step from one snapshot to the next, small enough to store after every edit.

use std::{io, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Scratch, Snapshot, snapshot::Entry};
use crate::{Error, error::Context, os, patch::stored::Bytes};

/// Enough hexadecimal digits to tell contents apart that nobody has crafted to collide.
const DIGITS: usize = 32;

/// What changed between two snapshots. Of each file it holds only the stretch that differs, so
/// unlike a [`Patch`](crate::Patch) it cannot be shown or undone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Delta(Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Step {
    path: Bytes,
    /// The digest of the old entry, if there was one.
    was: Option<String>,
    now: Option<Splice>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Splice {
    /// `None` for a symlink, whose content is its target.
    mode: Option<u32>,
    /// How many old bytes are kept at the start, and how many at the end.
    keep: (usize, usize),
    between: Bytes,
    digest: String,
}

impl Delta {
    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Snapshot {
    /// A name for these files that is the same in any process and release. Of a mode, it covers only whether the
    /// file is executable.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (path, entry) in self.entries.iter() {
            hasher.update(&os::path_to_bytes(path)).update(b"\0").update(digest(entry).as_bytes());
        }
        hex(hasher.finalize())
    }

    /// These files, less the one at the relative `path`.
    pub(crate) fn without(mut self, path: &Path) -> Self {
        if self.entries.contains_key(path) {
            Arc::make_mut(&mut self.entries).remove(path);
        }
        self
    }

    /// What it takes to get from here to `later`.
    pub(crate) fn delta_to(&self, later: &Self) -> Result<Delta, Error> {
        let step = |path: &Path| {
            let (old, new) = (self.content(path)?, later.content(path)?);
            let now = later.entries.get(path).map(|entry| {
                let (start, end) = common_ends(&old, &new);
                let between = Bytes::new(new.get(start..new.len() - end).unwrap_or_default());
                let mode = if let Entry::File { mode, .. } = entry { Some(*mode) } else { None };
                Splice { mode, keep: (start, end), between, digest: digest(entry) }
            });
            let was = self.entries.get(path).map(digest);
            Ok(Step { path: Bytes::new(&os::path_to_bytes(path)), was, now })
        };
        self.differences(later).into_iter().map(step).collect::<Result<_, _>>().map(Delta)
    }

    fn content(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        match self.entries.get(path) {
            None => {}
            Some(Entry::Link { target }) => bytes = os::path_to_bytes(target),
            Some(Entry::File { content, .. }) => {
                self.store.copy_to(content, &mut bytes).context("read the snapshot of", path)?;
            }
        }
        Ok(bytes)
    }
}

impl Scratch {
    /// Makes the changes of `delta` in the copy, or none: [`Error::Conflict`] if a file is not as the
    /// delta found it, or would not come out as it left it.
    pub(crate) fn advance(&self, delta: &Delta) -> Result<(), Error> {
        let current = self.snapshot()?;
        let mut entries = (*current.entries).clone();
        for Step { path, was, now } in delta.0.iter().cloned() {
            let path =
                path.inner_path().map_err(io::Error::other).context("advance", self.origin())?;
            let conflict = || Error::Conflict { paths: vec![path.clone()] };
            if entries.remove(&path).as_ref().map(digest) != was || path.as_os_str().is_empty() {
                return Err(conflict());
            }
            let Some(Splice { mode, keep: (start, end), between, digest: expected }) = now else {
                continue;
            };
            let (old, between) =
                (current.content(&path)?, between.decode().map_err(|_| conflict())?);
            let ends =
                old.get(..start).zip(old.len().checked_sub(end).and_then(|at| old.get(at..)));
            let bytes =
                ends.map(|(start, end)| [start, &between, end].concat()).ok_or_else(conflict)?;
            let entry = match mode {
                None => Entry::Link { target: os::path_from_bytes(&bytes) },
                Some(mode) => {
                    let content = current.store.add(&*bytes, io::sink()).context("store", &path)?;
                    Entry::File { content, mode: mode & 0o777 }
                }
            };
            if digest(&entry) != expected {
                return Err(conflict());
            }
            entries.insert(path, entry);
        }
        self.restore(&Snapshot { entries: Arc::new(entries), store: current.store })
    }
}

/// The lengths of what two contents share at the start and at the end. No character is split.
fn common_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    let is_inside_character = |at: usize| new.get(at).is_some_and(|byte| byte & 0xC0 == 0x80);
    let mut start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    while start > 0 && is_inside_character(start) {
        start -= 1;
    }
    let backwards = old.iter().rev().zip(new.iter().rev()).take(old.len().min(new.len()) - start);
    let mut end = backwards.take_while(|(a, b)| a == b).count();
    while end > 0 && is_inside_character(new.len() - end) {
        end -= 1;
    }
    (start, end)
}

fn digest(entry: &Entry) -> String {
    match entry {
        Entry::File { content, mode } if mode & 0o100 == 0 => hex(*content),
        Entry::File { content, .. } => format!("x{}", hex(*content)),
        Entry::Link { target } => format!("l{}", hex(blake3::hash(&os::path_to_bytes(target)))),
    }
}

fn hex(hash: blake3::Hash) -> String {
    hash.to_hex().get(..DIGITS).unwrap_or_default().to_owned()
}
