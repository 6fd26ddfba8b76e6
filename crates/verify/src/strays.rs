//! Ignored files that were written in the copy. Checks see them, and the patch does not hold them.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use jig_files::Root;
use jig_files::internal::FolderKind;
use jig_sandbox::Scratch;

use crate::family::family;
use crate::words::{file_name, mentions, module_name};
use crate::{Change, Error};

/// Larger files may be lent to the copy, and cannot be compared with it.
const MOST_BYTES: u64 = 8 << 20;

/// A copy of a scratch tree that is as the project would be with its patch.
pub(crate) struct Swept {
    pub(crate) scratch: Scratch,
    /// The ignored files that were removed from it, or put back as the project has them.
    pub(crate) paths: Vec<String>,
}

impl Swept {
    /// `None` if no such file could matter: none is code, or is named by a changed file.
    pub(crate) fn of(scratch: &Scratch) -> Result<Option<Self>, Error> {
        let changes = Change::of_patch(&scratch.patch()?);
        let origin = Root::new(scratch.origin()).map_err(std::io::Error::other)?;
        let all = files(scratch.root().path());
        let is_named =
            |path: &str| changes.iter().any(|it| mentions(it.new_text(), file_name(path)));
        let may_matter = all.iter().filter(|path| family(path).is_some() || is_named(path));
        let is_stray = |path: &&String| {
            differs(scratch.root(), &origin, path) && !scratch.holds(Path::new(path))
        };
        let mut paths: Vec<String> = may_matter.filter(is_stray).cloned().collect();
        // A compiler's output is taken to follow from its source.
        let sources = all.iter().filter(|it| it.ends_with(".ts") || it.ends_with(".tsx"));
        let sources = sources.filter(|it| !it.ends_with(".d.ts"));
        let compiled: HashSet<&str> = sources.map(|it| module_name(it)).collect();
        let is_output = |path: &str| path.ends_with("js") || path.ends_with(".d.ts");
        paths.retain(|path| !(is_output(path) && compiled.contains(module_name(path))));
        if paths.is_empty() {
            return Ok(None);
        }
        paths.sort();

        let scratch = scratch.duplicate()?;
        for path in &paths {
            let Ok(file) = scratch.root().resolve(path) else { continue };
            if file.is_file() {
                fs::remove_file(&file)?;
                if let Some(original) = origin.resolve(path).ok().filter(|it| it.is_file()) {
                    fs::copy(original, file)?;
                }
            }
        }
        Ok(Some(Self { scratch, paths }))
    }
}

/// Every regular file, outside the folders of dependencies and caches.
fn files(root: &Path) -> Vec<String> {
    let (mut found, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let (Ok(kind), Ok(name)) = (entry.file_type(), entry.file_name().into_string()) else {
                continue;
            };
            if kind.is_file() {
                found.push(format!("{folder}{name}"));
            } else if kind.is_dir() && FolderKind::of(&entry.path()) == FolderKind::Source {
                folders.push(format!("{folder}{name}/"));
            }
        }
    }
    found
}

fn differs(copy: &Root, origin: &Root, path: &str) -> bool {
    let (now, was) = (copy.path().join(path), origin.path().join(path));
    let (Ok(one), Ok(other)) = (fs::metadata(&now), fs::metadata(&was)) else { return true };
    if other.len() > MOST_BYTES || !other.is_file() {
        return false;
    }
    one.len() != other.len()
        || one.modified().ok() != other.modified().ok() && fs::read(now).ok() != fs::read(was).ok()
}
