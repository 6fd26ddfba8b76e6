//! Listing a project's files.
//!
//! This is most of a warm query's work. It uses each folder's listing to tell which ignore files
//! exist, where a general walker tries to open every one in every folder.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use jig_files::Text;
use jig_files::internal::FolderKind;

use super::skip::{MAX_BYTES, SkipReason};
use super::stamp::Stamp;

/// Later files overrule earlier ones.
const IGNORE_FILES: &[(&str, &str)] =
    &[(".git", ".git/info/exclude"), (".gitignore", ".gitignore"), (".ignore", ".ignore")];
const VERSION_CONTROL: &[&str] = &[".git", ".hg", ".jj", ".svn"];

/// A path, and either its stamp or why it is left out.
pub(super) type Found = (String, Result<Stamp, SkipReason>);

/// In path order.
pub(super) fn walk(root: &Path) -> Vec<Found> {
    let walk = Walk { started: SystemTime::now(), found: Mutex::default() };
    rayon::scope(|scope| walk.folder(scope, root.to_owned(), String::new(), None));
    let mut found = walk.found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    found
}

struct Walk {
    started: SystemTime,
    found: Mutex<Vec<Found>>,
}

/// The ignore rules of a folder, and of those above it.
struct Rules {
    own: Gitignore,
    above: Option<Arc<Rules>>,
}

impl Walk {
    /// `prefix` is the folder's relative path with a closing `/`, or nothing for the root.
    fn folder<'walk>(
        &'walk self,
        scope: &rayon::Scope<'walk>,
        folder: PathBuf,
        prefix: String,
        above: Option<Arc<Rules>>,
    ) {
        let Ok(entries) = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>)
        else {
            let path = prefix.strip_suffix('/').unwrap_or(".").to_owned();
            return self.report(vec![(path, Err(SkipReason::Unreadable))]);
        };
        let names: Vec<_> = entries.iter().map(DirEntry::file_name).collect();
        let holds = |name: &str| names.iter().any(|held| held == name);
        if !prefix.is_empty() && FolderKind::of_listed(&folder, holds) != FolderKind::Source {
            return;
        }
        let rules = Rules::of(&folder, holds, above);

        let mut found = Vec::new();
        for (entry, name) in entries.iter().zip(&names) {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if VERSION_CONTROL.iter().any(|it| name.eq_ignore_ascii_case(it))
                || rules.as_ref().is_some_and(|rules| rules.ignores(&entry.path(), is_folder))
            {
                continue;
            }
            match name.to_str().filter(|name| !name.contains(char::is_control)) {
                None => {
                    let path = format!("{prefix}{}", name.to_string_lossy().escape_debug());
                    found.push((path, Err(SkipReason::OddName)));
                }
                Some(name) if is_folder => {
                    let (inner, prefix) = (entry.path(), [&prefix, name, "/"].concat());
                    let rules = rules.clone();
                    scope.spawn(move |scope| self.folder(scope, inner, prefix, rules));
                }
                Some(name) => {
                    let path = [&prefix, name].concat();
                    let stamp = self.stamp(entry, &path);
                    found.push((path, stamp));
                }
            }
        }
        self.report(found);
    }

    fn stamp(&self, entry: &DirEntry, path: &str) -> Result<Stamp, SkipReason> {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
            let link = entry.path();
            let leads_on = fs::canonicalize(&link).is_ok_and(|target| !link.starts_with(target));
            return Err(if leads_on { SkipReason::Link } else { SkipReason::BrokenLink });
        }
        if let Some(reason) = SkipReason::of_name(path) {
            return Err(reason);
        }
        match entry.metadata().ok().filter(fs::Metadata::is_file) {
            None => Err(SkipReason::Unreadable),
            Some(metadata) if metadata.len() > MAX_BYTES => Err(SkipReason::TooLarge),
            Some(metadata) => Ok(Stamp::of(&metadata, self.started)),
        }
    }

    fn report(&self, found: Vec<Found>) {
        self.found.lock().unwrap_or_else(PoisonError::into_inner).extend(found);
    }
}

impl Rules {
    fn of(
        folder: &Path,
        holds: impl Fn(&str) -> bool,
        above: Option<Arc<Self>>,
    ) -> Option<Arc<Self>> {
        let texts: Vec<Text> = (IGNORE_FILES.iter().filter(|(entry, _)| holds(entry)))
            .filter_map(|(_, file)| super::read::read_text(&folder.join(file)).ok())
            .collect();
        if texts.is_empty() {
            return above;
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in texts.iter().flat_map(|text| text.as_str().lines()) {
            // As in git, a pattern that makes no sense matches nothing.
            let _ = builder.add_line(None, line);
        }
        match builder.build() {
            Ok(own) => Some(Arc::new(Self { own, above })),
            Err(_) => above,
        }
    }

    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        std::iter::successors(Some(self), |rules| rules.above.as_deref())
            .map(|rules| rules.own.matched(path, is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
