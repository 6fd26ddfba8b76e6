use std::path::{Path, PathBuf};

use jig_files::Root;
use serde::Serialize;

use super::Error;
use super::format::{self, FILE};

/// One skill, as it was when it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skill {
    /// What it is asked for by.
    pub name: String,
    /// What it does and when to use it, on one line.
    pub description: String,
    /// Its instructions, with `\n` line ends.
    pub body: String,
    /// The folder that holds its `SKILL.md`.
    pub folder: PathBuf,
    /// Whose it is.
    pub origin: Origin,
}

/// Where a skill was found. Of two with one name, the one from the earlier origin is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// The user's store.
    User,
    /// One of [`Config::folders`](super::Config::folders).
    Folder,
    /// The project.
    Repository,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::User => "user",
            Self::Folder => "folder",
            Self::Repository => "repository",
        })
    }
}

impl Skill {
    /// Also gives the ways in which it departs from the specification.
    pub(super) fn load(folder: &Path, origin: Origin) -> Result<(Self, Vec<String>), Error> {
        let text = read_inside(folder, FILE)?;
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let format::Parsed { name, description, body, flaws } =
            format::parse(&text, &folder_name).map_err(Error::Invalid)?;
        Ok((Self { name, description, body, folder: folder.to_owned(), origin }, flaws))
    }

    /// The paths of its other files, sorted.
    pub fn files(&self) -> Vec<String> {
        let mut files = Root::new(&self.folder).map(|root| root.files()).unwrap_or_default();
        files.retain(|file| !file.eq_ignore_ascii_case(FILE) && !jig_files::is_secret(file));
        files
    }

    /// Reads one of its text files. Refuses a path that leaves its folder or may hold secrets.
    pub fn read(&self, file: &str) -> Result<String, Error> {
        read_inside(&self.folder, file)
    }
}

fn read_inside(folder: &Path, file: &str) -> Result<String, Error> {
    let root = Root::new(folder)?;
    Ok(root.read_text(permitted(&root, file)?)?.into_string())
}

/// The one name of `file` within a skill's folder.
pub(super) fn permitted(root: &Root, file: &str) -> Result<String, Error> {
    let relative = root.relative(file).map_err(|error| match error {
        jig_files::Error::Outside { path, .. } => {
            Error::invalid(format!("`{path}` leads outside the skill's folder"))
        }
        other => other.into(),
    })?;
    if jig_files::is_secret(file) || jig_files::is_secret(&relative) {
        return Err(Error::invalid(format!("`{file}` may hold secrets, so it is closed")));
    }
    Ok(relative)
}
