//! What the repository around a project, if there is one, says about its files.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{os, run::GIT_LOCATION_VARIABLES};

/// The top folder of the repository that holds `origin`.
pub(super) fn top(origin: &Path) -> Option<&Path> {
    origin.ancestors().find(|folder| {
        let git = folder.join(".git");
        git.is_file() || git.join("HEAD").is_file()
    })
}

/// The `.git` of `top`. For a worktree or a submodule, also the folder that it names, and last the
/// one that all worktrees share.
pub(super) fn folders(top: &Path) -> Vec<PathBuf> {
    let named_in = |folder: &Path, file: &str, label: &str| {
        let text = fs::read_to_string(folder.join(file)).ok()?;
        let named = fs::canonicalize(folder.join(text.strip_prefix(label)?.trim())).ok()?;
        named.join("HEAD").is_file().then_some(named)
    };
    let own = named_in(top, ".git", "gitdir:");
    let shared = own.as_ref().and_then(|own| named_in(own, "commondir", ""));
    [top.join(".git")].into_iter().chain(own).chain(shared).collect()
}

/// The tracked files under `origin`, relative to it; none if git is missing or refuses.
pub(super) fn tracked(origin: &Path) -> Vec<PathBuf> {
    let mut git = Command::new("git");
    for name in GIT_LOCATION_VARIABLES {
        git.env_remove(name);
    }
    // `ls-files` writes nothing and runs no hooks, but reading the index would start a configured
    // fsmonitor program, and could fetch in a partial clone.
    git.args(["-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--recurse-submodules"])
        .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1")])
        .current_dir(origin)
        .stdin(Stdio::null());
    let listing = git.output().map(|output| output.stdout).unwrap_or_default();
    listing
        .split(|byte| *byte == 0)
        .filter(|name| !name.is_empty())
        .map(os::path_from_bytes)
        .map(|path| if cfg!(windows) { path.components().collect() } else { path })
        .collect()
}

/// The repository's ignore rules from outside `origin`, strongest first.
pub(super) fn outer_ignores(origin: &Path, top: &Path) -> Vec<Gitignore> {
    let above = origin.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    above
        .map(|folder| (folder, folder.join(".gitignore")))
        .chain(folders(top).last().map(|git| (top, git.join("info/exclude"))))
        .filter(|(_, file)| file.is_file())
        .filter_map(|(folder, file)| {
            let mut builder = GitignoreBuilder::new(folder);
            builder.add(file);
            builder.build().ok()
        })
        .collect()
}
