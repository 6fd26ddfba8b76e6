//! The file of labelled changes.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Label;
use crate::{Error, versioned};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Labels {
    #[serde(rename = "version")]
    _version: u32,
    cases: Vec<Case>,
}

/// A change in a git repository, and the faults that are known to be in it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Case {
    /// Its name in the results.
    pub name: String,
    /// The repository, if the file names one. [`load`] has joined it to the file's folder.
    pub dir: Option<PathBuf>,
    /// The revision that the change starts from.
    pub base: String,
    /// The one that it ends at. `None` for the working tree.
    pub head: Option<String>,
    /// The faults. Empty for a clean change.
    pub findings: Vec<Label>,
}

/// Reads a JSON file of labels, `{"version": 1, "cases": [...]}`.
///
/// # Errors
/// If it cannot be read, is malformed or of another version, has no cases, or has a label that no
/// finding could match.
pub fn load(file: impl AsRef<Path>) -> Result<Vec<Case>, Error> {
    let file = file.as_ref();
    let bad =
        |why: String| Error::config(format!("the labels `{}`: the file {why}", file.display()));
    let bytes = std::fs::read(file);
    let bytes =
        bytes.map_err(|error| bad(format!("cannot be read: {error}")).with_source(error))?;
    let Labels { mut cases, .. } = versioned::json(&bytes, VERSION).map_err(bad)?;
    if cases.is_empty() {
        return Err(bad("has no cases".into()));
    }
    for Case { name, dir, findings, .. } in &mut cases {
        *dir = dir.take().map(|dir| file.with_file_name("").join(dir));
        for Label { path, line, end_line, .. } in findings {
            // A label that is spelt otherwise than findings are would silently count as missed.
            *path = path.replace('\\', "/").trim().trim_start_matches("./").to_owned();
            let fault = match () {
                () if !crate::text::is_safe_path(path) => "give the path from the repository's top",
                () if *line == 0 => "lines are counted from 1",
                () if end_line.is_some_and(|end| end < *line) => "`end_line` is before `line`",
                () => continue,
            };
            return Err(bad(format!(
                "has a mistake at {path}:{line} in the case `{name}`: {fault}"
            )));
        }
    }
    Ok(cases)
}
