//! Reads a repository through the `git` program, without ever writing to it.

use std::collections::HashSet;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use jig_sandbox::Scratch;

use crate::Error;
use crate::error::At;

/// Set for hooks and aliases, these would turn git towards another repository.
const LOCATIONS: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_DIR GIT_INDEX_FILE \
    GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_WORK_TREE";
const SETTINGS: &str = "core.fsmonitor= core.hooksPath=/dev/null core.splitIndex=false \
    core.sparseCheckout=false core.untrackedCache=false log.showSignature=false";

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    LOCATIONS.split_whitespace().for_each(|name| _ = git.env_remove(name));
    git.args(SETTINGS.split_whitespace().flat_map(|setting| ["-c", setting]));
    git.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1")]);
    git.current_dir(folder).stdin(Stdio::null());
    git
}

fn output(git: &mut Command) -> Result<String, Error> {
    let output = git.output().at("git")?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(String::from_utf8_lossy(&output.stderr).trim()).at("git"),
    }
}

pub(crate) fn read(folder: &Path, arguments: &[&str]) -> Result<String, Error> {
    output(git(folder).args(arguments))
}

fn resolve(folder: &Path, revision: &str) -> Result<String, Error> {
    let commit = format!("{revision}^{{commit}}");
    let id = read(folder, &["rev-parse", "--verify", "--end-of-options", &commit]);
    let missing = |error| format!("cannot find the commit `{revision}`: {error}");
    Ok(id.map_err(missing).at(folder)?.trim().to_owned())
}

/// The commit that `folder` is at.
pub(crate) fn head(folder: &Path) -> Option<String> {
    // A repository that tracks nothing here merely lies above the folder.
    read(folder, &["ls-tree", "HEAD", "."]).ok().filter(|files| !files.is_empty())?;
    resolve(folder, "HEAD").ok()
}

/// The same, with a hash of what has been done to its tracked files since.
pub(crate) fn state(folder: &Path) -> Option<String> {
    let commit = head(folder)?;
    // Unlike `git diff`, this never rewrites the index.
    let changes =
        read(folder, &["diff-index", "--patch", "--full-index", "HEAD", "--", "."]).ok()?;
    Some(match changes.is_empty() {
        true => commit,
        false => format!("{commit}+changes.{}", crate::hash(changes)),
    })
}

/// Gives the copy the files of `revision`. Those that are right already keep their times.
pub(crate) fn check_out(scratch: &Scratch, revision: &str) -> Result<(), Error> {
    let (origin, root) = (scratch.origin(), scratch.root().path());
    let commit = resolve(origin, revision)?;
    let tree = read(origin, &["rev-parse", &format!("{commit}:./")])?;
    let wanted = read(origin, &["ls-tree", "-rz", "--name-only", &commit])?;
    let wanted: HashSet<&str> = wanted.split('\0').collect();
    let tracked = read(origin, &["ls-files", "-z"])?;
    let present = scratch.root().files();
    for name in present.iter().map(String::as_str).chain(tracked.split_terminator('\0')) {
        let path = root.join(name);
        if !wanted.contains(name) && scratch.holds(name) {
            // A submodule's folder stays. The names of folders that are left empty would be hints.
            let _ = std::fs::remove_file(&path);
            let folders = path.ancestors().skip(1).take_while(|it| *it != root);
            let _ = folders.map(std::fs::remove_dir).find(Result::is_err);
        }
    }

    let repository = read(origin, &["rev-parse", "--absolute-git-dir"])?;
    let index = tempfile::tempdir_in(scratch.temp_dir()).at(scratch.temp_dir())?;
    let in_copy = |arguments: &[&str]| {
        let mut git = git(root);
        git.env("GIT_DIR", repository.trim_end_matches('\n')).env("GIT_WORK_TREE", root);
        output(git.env("GIT_INDEX_FILE", index.path().join("index")).args(arguments))
    };
    in_copy(&["read-tree", tree.trim()])?;
    in_copy(&["update-index", "-q", "--ignore-missing", "--refresh"])?;
    in_copy(&["checkout-index", "--all", "--force"]).map(drop)
}

pub(crate) fn apply(folder: &Path, diff: &str) -> Result<(), Error> {
    let mut input = tempfile::tempfile().at(std::env::temp_dir())?;
    let end = if diff.ends_with('\n') { "" } else { "\n" };
    write!(input, "{diff}{end}").and_then(|()| input.rewind()).at(std::env::temp_dir())?;
    let mut git = git(folder);
    // Inside some other repository, git would skip the diff's files without a word.
    git.env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder)).stdin(input);
    output(git.args(["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"])).map(drop)
}
