//! Changes to several files that land together or not at all.

mod commit;
mod journal;
mod recover;
mod step;

use std::{
    collections::BTreeMap,
    fs, io,
    ops::Bound,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use self::recover::Interrupted;
pub(crate) use self::recover::recover;
use crate::{Error, Root, Text, entry::Entry, error::shown};

/// A symlink, as [`Transaction::read_link`] finds it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The link's own relative name.
    pub path: String,
    /// What it says it leads to, which need not exist or be inside the root.
    pub target: PathBuf,
}

/// Changes to the files of a [`Root`], held in memory until they are committed.
///
/// Each call sees the effect of those before it, and one that fails has none.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let root = jig_files::Root::new(folder.path())?;
/// std::fs::write(root.path().join("fees.py"), "rate = 2\n")?;
///
/// let mut transaction = root.transaction();
/// let text = transaction.read("fees.py")?;
/// transaction.write("fees.py", text.as_str().replace('2', "3"))?;
/// transaction.rename("fees.py", "billing/fees.py")?;
/// let undo = transaction.commit()?;
/// assert_eq!(root.files(), ["billing/fees.py"]);
///
/// undo.apply()?;
/// assert_eq!(root.read_text("fees.py")?.as_str(), "rate = 2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use = "nothing is written until `commit`"]
pub struct Transaction {
    root: Root,
    slots: Slots,
}

/// By relative path, which has no symlinks before its last part.
type Slots = BTreeMap<String, Slot>;

/// What a name held when it was first looked at, and what it is to hold.
#[derive(Debug, Clone)]
struct Slot {
    before: Option<Entry>,
    after: Option<Entry>,
}

impl Transaction {
    pub(crate) fn new(root: Root) -> Self {
        Self { root, slots: Slots::new() }
    }

    /// Reads a text file. The commit is refused if what was found, even nothing, has changed by then.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<Text, Error> {
        let given = path.as_ref();
        match &self.slot(&self.follow(given)?, given)?.after {
            Some(Entry::File { bytes, .. }) => {
                Text::decode(bytes).map_err(|cause| Error::text(given, cause))
            }
            _ => Err(Error::NotFound { path: shown(given) }),
        }
    }

    /// The symlink at `path`, if that is itself one.
    pub fn read_link(&mut self, path: impl AsRef<Path>) -> Result<Option<Link>, Error> {
        let given = path.as_ref();
        let path = self.locate(given)?;
        let Some(target) = self.link_at(&path) else { return Ok(None) };
        self.slot(&path, given)?;
        Ok(self.root.name_of(&path).map(|path| Link { path, target }))
    }

    /// Sets the content of a text file, through any symlink that stays inside the root.
    ///
    /// An existing file keeps its encoding, byte order mark and mode. A new one is UTF-8, and its
    /// missing folders are made.
    pub fn write(
        &mut self,
        path: impl AsRef<Path>,
        content: impl Into<String>,
    ) -> Result<(), Error> {
        let given = path.as_ref();
        require_file_name(given)?;
        let not_text = |cause| Error::text(given, cause);
        let slot = self.slot(&self.follow(given)?, given)?;
        let (text, attributes) = match &slot.after {
            Some(Entry::File { bytes, attributes }) => {
                let old = Text::decode(bytes).map_err(not_text)?;
                (old.with_content(content), attributes.clone())
            }
            _ => (Text::new(content), None),
        };
        let bytes = text.encode().map_err(not_text)?;
        slot.after = Some(Entry::File { bytes: Arc::new(bytes), attributes });
        Ok(())
    }

    /// Removes a file. Of a symlink, it removes the link and not what that leads to.
    pub fn remove(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let given = path.as_ref();
        let removed = self.slot(&self.locate(given)?, given)?.after.take();
        removed.map(drop).ok_or_else(|| Error::NotFound { path: shown(given) })
    }

    /// Moves a file, or a symlink itself, to a name that is free.
    pub fn rename(&mut self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<(), Error> {
        let (from, to) = (from.as_ref(), to.as_ref());
        let (source, destination) = (self.locate(from)?, self.locate(to)?);
        let entry = self.slot(&source, from)?.after.clone();
        let entry = entry.ok_or_else(|| Error::NotFound { path: shown(from) })?;
        match &mut self.slot(&destination, to)?.after {
            Some(_) => return Err(Error::Exists { path: shown(to) }),
            free => *free = Some(entry),
        }
        self.slot(&source, from)?.after = None;
        Ok(())
    }

    /// Writes every change, or none.
    ///
    /// All new content is on the disk before the first file is replaced, and each is replaced by a
    /// rename. After a kill during those renames, [`Root::recover`] makes them all old or all new.
    ///
    /// # Errors
    /// [`Error::Changed`] if a file that was looked at is no longer as it was. After any error but
    /// [`Error::NotRestored`] the folder is as before.
    pub fn commit(self) -> Result<Undo, Error> {
        Undo::of(self.root, self.slots)
    }

    /// Where `given` leads once the changes so far are made.
    fn follow(&self, given: &Path) -> Result<PathBuf, Error> {
        self.root.resolve_with(given, &|path| self.link_at(path))
    }

    /// Like [`Self::follow`], but stopping at a symlink that `given` ends in.
    fn locate(&self, given: &Path) -> Result<PathBuf, Error> {
        require_file_name(given)?;
        let folder = given.parent().and_then(|parent| self.follow(parent).ok());
        let last = folder.zip(given.file_name()).map(|(folder, name)| folder.join(name));
        self.root.resolve_with(given, &|path| {
            if last.as_deref() == Some(path) { None } else { self.link_at(path) }
        })
    }

    fn link_at(&self, path: &Path) -> Option<PathBuf> {
        match self.root.name_of(path).and_then(|name| self.slots.get(&name)) {
            Some(Slot { after: Some(Entry::Link(target)), .. }) => Some(target.clone()),
            Some(_) => None,
            None => fs::read_link(path).ok(),
        }
    }

    fn slot(&mut self, path: &Path, given: &Path) -> Result<&mut Slot, Error> {
        use std::collections::btree_map::Entry::{Occupied, Vacant};

        let name = self.root.name_of(path);
        let name = name.ok_or_else(|| Error::io(given, io::ErrorKind::InvalidFilename.into()))?;
        require_unreserved(&name, given)?;
        self.require_room(&name, given)?;
        Ok(match self.slots.entry(name) {
            Occupied(slot) => slot.into_mut(),
            Vacant(slot) => {
                let found = Entry::read(path, given)?;
                slot.insert(Slot { before: found.clone(), after: found })
            }
        })
    }

    /// One name cannot be both a file and a folder in a transaction, even one after the other.
    fn require_room(&self, name: &str, given: &Path) -> Result<(), Error> {
        let is_used = |slot: &Slot| slot.before.is_some() || slot.after.is_some();
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        if folders.any(|folder| self.slots.get(folder).is_some_and(is_used)) {
            return Err(Error::UnderAFile { path: shown(given) });
        }
        let prefix = format!("{name}/");
        let later = self.slots.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        if later.take_while(|(name, _)| name.starts_with(&prefix)).any(|(_, slot)| is_used(slot)) {
            return Err(Error::IsAFolder { path: shown(given) });
        }
        Ok(())
    }
}

/// Whoever could write the journal could have any other file replaced by its recovery.
pub(crate) fn require_unreserved(name: &str, given: &Path) -> Result<(), Error> {
    match name.split('/').next().is_some_and(|first| first.eq_ignore_ascii_case(journal::NAME)) {
        true => Err(Error::Reserved { path: shown(given) }),
        false => Ok(()),
    }
}

/// `Path` drops a final `/` or `/.`, which would turn a request for a folder into a file.
fn require_file_name(given: &Path) -> Result<(), Error> {
    match given.to_string_lossy().rsplit(std::path::is_separator).next() {
        Some("" | ".") => Err(Error::IsAFolder { path: shown(given) }),
        _ => Ok(()),
    }
}

/// The way back from a commit. It holds the old content in memory.
#[derive(Debug, Clone)]
pub struct Undo {
    root: Root,
    slots: Slots,
    /// Made by the commit, outermost first.
    folders: Vec<PathBuf>,
}

impl Undo {
    /// Commits `slots`.
    fn of(root: Root, slots: Slots) -> Result<Self, Error> {
        let folders = commit::commit(&root, &slots)?;
        let changed = slots.into_iter().filter(|(_, slot)| slot.before != slot.after);
        let reversed = |Slot { before, after }| Slot { before: after, after: before };
        let slots = changed.map(|(name, slot)| (name, reversed(slot))).collect();
        Ok(Self { root, slots, folders })
    }

    /// The relative paths that the commit wrote, made or removed, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.slots.keys().map(String::as_str)
    }

    /// Puts every file back, or none, and removes the folders that were made if they are empty.
    /// Applying the result redoes the commit.
    ///
    /// # Errors
    /// [`Error::Changed`] if one of the files has changed since, which would be lost.
    pub fn apply(&self) -> Result<Self, Error> {
        let redo = Self::of(self.root.clone(), self.slots.clone())?;
        commit::remove_empty(&self.folders);
        Ok(redo)
    }
}
