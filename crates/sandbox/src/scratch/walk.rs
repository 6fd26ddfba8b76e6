//! Lists the folders of a tree and says what each thing in them is to the project.

use std::{
    collections::{HashMap, HashSet},
    ffi::{OsStr, OsString},
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use jig_files::internal::FolderKind;

use super::{git, home};
use crate::{Error, error::Context, os};

/// Files that running the tests creates when the project has none. Nobody asked for them.
const LOCK_FILES: &[&str] = &["Cargo.lock", "uv.lock"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Belongs in snapshots and patches; or is a folder that may hold what does.
    Project,
    /// Not the project's, but its tests may need it.
    Ignored,
    /// A folder of installed packages.
    Dependencies,
    /// Made again when missing.
    Litter,
}

pub(super) struct Found {
    pub(super) relative: PathBuf,
    pub(super) metadata: fs::Metadata,
    pub(super) role: Role,
    /// For a folder, what lists it.
    pub(super) inner: Option<Folder>,
}

/// A folder to be listed, with what those above it have decided.
#[derive(Clone)]
pub(super) struct Folder {
    relative: PathBuf,
    /// The role of its content, pinned files aside.
    role: Role,
    /// `role` is still its parent's. Its own is cheaper to tell once it has been listed.
    is_undecided: bool,
    may_be_locked: bool,
    ignores: Vec<Arc<Gitignore>>,
}

impl Folder {
    pub(super) fn top() -> Self {
        let (relative, ignores) = Default::default();
        Self { relative, role: Role::Project, is_undecided: false, may_be_locked: true, ignores }
    }
}

/// Decides roles, the same way for a project and for its copies.
#[derive(Debug, Clone)]
pub(super) struct Rules {
    origin: PathBuf,
    outer_ignores: Vec<Gitignore>,
    /// The project's, whatever ignore files say, and the folders above them. Strings hash faster
    /// than paths.
    pinned: HashSet<OsString>,
    /// Never the project's, whatever ignore files say.
    excluded: HashSet<PathBuf>,
    is_copy: bool,
    /// By folder and text. Compiling an ignore file costs more than walking a small tree.
    compiled: Arc<Mutex<Compiled>>,
}

type Compiled = HashMap<(PathBuf, String), Arc<Gitignore>>;

impl Rules {
    pub(super) fn for_origin(origin: &Path) -> Self {
        let top = git::top(origin);
        let tracked = top.map(|_| git::tracked(origin)).unwrap_or_default();
        // A repository that tracks nothing here merely lies above the project, like a home folder
        // kept in git that ignores `*`.
        let top = top.filter(|top| *top == origin || !tracked.is_empty());
        Self {
            origin: origin.to_owned(),
            outer_ignores: top.map(|top| git::outer_ignores(origin, top)).unwrap_or_default(),
            pinned: with_folders(tracked.iter()),
            excluded: HashSet::new(),
            is_copy: false,
            compiled: Arc::default(),
        }
    }

    /// Fixes the roles of what was copied. Otherwise an edit to `.gitignore` would make project
    /// files look deleted, or put the user's `.env` in the patch.
    pub(super) fn for_copy<'a>(
        self,
        project: impl ExactSizeIterator<Item = &'a PathBuf>,
        ignored: HashSet<PathBuf>,
    ) -> Self {
        Self { pinned: with_folders(project), excluded: ignored, is_copy: true, ..self }
    }

    pub(super) fn pin_only<'a>(&mut self, project: impl ExactSizeIterator<Item = &'a PathBuf>) {
        self.pinned = with_folders(project);
    }

    /// The files, symlinks and folders in `folder`, in no fixed order.
    pub(super) fn list(&self, root: &Path, mut folder: Folder) -> Result<Vec<Found>, Error> {
        let path = root.join(&folder.relative);
        if self.is_copy && folder.may_be_locked {
            os::reclaim(&path);
        }
        let is_top = folder.relative.as_os_str().is_empty();
        let named = |entry: io::Result<fs::DirEntry>| entry.map(|it| (it.file_name(), it));
        let entries: Vec<_> = match fs::read_dir(&path).and_then(|all| all.map(named).collect()) {
            Err(error) if !is_top && self.may_skip(&error) => Vec::new(),
            other => other.context("list", if is_top { root } else { &folder.relative })?,
        };
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if folder.is_undecided {
            let kind = FolderKind::of_listed(&path, holds);
            folder.role = self.role(&folder, &folder.relative, Some(kind));
        }
        if folder.role == Role::Project && holds(".gitignore") {
            folder.ignores.extend(self.ignore_file(root, &folder.relative));
        }

        let mut all = Vec::with_capacity(entries.len());
        for (name, entry) in entries {
            let mut relative =
                PathBuf::with_capacity(folder.relative.as_os_str().len() + name.len() + 1);
            relative.extend([folder.relative.as_os_str(), &name]);
            let metadata = match entry.metadata() {
                Err(error) if self.may_skip(&error) => continue,
                other => other.context("read", &relative)?,
            };
            let is_dir = metadata.is_dir();
            if is_closed(&name, is_dir) || !(is_dir || metadata.is_file() || metadata.is_symlink())
            {
                continue;
            }
            let is_pinned = self.pinned.contains(relative.as_os_str());
            let role = if is_pinned {
                Role::Project
            } else {
                self.role(&folder, &relative, is_dir.then(|| FolderKind::of(&entry.path())))
            };
            let inner = is_dir.then(|| Folder {
                relative: relative.clone(),
                role: if is_pinned { folder.role } else { role },
                is_undecided: is_pinned,
                may_be_locked: os::mode(&metadata) & 0o700 != 0o700,
                ignores: folder.ignores.clone(),
            });
            all.push(Found { relative, metadata, role, inner });
        }
        Ok(all)
    }

    /// Whether a file at `relative`, which need not exist, would be the project's.
    pub(super) fn would_hold(&self, root: &Path, relative: &Path) -> bool {
        let mut folder = Folder::top();
        let mut names = relative.iter().filter(|name| *name != ".").peekable();
        while let Some(name) = names.next() {
            let is_dir = names.peek().is_some();
            if name == ".." || is_closed(name, is_dir) {
                return false;
            }
            if folder.role == Role::Project {
                folder.ignores.extend(self.ignore_file(root, &folder.relative));
            }
            folder.relative.push(name);
            let kind = is_dir.then(|| FolderKind::of(&root.join(&folder.relative)));
            folder.role = self.role(&folder, &folder.relative, kind);
        }
        folder.role == Role::Project || self.pinned.contains(folder.relative.as_os_str())
    }

    /// Whether to carry on without something that cannot be read. The user's tree may hold other
    /// users' files, such as a container's volume; in a copy, skipping would look like a deletion.
    pub(super) fn may_skip(&self, error: &io::Error) -> bool {
        error.kind() == io::ErrorKind::NotFound
            || (error.kind() == io::ErrorKind::PermissionDenied && !self.is_copy)
    }

    /// Only a folder has a `kind`.
    fn role(&self, parent: &Folder, relative: &Path, kind: Option<FolderKind>) -> Role {
        let name = relative.file_name().unwrap_or_default().to_string_lossy();
        let is_dir = kind.is_some();
        if parent.role == Role::Litter
            || kind == Some(FolderKind::Cache)
            || (!is_dir && is_litter(&name))
        {
            Role::Litter
        } else if kind == Some(FolderKind::Dependencies) {
            Role::Dependencies
        } else if parent.role != Role::Project
            || self.excluded.contains(relative)
            || (is_dir && name.ends_with(".egg-info"))
            || (self.is_copy && LOCK_FILES.contains(&&*name))
            || self.is_ignored(parent, relative, is_dir)
        {
            Role::Ignored
        } else {
            Role::Project
        }
    }

    fn is_ignored(&self, parent: &Folder, relative: &Path, is_dir: bool) -> bool {
        // All rules are anchored in the origin, so that the outer ones fit a copy as well.
        let path = self.origin.join(relative);
        let strongest_first =
            parent.ignores.iter().rev().map(Arc::as_ref).chain(&self.outer_ignores);
        strongest_first
            .map(|ignore| ignore.matched(&path, is_dir))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }

    fn ignore_file(&self, root: &Path, folder: &Path) -> Option<Arc<Gitignore>> {
        let mut bytes = Vec::new();
        os::open(&root.join(folder).join(".gitignore")).ok()?.read_to_end(&mut bytes).ok()?;
        let key = (folder.to_owned(), String::from_utf8_lossy(&bytes).into_owned());
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let ignore = compiled.entry(key).or_insert_with_key(|(folder, text)| {
            let mut builder = GitignoreBuilder::new(self.origin.join(folder));
            for line in text.trim_start_matches('\u{FEFF}').lines() {
                // As in git, a malformed pattern matches nothing.
                let _ = builder.add_line(None, line);
            }
            Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
        });
        Some(Arc::clone(ignore))
    }
}

fn is_litter(name: &str) -> bool {
    matches!(name, ".DS_Store" | ".coverage" | ".eslintcache")
        || [".pyc", ".pyo", ".profraw"].iter().any(|suffix| name.ends_with(suffix))
}

fn is_closed(name: &OsStr, is_dir: bool) -> bool {
    name.eq_ignore_ascii_case(".git") || (is_dir && home::is_home(name))
}

fn with_folders<'a>(files: impl ExactSizeIterator<Item = &'a PathBuf>) -> HashSet<OsString> {
    let mut all = HashSet::with_capacity(files.len() * 5 / 4);
    for file in files {
        for path in file.ancestors() {
            if !all.insert(path.as_os_str().to_owned()) {
                break;
            }
        }
    }
    all
}
