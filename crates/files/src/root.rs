use std::{
    ffi::OsStr,
    fs, io,
    path::{Component, Path, PathBuf},
};

use crate::{
    Error, Interrupted, Text, Transaction,
    entry::{read_file, require_file},
    error::shown,
    folder::FolderKind,
    transaction::{recover, require_unreserved},
    write_atomic,
};

/// As many as Linux follows in one path.
const MAX_LINKS: u32 = 40;

/// The target of the symlink at an absolute path, if that is one.
type ReadLink<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

/// A folder that paths cannot leave.
///
/// A path is checked and then used, in two steps. That holds against any path and any symlinks
/// already there, but not against a process that swaps a folder for a symlink between the two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    path: PathBuf,
}

impl Root {
    /// Opens an existing folder.
    pub fn new(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref();
        let path = fs::canonicalize(dir).map_err(|cause| Error::io(dir, cause))?;
        if path.is_dir() { Ok(Self { path }) } else { Err(Error::NotAFolder { path: shown(dir) }) }
    }

    /// The folder's canonical path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The absolute, symlink-free form of `path`, which need not exist.
    ///
    /// Refuses a path that leaves the root or enters `.git`.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf, Error> {
        self.resolve_with(path.as_ref(), &|link| fs::read_link(link).ok())
    }

    /// Resolves `given` as if `read_link` told where the symlinks are.
    pub(crate) fn resolve_with(
        &self,
        given: &Path,
        read_link: ReadLink<'_>,
    ) -> Result<PathBuf, Error> {
        let outside = || Error::Outside { path: shown(given) };
        let mut links_left = MAX_LINKS;
        let mut here = self.path.clone();
        for component in given.components() {
            let was_inside = here.starts_with(&self.path);
            step(&mut here, component, read_link, &mut links_left)
                .ok_or_else(|| Error::LinkLoop { path: shown(given) })?;
            // An absolute path starts outside and has yet to arrive; none may go out and back in.
            let restarts = matches!(component, Component::Prefix(_) | Component::RootDir);
            match here.strip_prefix(&self.path) {
                Ok(inner)
                    if inner.iter().any(is_git)
                        || (was_inside && is_git(component.as_os_str())) =>
                {
                    return Err(Error::GitFolder { path: shown(given) });
                }
                Err(_) if was_inside && !restarts => return Err(outside()),
                _ => {}
            }
        }
        if here.starts_with(&self.path) { Ok(here) } else { Err(outside()) }
    }

    /// The one name of the file that `path` leads to: relative, `/`-separated, and without `.`,
    /// `..` or symlinks. The root's own is the empty string.
    pub fn relative(&self, path: impl AsRef<Path>) -> Result<String, Error> {
        let given = path.as_ref();
        self.name_of(&self.resolve(given)?)
            .ok_or_else(|| Error::io(given, io::ErrorKind::InvalidFilename.into()))
    }

    /// Reads a regular text file of at most [`Text::MAX_BYTES`].
    pub fn read_text(&self, path: impl AsRef<Path>) -> Result<Text, Error> {
        let given = path.as_ref();
        let (_, bytes) = read_file(&self.resolve(given)?, given)?;
        Text::decode(&bytes).map_err(|cause| Error::text(given, cause))
    }

    /// Starts a set of changes that will land together or not at all. It first
    /// [recovers](Self::recover) from a commit that was cut off.
    pub fn transaction(&self) -> Transaction {
        // Reading goes on regardless. The commit tries again, and reports the failure.
        let _ = self.recover();
        Transaction::new(self.clone())
    }

    /// Ends a commit whose process died while it renamed files, if there was one.
    ///
    /// It is taken back, unless all its files were in place or only new ones have been changed
    /// since: then it is completed. A file that has been changed is never overwritten.
    ///
    /// # Errors
    /// [`Error::UnknownJournal`], [`Error::NewerJournal`], or what the operating system objected
    /// to. It can be tried again.
    pub fn recover(&self) -> Result<Option<Interrupted>, Error> {
        recover(self, false)
    }

    /// Writes a file as [`write_atomic`] does, but through any symlink that stays inside the root.
    pub fn write_text(&self, path: impl AsRef<Path>, text: &Text) -> Result<(), Error> {
        let given = path.as_ref();
        let path = self.resolve(given)?;
        require_unreserved(&self.name_of(&path).unwrap_or_default(), given)?;
        match fs::metadata(&path) {
            Ok(metadata) => require_file(given, &metadata)?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(Error::io(given, cause)),
        }
        let bytes = text.encode().map_err(|cause| Error::text(given, cause))?;
        write_atomic(&path, &bytes).map_err(|cause| Error::io(given, cause))
    }

    /// The project's regular files, hidden ones included, as sorted relative paths.
    ///
    /// Leaves out `.git`, symlinks, folders such as `__pycache__` and `node_modules`, names that are
    /// not Unicode, and what `.gitignore` and `.ignore` files inside the root exclude. Ignore files
    /// elsewhere have no say, so the list depends on the folder's content alone.
    pub fn files(&self) -> Vec<String> {
        let walk = ignore::WalkBuilder::new(&self.path)
            .standard_filters(false)
            .git_ignore(true)
            .ignore(true)
            .require_git(false)
            .filter_entry(|entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                !is_git(entry.file_name())
                    && (!is_folder || FolderKind::of(entry.path()) == FolderKind::Source)
            })
            .build();
        let mut files: Vec<_> = walk
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .filter_map(|entry| self.name_of(entry.path()))
            .collect();
        files.sort_unstable();
        files
    }

    pub(crate) fn name_of(&self, absolute: &Path) -> Option<String> {
        let parts = absolute.strip_prefix(&self.path).ok()?.iter().map(OsStr::to_str);
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// Moves `here` on by one component, following symlinks by hand because `canonicalize` gives up on
/// a dangling one, through which a write would still land. `None` means too many links.
fn step(
    here: &mut PathBuf,
    component: Component<'_>,
    read_link: ReadLink<'_>,
    links_left: &mut u32,
) -> Option<()> {
    match component {
        Component::CurDir => {}
        Component::ParentDir => {
            here.pop();
        }
        Component::Prefix(_) | Component::RootDir => here.push(component),
        Component::Normal(name) => {
            here.push(name);
            if let Some(target) = read_link(here) {
                *links_left = links_left.checked_sub(1)?;
                here.pop();
                for component in target.components() {
                    step(here, component, read_link, links_left)?;
                }
            }
        }
    }
    Some(())
}

/// Whether some file system takes `name` for `.git`. Many ignore case. Windows drops trailing dots
/// and spaces, reads `:` as the start of a stream and gives the folder a short name. HFS+ skips
/// some invisible characters.
fn is_git(name: &OsStr) -> bool {
    let is_invisible = |c: &char| matches!(c, '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{206A}'..='\u{206F}' | '\u{FEFF}');
    name.to_string_lossy().split('\\').any(|part| {
        let stem = part.split(':').next().unwrap_or(part).trim_end_matches(['.', ' ']);
        let letters = stem.chars().filter(|c| !is_invisible(c)).map(|c| c.to_ascii_lowercase());
        letters.clone().eq(".git".chars()) || letters.eq("git~1".chars())
    })
}
