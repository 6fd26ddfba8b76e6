//! What is known of a project's files, and keeping it up to date.

mod cache;
mod read;
mod record;
mod skip;
mod stamp;
mod walk;

use std::path::Path;
use std::{fmt, io};

use jig_files::Root;

use self::cache::Cache;
use self::read::{read_all, read_document};
pub(crate) use self::record::{Field, Record};
pub use self::skip::{SkipReason, Skipped};
use self::stamp::Stamp;
use crate::document::Document;
use crate::paths::Role;

/// The words and names in a project's text files.
///
/// It holds no text: a query reads the few files that it needs. After files change, call
/// [`refresh`](Self::refresh).
pub struct Index {
    root: Root,
    cache: Option<Cache>,
    cache_error: Option<io::Error>,
    /// Every file that was opened, in path order.
    entries: Vec<Entry>,
    /// The entries that are searched. Their order is what breaks every tie.
    pub(crate) files: Vec<File>,
    skipped: Vec<Skipped>,
    files_read: usize,
}

struct Entry {
    path: String,
    stamp: Stamp,
    content: Result<Record, SkipReason>,
}

pub(crate) struct File {
    pub(crate) path: String,
    pub(crate) role: Role,
    pub(crate) record: Record,
}

impl Index {
    /// Reads the project in parallel, and stores nothing.
    pub fn build(root: &Root) -> Self {
        Self::new(root, None)
    }

    /// Reads only the files that have changed since the index was last stored in `folder`, and
    /// stores it again. Many projects, and many processes, may share one folder.
    ///
    /// The result is the same as that of [`build`](Self::build), whatever the folder holds.
    pub fn cached(root: &Root, folder: impl AsRef<Path>) -> Self {
        Self::new(root, Some(Cache::new(folder.as_ref(), root.path())))
    }

    fn new(root: &Root, cache: Option<Cache>) -> Self {
        let mut index = Self {
            root: root.clone(),
            entries: cache.as_ref().and_then(Cache::load).unwrap_or_default(),
            cache,
            cache_error: None,
            files: Vec::new(),
            skipped: Vec::new(),
            files_read: 0,
        };
        index.refresh();
        index
    }

    /// Takes in the files that were added, edited or removed.
    pub fn refresh(&mut self) {
        let known = self.entries.len();
        let mut old = std::mem::take(&mut self.entries).into_iter().peekable();
        let mut changed = Vec::new();
        self.skipped.clear();
        for (path, stamp) in walk::walk(self.root.path()) {
            while old.next_if(|entry| entry.path < path).is_some() {}
            match stamp {
                Err(reason) => self.skipped.push(Skipped { path, reason }),
                Ok(stamp) => match old.next_if(|it| it.path == path && it.stamp.matches(stamp)) {
                    Some(entry) => self.entries.push(entry),
                    None => changed.push((path, stamp)),
                },
            }
        }
        let kept = self.entries.len();
        self.files_read = changed.len();
        for entry in read_all(self.root.path(), changed) {
            match entry.content {
                // Being unable to read a file says nothing about the next attempt.
                Err(reason) if reason.is_notable() => {
                    self.skipped.push(Skipped { path: entry.path, reason });
                }
                _ => self.entries.push(entry),
            }
        }
        if kept < known.max(self.entries.len()) {
            self.entries.sort_by(|a, b| a.path.cmp(&b.path));
            self.cache_error = self.cache.as_ref().and_then(|it| it.store(&self.entries).err());
        }
        self.list_files();
    }

    fn list_files(&mut self) {
        self.files.clear();
        for entry in &self.entries {
            let path = entry.path.clone();
            match entry.content.clone() {
                Ok(record) => self.files.push(File { role: Role::of(&path), path, record }),
                Err(reason) => self.skipped.push(Skipped { path, reason }),
            }
        }
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    }

    /// The project's folder.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The files that are searched, in order: relative to the root, and `/`-separated.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The present text of one of the [`paths`](Self::paths), with a line feed alone after each
    /// line. `None` for any other path, and for a file that has gone or has become one to leave
    /// out.
    pub fn text(&self, path: &str) -> Option<String> {
        let file = self.find(&self.root.relative(path).ok()?)?;
        Some(self.read(file)?.text().to_owned())
    }

    /// What was left out and why, in path order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// How many files had to be read when the index was last made or refreshed.
    pub fn files_read(&self) -> usize {
        self.files_read
    }

    /// Why the index could not be stored. It works all the same, but the next will start afresh.
    pub fn cache_error(&self) -> Option<&io::Error> {
        self.cache_error.as_ref()
    }

    pub(crate) fn find(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The file's present text; `None` if it has gone, or has become something to leave out.
    pub(crate) fn read(&self, file: usize) -> Option<Document> {
        let path = &self.files[file].path;
        let is_itself = self.root.relative(path).is_ok_and(|resolved| resolved == *path);
        is_itself.then(|| read_document(self.root.path(), path).ok())?
    }

    /// The own path and text of a file of instructions. People keep those out of version control, or
    /// link them to another agent's, so it may be ignored, or a link to a file that is searched.
    pub(crate) fn read_instructions(&self, path: &str) -> Option<(String, Document)> {
        let own = self.root.relative(path).ok()?;
        let is_allowed = match self.find(&own) {
            Some(_) => true,
            None => own == path && SkipReason::of_name(path).is_none(),
        };
        let document = is_allowed.then(|| read_document(self.root.path(), &own).ok())??;
        Some((own, document))
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Index").field("root", &self.root).field("files", &self.files.len()))
            .finish_non_exhaustive()
    }
}
