//! Checks on what a user types.

use std::io;
use std::path::{Path, PathBuf};

use crate::Error;

/// The longest goal, feedback or message that a user may give.
pub const MOST_GOAL_BYTES: usize = 100_000;

/// What a user wrote, trimmed. Fails, calling it `what`, if it is empty or too long.
pub fn checked_text(what: &str, text: &str) -> Result<String, Error> {
    let problem = match text.trim() {
        "" => "is empty".to_owned(),
        text if text.len() > MOST_GOAL_BYTES => format!("is longer than {MOST_GOAL_BYTES} bytes"),
        text => return Ok(text.to_owned()),
    };
    Err(Error::Setup(format!("the {what} {problem}")))
}

/// The canonical path of the project at `root`, which must be a folder that can be opened.
pub fn project_root(root: &Path) -> Result<PathBuf, Error> {
    let problem = match root.canonicalize() {
        Ok(found) if found.is_dir() => return Ok(found),
        Ok(_) => "is not a folder".into(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => "does not exist".into(),
        Err(error) => format!("cannot be opened: {error}"),
    };
    Err(Error::Setup(format!("the root `{}` {problem}", root.display())))
}
