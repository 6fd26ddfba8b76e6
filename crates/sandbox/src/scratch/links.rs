//! Symlinks whose meaning would change if they were copied as they are.

use std::{
    collections::HashMap,
    fs,
    path::{Component, Path, PathBuf},
};

/// The links that have another target in the copy. Snapshots and patches show the origin's.
#[derive(Debug, Clone, Default)]
pub(super) struct Relinked(HashMap<PathBuf, Targets>);

#[derive(Debug, Clone)]
struct Targets {
    in_origin: PathBuf,
    in_copy: PathBuf,
}

impl Relinked {
    /// Notes the link at `relative`, and returns the target its copy should have.
    pub(super) fn add(&mut self, origin: &Path, relative: &Path, target: &Path) -> PathBuf {
        let in_copy = retarget(origin, relative.parent().unwrap_or(Path::new("")), target);
        if in_copy != target {
            let targets = Targets { in_origin: target.to_owned(), in_copy: in_copy.clone() };
            self.0.insert(relative.to_owned(), targets);
        }
        in_copy
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(super) fn in_origin<'a>(&'a self, link: &Path, target: &'a Path) -> &'a Path {
        let known = self.0.get(link).filter(|targets| targets.in_copy == target);
        known.map_or(target, |targets| &targets.in_origin)
    }

    pub(super) fn in_copy<'a>(&'a self, link: &Path, target: &'a Path) -> &'a Path {
        let known = self.0.get(link).filter(|targets| targets.in_origin == target);
        known.map_or(target, |targets| &targets.in_copy)
    }
}

/// A link into the project must lead into the copy, and a link out of it to the same place as before.
pub(super) fn retarget(origin: &Path, folder: &Path, target: &Path) -> PathBuf {
    let depth = folder.components().count();
    let stays_inside = target.components().try_fold(depth, |depth, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::Prefix(_) | Component::RootDir => None,
    });
    if stays_inside.is_some() {
        return target.to_owned();
    }
    let absolute = origin.join(folder).join(target);
    match canonical_as_far_as_it_exists(&absolute).strip_prefix(origin) {
        Ok(inner) => Path::new(".").join("../".repeat(depth)).join(inner).components().collect(),
        Err(_) => absolute,
    }
}

fn canonical_as_far_as_it_exists(path: &Path) -> PathBuf {
    path.ancestors()
        .find_map(|start| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?)))
        .unwrap_or_else(|| path.to_owned())
}
