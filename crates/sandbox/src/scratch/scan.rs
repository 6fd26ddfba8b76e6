//! Finds out what the copy holds now, reading only the files that may have changed.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Scratch, Snapshot,
    links::retarget,
    parallel::spread,
    snapshot::Entry,
    walk::{Folder, Found, Role},
};
use crate::{
    Error,
    error::Context,
    os::{self, Stamp, Time},
};

pub(super) type Stamps = HashMap<OsString, Stamp>;

/// The latest scan, and the metadata that shows whether a file is still as it was then.
pub(super) struct StatCache {
    pub(super) latest: Snapshot,
    pub(super) stamps: Stamps,
    pub(super) taken: Time,
}

impl StatCache {
    fn is_current(&self, path: &Path, stamp: Stamp) -> bool {
        // A file changed in the very tick it was seen in could change again and keep its stamp.
        stamp.changed < self.taken && self.stamps.get(path.as_os_str()) == Some(&stamp)
    }
}

#[derive(Default)]
struct Findings {
    present: Vec<PathBuf>,
    read: Vec<(PathBuf, Stamp, Entry)>,
}

impl Scratch {
    pub(super) fn scan(&self, cache: &mut StatCache) -> Result<Snapshot, Error> {
        let taken = self.home.now().context("write in", self.home())?;
        let parts = spread(vec![Folder::top()], |folder, findings| {
            self.scan_folder(folder, cache, findings)
        })?;

        let (present, read): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|it| (it.present, it.read)).unzip();
        let StatCache { latest: Snapshot { entries, .. }, stamps, .. } = cache;
        for (path, stamp, entry) in read.into_iter().flatten() {
            stamps.insert(path.clone().into(), stamp);
            if entries.get(&path) != Some(&entry) {
                Arc::make_mut(entries).insert(path, entry);
            }
        }
        if entries.len() > present.iter().map(Vec::len).sum() {
            let present: HashSet<_> =
                present.iter().flatten().map(|path| path.as_os_str()).collect();
            Arc::make_mut(entries).retain(|path, _| {
                let is_present = present.contains(path.as_os_str());
                if !is_present {
                    stamps.remove(path.as_os_str());
                }
                is_present
            });
        }
        cache.taken = taken;
        Ok(cache.latest.clone())
    }

    fn scan_folder(
        &self,
        folder: Folder,
        cache: &StatCache,
        findings: &mut Findings,
    ) -> Result<Vec<Folder>, Error> {
        let (rules, mut further) = (&self.baseline.rules, Vec::new());
        for found in rules.list(self.root.path(), folder)? {
            if found.role != Role::Project {
                continue;
            }
            if let Some(inner) = found.inner {
                further.push(inner);
                continue;
            }
            let stamp = Stamp::of(&found.metadata);
            if !cache.is_current(&found.relative, stamp) {
                let entry = match self.read_entry(&found) {
                    Err(error) if rules.may_skip(&error) => continue,
                    other => other.context("read", &found.relative)?,
                };
                findings.read.push((found.relative.clone(), stamp, entry));
            }
            findings.present.push(found.relative);
        }
        Ok(further)
    }

    fn read_entry(&self, found: &Found) -> io::Result<Entry> {
        let path = self.root.path().join(&found.relative);
        if found.metadata.is_symlink() {
            let mut target = fs::read_link(path)?;
            // The copy's own path will lead nowhere once the patch is applied.
            if let Some(folder) = found.relative.parent()
                && target.starts_with(self.root.path())
            {
                target = retarget(self.root.path(), folder, &target);
            }
            let target = self.baseline.relinked.in_origin(&found.relative, &target).to_owned();
            return Ok(Entry::Link { target });
        }
        os::reclaim(&path);
        let content = self.baseline.original.store.add(os::open(&path)?, io::sink())?;
        Ok(Entry::File { content, mode: os::mode(&found.metadata) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // Recent kernels hand out distinct timestamps, so a real rewrite cannot be relied on to tie.
    #[test]
    fn a_stamp_from_the_tick_of_the_scan_is_not_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let latest = Scratch::create_in(folder.path(), folder.path()).unwrap().original();
        let stamp = Stamp::of(&folder.path().metadata().unwrap());
        let mut cache =
            StatCache { latest, stamps: [("a".into(), stamp)].into(), taken: stamp.changed };
        assert!(!cache.is_current("a".as_ref(), stamp));
        cache.taken += 1;
        assert!(cache.is_current("a".as_ref(), stamp));
    }
}
