mod copy;
pub(crate) mod delta;
mod git;
mod guarded;
mod home;
#[cfg(target_os = "linux")]
mod layers;
mod lend;
mod links;
mod merge;
mod parallel;
mod paths;
mod restore;
mod scan;
mod snapshot;
mod store;
mod walk;

use std::{
    collections::HashSet,
    fmt, fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use jig_files::Root;

use self::{
    copy::{Copier, Source},
    guarded::Guarded,
    home::Home,
    lend::{Lender, Loans},
    links::Relinked,
    scan::{Stamps, StatCache},
    store::Store,
    walk::Rules,
};
#[cfg(target_os = "linux")]
pub(crate) use self::{layers::Layer, lend::ORIGIN_LINK};
pub use self::{merge::Merged, snapshot::Snapshot};
use crate::{Error, Patch, error::Context, run::environment};

/// Restoring an ignore file can uncover files to remove, among them further ignore files.
const RESTORE_PASSES: usize = 8;

/// A disposable copy of a working tree, uncommitted and untracked files included. Removed on drop.
///
/// | In the origin | In the copy | In snapshots and patches |
/// | --- | --- | --- |
/// | Files that are tracked, or not ignored | copied | yes |
/// | Ignored files | copied, or lent if very large | no |
/// | Ignored files that usually hold secrets | [withheld](Self::withheld) | no |
/// | Dependencies (`.venv`, `node_modules`) and build caches (`target`) | lent | no |
/// | `.git`, `__pycache__` | left out | no |
///
/// Confined commands can use what is lent, and cannot change the original.
///
/// The methods block while they work on the disk.
pub struct Scratch {
    root: Root,
    temp_dir: PathBuf,
    baseline: Arc<Baseline>,
    /// Also keeps a snapshot from seeing half of a restore.
    cache: Mutex<StatCache>,
    guarded: Mutex<Guarded>,
    #[cfg(target_os = "linux")]
    layers: layers::InUse,
    home: Home,
}

/// What was learned from the origin. Duplicates share it.
#[derive(Clone)]
struct Baseline {
    origin: Root,
    /// The origin's place within its repository.
    repository_prefix: PathBuf,
    original: Snapshot,
    folders: HashSet<PathBuf>,
    rules: Rules,
    relinked: Relinked,
    loans: Loans,
    git_folders: Vec<PathBuf>,
    is_detached: bool,
}

impl Scratch {
    /// Copies the folder `origin` into the system's temporary folder. See [`Self::create_in`].
    pub fn create(origin: impl AsRef<Path>) -> Result<Self, Error> {
        Self::create_in(origin, std::env::temp_dir())
    }

    /// Copies the folder `origin` into a new private folder under `parent`, which is made if missing.
    ///
    /// Also removes the scratch trees that killed processes left under `parent`.
    pub fn create_in(origin: impl AsRef<Path>, parent: impl AsRef<Path>) -> Result<Self, Error> {
        Self::copy(origin.as_ref(), parent.as_ref())
    }

    fn copy(origin: &Path, parent: &Path) -> Result<Self, Error> {
        let origin = Root::new(origin)?;
        let (home, root) = make_home(parent, &origin)?;
        let store = Arc::new(Store::create(home.path()).context("write in", parent)?);
        let rules = Rules::for_origin(origin.path());
        let (from, to) = (origin.path(), root.path());
        let copied = Copier { source: Source::Origin, from, to, rules: &rules, store: &store }
            .copy_tree()?;
        Lender { origin: from, root: to, home: home.path() }.lend(&copied.loans)?;

        let top = git::top(from);
        let prefix = top.and_then(|top| from.strip_prefix(top).ok());
        let original = Snapshot { entries: Arc::new(copied.entries.into_iter().collect()), store };
        let baseline = Baseline {
            repository_prefix: prefix.map(Path::to_owned).unwrap_or_default(),
            git_folders: top.map(git::folders).unwrap_or_default(),
            origin,
            rules: rules.for_copy(original.entries.keys(), copied.ignored),
            original: original.clone(),
            folders: copied.folders,
            relinked: copied.relinked,
            loans: copied.loans,
            is_detached: false,
        };
        let guarded = Guarded::withholding(copied.secrets);
        Self::assemble(home, root, Arc::new(baseline), original, copied.stamps, guarded)
    }

    /// An independent scratch tree with the same origin, original and current content, for trying
    /// things in parallel. Its dependencies and build caches start as the origin's.
    pub fn duplicate(&self) -> Result<Self, Error> {
        let _no_restore = self.lock();
        let Baseline { origin, rules, original: Snapshot { store, .. }, loans, .. } =
            &*self.baseline;
        let (home, root) = make_home(self.parent(), origin)?;
        let (from, to) = (self.root.path(), root.path());
        let copied =
            Copier { source: Source::Scratch(loans), from, to, rules, store }.copy_tree()?;
        Lender { origin: origin.path(), root: to, home: home.path() }.lend(&copied.loans)?;
        let entries = Arc::new(copied.entries.into_iter().collect());
        let latest = Snapshot { entries, store: Arc::clone(store) };
        let guarded = self.guarded().clone();
        Self::assemble(home, root, Arc::clone(&self.baseline), latest, copied.stamps, guarded)
    }

    /// Takes the copy as it is now for the original, as when a task starts from another commit.
    ///
    /// Patches then start from here, and their paths from the root. Confined commands can no longer
    /// read the origin, except for what is lent. Duplicates made later are detached too.
    pub fn detach(mut self) -> Result<Self, Error> {
        let original = self.snapshot()?;
        let root = self.root.path();
        let baseline = Arc::make_mut(&mut self.baseline);
        baseline.folders.retain(|folder| root.join(folder).is_dir());
        baseline.rules.pin_only(original.entries.keys());
        baseline.original = original;
        baseline.repository_prefix = PathBuf::new();
        baseline.is_detached = true;
        Ok(self)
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

    /// Whether a file at this relative path would be in snapshots and the patch. It need not exist.
    pub fn holds(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        path.is_relative() && self.baseline.rules.would_hold(self.root.path(), path)
    }

    /// The project's files as they were copied.
    pub fn original(&self) -> Snapshot {
        self.baseline.original.clone()
    }

    /// The project's files as they are now. Reads only the files that may have changed.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut cache = self.lock();
        let current = self.scan(&mut cache)?;
        let Some(wanted) = self.with_frozen_put_back(&current) else { return Ok(current) };
        self.rewrite(&current, &wanted)?;
        self.scan(&mut cache)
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

    /// The folder that this tree was made in.
    pub(crate) fn parent(&self) -> &Path {
        self.home().parent().unwrap_or(self.home())
    }

    pub(crate) fn is_detached(&self) -> bool {
        self.baseline.is_detached
    }

    /// The things in the origin that the copy leads to.
    pub(crate) fn lent(&self) -> impl Iterator<Item = PathBuf> {
        self.baseline.loans.keys().map(|relative| self.origin().join(relative))
    }

    /// Where the project's repository keeps its history and configuration.
    pub(crate) fn git_folders(&self) -> &[PathBuf] {
        &self.baseline.git_folders
    }

    fn assemble(
        home: Home,
        root: Root,
        baseline: Arc<Baseline>,
        latest: Snapshot,
        stamps: Stamps,
        guarded: Guarded,
    ) -> Result<Self, Error> {
        let temp_dir = home.path().join("tmp");
        fs::create_dir(&temp_dir).context("create", &temp_dir)?;
        let taken = home.now().context("write in", home.path())?;
        let scratch = Self {
            root,
            temp_dir,
            baseline,
            cache: Mutex::new(StatCache { latest, stamps, taken }),
            guarded: Mutex::new(guarded),
            #[cfg(target_os = "linux")]
            layers: layers::InUse::default(),
            home,
        };
        environment::install_python_hook(&scratch).context("write in", scratch.home())?;
        Ok(scratch)
    }

    fn lock(&self) -> MutexGuard<'_, StatCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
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
