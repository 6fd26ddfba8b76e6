//! One name that a commit changes. All that it takes to go on, or to go back, is on the disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{atomic::rename_if_free, entry::Entry};

pub(super) const ASIDE_PREFIX: &str = ".jig-";

pub(super) struct Step {
    pub(super) name: String,
    pub(super) path: PathBuf,
    /// With `.new`, where the new file waits. With `.old`, where the old one is kept.
    pub(super) aside: PathBuf,
    /// The digests of what the name holds, if anything.
    pub(super) before: Option<u128>,
    pub(super) after: Option<u128>,
}

impl Step {
    pub(super) fn new_file(&self) -> PathBuf {
        self.aside.with_extension("new")
    }

    pub(super) fn old_file(&self) -> PathBuf {
        self.aside.with_extension("old")
    }

    pub(super) fn take(&self) -> io::Result<()> {
        match (self.before, self.after) {
            (_, None) => fs::rename(&self.path, self.old_file()),
            (Some(_), Some(_)) => fs::rename(self.new_file(), &self.path),
            (None, Some(_)) => {
                fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                rename_if_free(&self.new_file(), &self.path)
            }
        }
    }

    pub(super) fn take_back(&self) -> io::Result<()> {
        match self.before {
            Some(_) => fs::rename(self.old_file(), &self.path),
            None => fs::remove_file(&self.path),
        }
    }

    /// Whether the rename was made, whatever has become of the file since.
    pub(super) fn was_taken(&self) -> bool {
        match self.after {
            Some(_) => !is_there(&self.new_file()),
            None => is_there(&self.old_file()),
        }
    }

    pub(super) fn holds(&self, digest: Option<u128>) -> bool {
        match (Entry::read(&self.path, &self.path), digest) {
            (Ok(Some(found)), Some(digest)) => found.has_digest(digest),
            (Ok(None), None) => true,
            _ => false,
        }
    }

    pub(super) fn clear_aside(&self) {
        // Each may never have been made, or have been renamed.
        let _ = fs::remove_file(self.new_file());
        let _ = fs::remove_file(self.old_file());
    }
}

pub(super) fn is_there(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}
