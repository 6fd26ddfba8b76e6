mod copy;
mod delta;
mod git;
mod home;
mod links;
mod paths;
mod restore;
mod snapshot;
mod store;
mod walk;

use std::{
    collections::{HashMap, HashSet},
    fmt, fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use jig_files::Root;

use self::{
    copy::{Source, copy_tree},
    home::Home,
    links::Relinked,
    snapshot::{Entries, Entry},
    store::{Hash, Store},
    walk::{Found, Next, Role, Rules},
};
pub use self::{delta::Delta, snapshot::Snapshot};
use crate::{
    Error, Patch,
    error::Context,
    os::{self, Stamp, Time},
};

/// Restoring an ignore file can uncover files to remove, among them further ignore files.
const RESTORE_PASSES: usize = 8;

/// A disposable copy of a working tree, uncommitted and untracked files included. Removed on drop.
///
/// | In the origin | In the copy | In snapshots and patches |
/// | --- | --- | --- |
/// | Files that are tracked, or not ignored | copied | yes |
/// | Ignored files | copied, or linked if very large | no |
/// | Dependencies (`.venv`, `node_modules`) | linked | no |
/// | Caches (`target`, `__pycache__`) and `.git` | left out | no |
///
/// The methods block while they work on the disk.
pub struct Scratch {
    root: Root,
    temp_dir: PathBuf,
    baseline: Arc<Baseline>,
    /// Also keeps a snapshot from seeing half of a restore.
    cache: Mutex<StatCache>,
    home: Home,
}

/// What was learned from the origin. Duplicates share it.
struct Baseline {
    origin: Root,
    /// The origin's place within its repository.
    repository_prefix: PathBuf,
    original: Snapshot,
    folders: HashSet<PathBuf>,
    rules: Rules,
    relinked: Relinked,
}

type Seen = HashMap<PathBuf, (Stamp, Hash)>;

/// Saves reading the files whose metadata shows that they have not changed.
struct StatCache {
    seen: Seen,
    taken: Time,
}

impl StatCache {
    fn content(&self, path: &Path, stamp: Stamp) -> Option<Hash> {
        // A file changed in the very tick it was seen in could change again and keep its stamp.
        let (seen, content) = self.seen.get(path)?;
        (*seen == stamp && stamp.changed < self.taken).then_some(*content)
    }
}

impl Scratch {
    /// Copies the folder `origin` into a new private folder under `parent`, which is made if missing.
    ///
    /// Also removes the scratch trees that killed processes left under `parent`.
    pub fn create(origin: &Path, parent: &Path) -> Result<Self, Error> {
        let origin = Root::new(origin)?;
        let (home, root) = make_home(parent, &origin)?;
        let store = Arc::new(Store::create(home.path()).context("write in", parent)?);
        let rules = Rules::for_origin(origin.path());
        let copied = copy_tree(Source::Origin, origin.path(), root.path(), &rules, &store)?;

        let prefix = git::top(origin.path()).and_then(|top| origin.path().strip_prefix(top).ok());
        let baseline = Baseline {
            repository_prefix: prefix.map(Path::to_owned).unwrap_or_default(),
            origin,
            rules: rules.for_copy(copied.entries.keys().cloned().collect(), copied.ignored),
            original: Snapshot { entries: Arc::new(copied.entries), store },
            folders: copied.folders,
            relinked: copied.relinked,
        };
        Self::assemble(home, root, Arc::new(baseline), copied.seen)
    }

    /// An independent scratch tree with the same origin, original and current content, for trying
    /// things in parallel. It starts without build caches.
    pub fn duplicate(&self) -> Result<Self, Error> {
        let _no_restore = self.lock();
        let Baseline { origin, rules, original, .. } = &*self.baseline;
        let (home, root) = make_home(self.home().parent().unwrap_or(self.home()), origin)?;
        let copied =
            copy_tree(Source::Scratch, self.root.path(), root.path(), rules, &original.store)?;
        Self::assemble(home, root, Arc::clone(&self.baseline), copied.seen)
    }

    /// The copy, where all work happens.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The canonical path of the folder that was copied.
    pub fn origin(&self) -> &Path {
        self.baseline.origin.path()
    }

    /// A folder outside the copy that commands may write in, for reports and temporary files.
    pub fn temp_dir(&self) -> &Path {
        &self.temp_dir
    }

    /// The project's files as they were copied.
    pub fn original(&self) -> Snapshot {
        self.baseline.original.clone()
    }

    /// The project's files as they are now. Reads only the files that may have changed.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.scan(&mut self.lock())
    }

    /// Puts the project's files back as they were in `snapshot`, leaving ignored files and caches.
    ///
    /// Each file it rewrites gets a fresh modification time, so that build tools notice.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<(), Error> {
        let mut cache = self.lock();
        restore::make_real_folder(self.root.path()).context("restore", self.root.path())?;
        for _ in 0..RESTORE_PASSES {
            let current = self.scan(&mut cache)?;
            self.rewrite(&current, snapshot)?;
            if !current.differences(snapshot).iter().any(|path| path.ends_with(".gitignore")) {
                break;
            }
        }
        Ok(())
    }

    /// Everything that has changed since the copy was made.
    pub fn patch(&self) -> Result<Patch, Error> {
        self.patch_between(&self.baseline.original, &self.snapshot()?)
    }

    /// What turns the snapshot `from` into the snapshot `to`.
    pub fn patch_between(&self, from: &Snapshot, to: &Snapshot) -> Result<Patch, Error> {
        Ok(Patch::new(from.changes_to(to)?, self.baseline.repository_prefix.clone()))
    }

    /// Applies `patch` to the copy as it is now, or fails with [`Error::Conflict`].
    pub fn apply(&self, patch: &Patch) -> Result<(), Error> {
        self.restore(&self.snapshot()?.patched(patch)?)
    }

    /// Makes the copy the original plus `patch`, whatever it was before.
    ///
    /// Fails with [`Error::Conflict`], changing nothing, if the patch was made from other versions
    /// of its files.
    pub fn reset_to(&self, patch: &Patch) -> Result<(), Error> {
        self.restore(&self.baseline.original.patched(patch)?)
    }

    /// The folder that holds both the copy and the temporary folder.
    pub(crate) fn home(&self) -> &Path {
        self.home.path()
    }

    fn assemble(
        home: Home,
        root: Root,
        baseline: Arc<Baseline>,
        seen: Seen,
    ) -> Result<Self, Error> {
        let temp_dir = home.path().join("tmp");
        fs::create_dir(&temp_dir).context("create", &temp_dir)?;
        let taken = home.now().context("write in", home.path())?;
        Ok(Self { root, temp_dir, baseline, cache: Mutex::new(StatCache { seen, taken }), home })
    }

    fn lock(&self) -> MutexGuard<'_, StatCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn scan(&self, cache: &mut StatCache) -> Result<Snapshot, Error> {
        let Baseline { rules, original, .. } = &*self.baseline;
        let taken = self.home.now().context("write in", self.home())?;
        let mut entries = Entries::new();
        let mut seen = Seen::with_capacity(cache.seen.len());
        rules.walk(self.root.path(), |found| {
            if found.role != Role::Project {
                return Ok(Next::Pass);
            }
            if !found.metadata.is_dir() {
                let entry = match self.read_entry(found, cache) {
                    Err(error) if rules.may_skip(&error) => return Ok(Next::Pass),
                    other => other.context("read", &found.relative)?,
                };
                if let Entry::File { content, .. } = entry {
                    seen.insert(found.relative.clone(), (Stamp::of(&found.metadata), content));
                }
                entries.insert(found.relative.clone(), entry);
            }
            Ok(Next::Enter)
        })?;
        *cache = StatCache { seen, taken };
        Ok(Snapshot { entries: Arc::new(entries), store: Arc::clone(&original.store) })
    }

    fn read_entry(&self, found: &Found, cache: &StatCache) -> io::Result<Entry> {
        if found.metadata.is_symlink() {
            let target = fs::read_link(&found.path)?;
            let target = self.baseline.relinked.in_origin(&found.relative, &target).to_owned();
            return Ok(Entry::Link { target });
        }
        let content = match cache.content(&found.relative, Stamp::of(&found.metadata)) {
            Some(content) => content,
            None => {
                os::reclaim(&found.path);
                self.baseline.original.store.add(os::open(&found.path)?, io::sink())?
            }
        };
        Ok(Entry::File { content, mode: os::mode(&found.metadata) })
    }
}

fn make_home(parent: &Path, origin: &Root) -> Result<(Home, Root), Error> {
    let home = Home::create(parent).context("make a scratch tree in", parent)?;
    // The copy keeps the project's name, which some tools take for the package's.
    let name = origin.path().file_name().unwrap_or("project".as_ref());
    let tree = home.path().join("tree").join(name);
    fs::create_dir_all(&tree).context("create", &tree)?;
    Ok((home, Root::new(tree)?))
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch")
            .field("root", &self.root.path())
            .field("origin", &self.origin())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // Recent kernels hand out distinct timestamps, so a real rewrite cannot be relied on to tie.
    #[test]
    fn a_stamp_from_the_tick_of_the_scan_is_not_trusted() {
        let stamp = Stamp::of(&tempfile::tempfile().unwrap().metadata().unwrap());
        let (path, content) = (Path::new("a"), blake3::hash(b"a"));
        let taken_at = |taken| StatCache { seen: [(path.into(), (stamp, content))].into(), taken };
        assert_eq!(taken_at(stamp.changed).content(path, stamp), None);
        assert_eq!(taken_at(stamp.changed + 1).content(path, stamp), Some(content));
    }
}
