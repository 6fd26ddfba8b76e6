//! Where Jig keeps its own files: under the XDG folders, never in the project.

use std::env;
use std::path::{Path, PathBuf};

use crate::failure::Failure;

/// Holds models and scratch trees.
pub(crate) fn cache() -> Result<PathBuf, Failure> {
    xdg("XDG_CACHE_HOME", ".cache")
}

/// Holds `config.toml`.
pub(crate) fn config() -> Result<PathBuf, Failure> {
    xdg("XDG_CONFIG_HOME", ".config")
}

/// Holds traces and patches.
pub(crate) fn state() -> Result<PathBuf, Failure> {
    xdg("XDG_STATE_HOME", ".local/state")
}

/// Fails unless `root` is a folder that can be opened.
pub(crate) fn check_root(root: &Path) -> Result<(), Failure> {
    let problem = match std::fs::metadata(root) {
        Ok(metadata) if metadata.is_dir() => return Ok(()),
        Ok(_) => "is not a folder".into(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => "does not exist".into(),
        Err(error) => format!("cannot be opened: {error}"),
    };
    Err(Failure::usage(format!("the root `{}` {problem}", root.display())))
}

fn xdg(variable: &str, in_home: &str) -> Result<PathBuf, Failure> {
    // The specification says to ignore a relative path.
    let set = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = set.or_else(|| env::home_dir().map(|home| home.join(in_home)));
    Ok(base
        .ok_or_else(|| Failure::usage(format!("there is no home folder: set {variable}")))?
        .join("jig"))
}
