//! Stand-ins for the things in a project that are too large to copy.
//!
//! A sandbox that can mount lays an overlay of the original on each folder made here. Any other
//! uses the folder itself: it holds links to the original's packages, and copies of the few files
//! that name the project, changed to name the copy.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{links::retarget, paths::replace_folder};
use crate::{Error, error::Context, os};

/// The link beside the copy that leads to the original, even where the copy is mounted over that.
pub(crate) const ORIGIN_LINK: &str = "origin";

/// Caches that take less time to fill than to mount.
const PETTY_CACHES: &[&str] = &[
    "__pycache__",
    ".hypothesis",
    ".ipynb_checkpoints",
    ".nyc_output",
    ".pytest_cache",
    ".ruff_cache",
];
/// These leave test reports among their output, where an overlay would hide them from the caller.
const REPORTING_TOOLS: &[&str] = &["build.gradle", "build.gradle.kts", "build.sbt", "pom.xml"];
/// What tools write among packages. Left out, it can be written afresh.
const PACKAGE_CACHES: &[&str] =
    &["__pycache__", ".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];
/// The folders that lead to scripts and to editable installs.
const OPENED: &[&str] = &[".bin", "bin", "lib", "lib64", "site-packages"];
const MOST_BULK_LINKS: usize = 4096;
const MOST_REWRITTEN_BYTES: u64 = 1 << 20;

pub(super) type Loans = BTreeMap<PathBuf, Loan>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Loan {
    /// Build output. Without an overlay it starts empty.
    Cache,
    Packages,
    /// A large ignored file or folder.
    Bulk,
}

impl Loan {
    pub(super) fn of_cache(folder: &Path) -> Option<Self> {
        let is_petty = PETTY_CACHES.iter().any(|name| folder.ends_with(name));
        let holds_reports = REPORTING_TOOLS.iter().any(|it| folder.with_file_name(it).exists());
        (!is_petty && !holds_reports).then_some(Self::Cache)
    }
}

pub(super) struct Lender<'a> {
    pub(super) origin: &'a Path,
    pub(super) root: &'a Path,
    pub(super) home: &'a Path,
}

impl Lender<'_> {
    pub(super) fn lend(&self, loans: &Loans) -> Result<(), Error> {
        if cfg!(unix) {
            os::symlink(self.origin, self.home.join(ORIGIN_LINK)).context("write in", self.home)?;
        }
        for (relative, loan) in loans {
            let is_narrow = || {
                let entries = fs::read_dir(self.origin.join(relative));
                entries.is_ok_and(|mut entries| entries.nth(MOST_BULK_LINKS).is_none())
            };
            match loan {
                Loan::Cache => fs::create_dir(self.root.join(relative)),
                Loan::Bulk if !is_narrow() => self.link(relative),
                Loan::Bulk | Loan::Packages => self.mirror(relative, *loan),
            }
            .context("link", relative)?;
        }
        Ok(())
    }

    fn link(&self, relative: &Path) -> io::Result<()> {
        os::symlink(self.home.join(ORIGIN_LINK).join(relative), self.root.join(relative))
    }

    fn mirror(&self, folder: &Path, loan: Loan) -> io::Result<()> {
        fs::create_dir(self.root.join(folder))?;
        for entry in fs::read_dir(self.origin.join(folder)).into_iter().flatten().flatten() {
            let (relative, Ok(kind)) = (folder.join(entry.file_name()), entry.file_type()) else {
                continue;
            };
            let name = entry.file_name().to_string_lossy().into_owned();
            if kind.is_symlink() {
                // This is what leads a Node workspace's packages into the copy.
                let Ok(target) = fs::read_link(entry.path()) else { continue };
                os::symlink(retarget(self.origin, folder, &target), self.root.join(relative))?;
            } else if loan == Loan::Bulk {
                self.link(&relative)?;
            } else if kind.is_dir() && is_opened(folder, &name) {
                self.mirror(&relative, loan)?;
            } else if kind.is_file() && may_name_the_project(folder, &name) {
                self.rewrite(&relative)?;
            } else if !PACKAGE_CACHES.contains(&name.as_str()) {
                self.link(&relative)?;
            }
        }
        Ok(())
    }

    fn rewrite(&self, relative: &Path) -> io::Result<()> {
        let source = self.origin.join(relative);
        let metadata = fs::metadata(&source).ok().filter(|it| it.len() <= MOST_REWRITTEN_BYTES);
        let Some((mode, Ok(text))) = metadata.map(|it| (os::mode(&it), fs::read_to_string(source)))
        else {
            return self.link(relative);
        };
        let root = self.root.to_string_lossy();
        // A script's first line cannot quote the name of its interpreter.
        let text =
            if text.starts_with("#!/") && !text.starts_with("#!/bin/sh") && root.contains(' ') {
                text
            } else {
                replace_folder(&text, self.origin, &format!("{root}/"), &root)
            };
        os::create(&self.root.join(relative), mode)?.write_all(text.as_bytes())
    }
}

fn is_opened(parent: &Path, name: &str) -> bool {
    if parent.ends_with("node_modules") {
        return name == ".bin" || name.starts_with('@');
    }
    let is_interpreter = name.starts_with("python") || name.starts_with("pypy");
    let is_in_packages = parent.iter().any(|it| it == "site-packages" || it == "node_modules");
    !is_in_packages && (OPENED.contains(&name) || is_interpreter)
}

fn may_name_the_project(parent: &Path, name: &str) -> bool {
    parent.ends_with("bin")
        || parent.ends_with(".bin")
        || name == "pyvenv.cfg"
        || name.contains("_editable_")
        || [".pth", ".egg-link"].iter().any(|ending| name.ends_with(ending))
}
