//! Fills a new scratch tree, from the user's tree or from another scratch tree.

use std::{
    collections::HashSet,
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use super::{
    guarded,
    lend::{Loan, Loans},
    links::Relinked,
    parallel::spread,
    scan::Stamps,
    snapshot::Entry,
    store::Store,
    walk::{Folder, Found, Role, Rules},
};
use crate::{
    Error,
    error::Context,
    os::{self, Stamp},
};

/// Ignored files can be whole data sets. Past these sizes they are lent instead of copied.
const IGNORED_FILE_LIMIT: u64 = 64 << 20;
const IGNORED_TOTAL_LIMIT: u64 = 512 << 20;
/// What each ignored file or folder counts for at least, which bounds their number too.
const IGNORED_MINIMUM_COST: u64 = 32 << 10;
/// Files up to this size are read whole, so that threads need not take turns at the store.
const SMALL_FILE: u64 = 4 << 20;

/// What a copy found.
#[derive(Default)]
pub(super) struct Copied {
    pub(super) entries: Vec<(PathBuf, Entry)>,
    pub(super) stamps: Stamps,
    pub(super) folders: HashSet<PathBuf>,
    pub(super) ignored: HashSet<PathBuf>,
    pub(super) relinked: Relinked,
    /// What was left out, to be lent.
    pub(super) loans: Loans,
    /// What was left out, to be withheld.
    pub(super) secrets: Vec<PathBuf>,
    /// Ignored things, which are weighed in a fixed order once the project's own are copied.
    put_off: Vec<Found>,
    buffer: Vec<u8>,
}

impl Copied {
    fn absorb(&mut self, parts: Vec<Self>) {
        for part in parts {
            self.entries.extend(part.entries);
            self.stamps.extend(part.stamps);
            self.folders.extend(part.folders);
            self.ignored.extend(part.ignored);
            self.relinked.absorb(part.relinked);
            self.loans.extend(part.loans);
            self.secrets.extend(part.secrets);
            self.put_off.extend(part.put_off);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Origin,
    /// A scratch tree with these loans. Its links are already right, and nothing may link to it
    /// because it can be dropped first.
    Scratch(&'a Loans),
}

pub(super) struct Copier<'a> {
    pub(super) source: Source<'a>,
    pub(super) from: &'a Path,
    pub(super) to: &'a Path,
    pub(super) rules: &'a Rules,
    pub(super) store: &'a Store,
}

impl Copier<'_> {
    pub(super) fn copy_tree(&self) -> Result<Copied, Error> {
        let mut copied = Copied::default();
        copied
            .absorb(self.copy_folders(vec![Folder::top()], matches!(self.source, Source::Origin))?);

        let mut ignored = std::mem::take(&mut copied.put_off);
        ignored.sort_by(|one, other| one.relative.cmp(&other.relative));
        let (mut room, mut folders) = (IGNORED_TOTAL_LIMIT, Vec::new());
        for found in ignored {
            match self.room_after(&found, room)? {
                None if cfg!(unix) && !found.metadata.is_symlink() && !self.is_secret(&found) => {
                    copied.loans.insert(found.relative, Loan::Bulk);
                }
                left => {
                    room = left.unwrap_or(0);
                    folders.extend(self.copy(found, &mut copied)?);
                }
            }
        }
        copied.absorb(self.copy_folders(folders, false)?);
        copied.ignored.extend(copied.loans.keys().cloned());
        Ok(copied)
    }

    fn copy_folders(&self, folders: Vec<Folder>, puts_off: bool) -> Result<Vec<Copied>, Error> {
        spread(folders, |folder, copied: &mut Copied| {
            let mut further = Vec::new();
            for found in self.rules.list(self.from, folder)? {
                if puts_off && found.role == Role::Ignored {
                    copied.put_off.push(found);
                } else {
                    further.extend(self.copy(found, copied)?);
                }
            }
            Ok(further)
        })
    }

    /// What would be left of `room` once `found` is copied with all that it holds.
    fn room_after(&self, found: &Found, room: u64) -> Result<Option<u64>, Error> {
        let (mut room, mut folders) = (Some(room), Vec::new());
        let mut weigh = |found: &Found, folders: &mut Vec<Folder>| {
            if found.role == Role::Ignored && self.loan(found).is_none() {
                let cost = found.metadata.len().max(IGNORED_MINIMUM_COST);
                room = room.and_then(|room| room.checked_sub(cost));
                folders.extend(found.inner.clone());
            }
            room.is_some()
        };
        weigh(found, &mut folders);
        while let Some(folder) = folders.pop() {
            if !self.rules.list(self.from, folder)?.iter().all(|it| weigh(it, &mut folders)) {
                break;
            }
        }
        Ok(room)
    }

    fn loan(&self, found: &Found) -> Option<Loan> {
        match (self.source, found.role) {
            (_, Role::Project) => None,
            (Source::Scratch(loans), _) => loans.get(&found.relative).copied(),
            _ if cfg!(not(unix)) => None,
            (_, Role::Dependencies) => Some(Loan::Packages),
            (_, Role::Litter) if found.metadata.is_dir() => {
                Loan::of_cache(&self.from.join(&found.relative))
            }
            (_, Role::Ignored) if found.metadata.len() > IGNORED_FILE_LIMIT => Some(Loan::Bulk),
            _ => None,
        }
    }

    fn is_secret(&self, found: &Found) -> bool {
        matches!((self.source, found.role), (Source::Origin, Role::Ignored))
            && guarded::is_secret(self.from, &found.relative)
    }

    /// Returns the folder to go on with, if `found` is one.
    fn copy(&self, found: Found, copied: &mut Copied) -> Result<Option<Folder>, Error> {
        if self.is_secret(&found) {
            copied.ignored.insert(found.relative.clone());
            copied.secrets.push(found.relative);
            return Ok(None);
        }
        if let Some(loan) = self.loan(&found) {
            copied.loans.insert(found.relative, loan);
            return Ok(None);
        }
        match found.role {
            Role::Litter => return Ok(None),
            Role::Project => {}
            Role::Ignored | Role::Dependencies => {
                copied.ignored.insert(found.relative.clone());
            }
        }
        let (source, destination) =
            (self.from.join(&found.relative), self.to.join(&found.relative));
        let result = if found.metadata.is_symlink() {
            self.copy_link(&found, &source, &destination, copied)
        } else if found.metadata.is_dir() {
            copied.folders.insert(found.relative.clone());
            fs::create_dir(destination)
        } else {
            self.copy_file(&found, &source, &destination, copied)
        };
        match result {
            Err(error) if self.rules.may_skip(&error) => Ok(None),
            other => other.context("copy", &found.relative).map(|()| found.inner),
        }
    }

    fn copy_link(
        &self,
        found: &Found,
        source: &Path,
        destination: &Path,
        copied: &mut Copied,
    ) -> io::Result<()> {
        let target = fs::read_link(source)?;
        let in_copy = match self.source {
            Source::Origin => copied.relinked.add(self.from, &found.relative, &target),
            Source::Scratch(_) => target.clone(),
        };
        os::symlink(in_copy, destination)?;
        if found.role == Role::Project {
            copied.entries.push((found.relative.clone(), Entry::Link { target }));
        }
        Ok(())
    }

    fn copy_file(
        &self,
        found: &Found,
        source: &Path,
        destination: &Path,
        copied: &mut Copied,
    ) -> io::Result<()> {
        let (mut original, mode) = (os::open(source)?, os::mode(&found.metadata));
        let mut copy = os::create(destination, mode)?;
        let content = if found.role != Role::Project {
            io::copy(&mut original, &mut copy)?;
            None
        } else if found.metadata.len() > SMALL_FILE {
            Some(self.store.add(original, &copy)?)
        } else {
            copied.buffer.clear();
            // `take` spares the two system calls with which a file would ask for its own size.
            original.take(u64::MAX).read_to_end(&mut copied.buffer)?;
            copy.write_all(&copied.buffer)?;
            Some(self.store.add_bytes(&copied.buffer)?)
        };
        // Build tools compare these times to tell which outputs are stale.
        copy.set_modified(found.metadata.modified()?)?;
        let mut metadata = copy.metadata()?;
        if os::mode(&metadata) != mode {
            os::set_mode(&copy, mode)?;
            metadata = copy.metadata()?;
        }
        if let Some(content) = content {
            copied.entries.push((found.relative.clone(), Entry::File { content, mode }));
            copied.stamps.insert(found.relative.clone().into(), Stamp::of(&metadata));
        }
        Ok(())
    }
}
