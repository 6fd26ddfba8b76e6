//! Where Jig keeps its own files: under the XDG folders, never in the project.

use std::path::{Path, PathBuf};

use jig_orchestrate::internal::{HomeExt, project_root};
use jig_orchestrate::settings::Home;

use crate::failure::Failure;

pub(crate) fn home() -> Home {
    Home::from_env()
}

/// Holds models and scratch trees.
pub(crate) fn cache() -> Result<PathBuf, Failure> {
    Ok(home().cache()?)
}

/// Holds `config.toml`.
pub(crate) fn config() -> Result<PathBuf, Failure> {
    Ok(home().config()?)
}

/// Holds traces and patches.
pub(crate) fn state() -> Result<PathBuf, Failure> {
    Ok(home().state()?)
}

/// Fails unless `root` is a folder that can be opened.
pub(crate) fn check_root(root: &Path) -> Result<(), Failure> {
    Ok(project_root(root).map(drop)?)
}
