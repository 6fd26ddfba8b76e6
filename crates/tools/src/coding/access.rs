//! Which files the model may touch. Every path that a tool uses passes through here.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use jig_files::{Error as FileError, Root};

use super::Workbench;
use crate::{Error, names};

const MOST_LISTED_BESIDE: usize = 8;
const MOST_SUGGESTED_PATHS: usize = 5;
const MOST_GLOB_BYTES: usize = 256;
const MOST_PATH_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct Access {
    open_secrets: Vec<Scope>,
    /// In lower case, since many file systems ignore case.
    closed: Vec<String>,
}

/// Some of a project's files.
#[derive(Clone)]
pub(super) enum Scope {
    /// A file, or a folder with all that is in it.
    Under(String),
    Glob(GlobSet),
}

impl Scope {
    fn glob(pattern: &str) -> Option<Self> {
        let glob = GlobBuilder::new(pattern).literal_separator(true).build().ok();
        GlobSet::new([glob.filter(|_| is_glob(pattern))?]).ok().map(Self::Glob)
    }

    /// A model's glob, in which a bare name such as `*.py` matches at any depth.
    pub(super) fn matching(pattern: &str) -> Result<Self, Error> {
        let pattern = pattern.trim_start_matches("./");
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let glob =
            (pattern.len() <= MOST_GLOB_BYTES).then(|| Self::glob(&format!("{anywhere}{pattern}")));
        glob.flatten().ok_or_else(|| {
            Error::malformed(format!("`{}` is not a glob like src/**/*.py", names::echo(pattern)))
                .because("arguments")
        })
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        match self {
            Self::Under(top) => Path::new(path).starts_with(top),
            Self::Glob(glob) => glob.is_match(path),
        }
    }
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

impl Access {
    pub(super) fn allow_secret(&mut self, pattern: &str) {
        let pattern = pattern.trim_start_matches("./");
        if !pattern.is_empty() {
            self.open_secrets.push(Scope::glob(pattern).unwrap_or(Scope::Under(pattern.into())));
        }
    }

    pub(super) fn close(&mut self, root: &Root, path: &str) {
        let names = [path.to_owned()].into_iter().chain(root.relative(path).ok());
        self.closed.extend(names.map(|name| name.to_lowercase()));
    }

    pub(super) fn is_secret(&self, name: &str) -> bool {
        jig_files::is_secret(name) && !self.open_secrets.iter().any(|scope| scope.holds(name))
    }

    fn is_closed(&self, name: &str) -> bool {
        self.closed.iter().any(|closed| Path::new(&name.to_lowercase()).starts_with(closed))
    }

    pub(super) fn is_open(&self, name: &str) -> bool {
        !self.is_closed(name) && !self.is_secret(name)
    }

    pub(super) fn check(&self, name: &str) -> Result<(), Error> {
        if self.is_closed(name) {
            Err(Error::refused(format!("{name} is closed to you")).because("closed"))
        } else if self.is_secret(name) {
            let message = format!("{name} may hold secrets, so it is closed to you. Do without it");
            Err(Error::refused(message).because("secret"))
        } else {
            Ok(())
        }
    }
}

impl Workbench {
    /// `given` as a path from the root, with its symlinks still in it.
    pub(super) fn spelled(&self, given: &str) -> String {
        let exists = |path: &str| self.root.resolve(path).is_ok_and(|path| path.exists());
        // Commands may see the scratch tree at the project's own path, and print that.
        let origin = self.workshop.as_ref().map(|it| it.scratch.origin());
        let mut tops = [self.root.path()].into_iter().chain(origin);
        match tops.find_map(|top| Path::new(given).strip_prefix(top).ok()?.to_str()) {
            Some(inner) => inner.to_owned(),
            None if given.contains('\\') && !exists(given) => given.replace('\\', "/"),
            None => given.to_owned(),
        }
    }

    /// The one name of a file or folder that the model may touch.
    pub(super) fn permitted(&self, given: &str) -> Result<String, Error> {
        if given.len() > MOST_PATH_BYTES || given.contains(char::is_control) {
            return Err(Error::malformed(format!("{:?} is not a path", names::echo(given))));
        }
        let spelled = self.spelled(given);
        let name = self.root.relative(&spelled).map_err(file_error)?;
        self.access.check(&name)?;
        // A link with a secret's name leads to a secret, whatever that is called.
        self.access.check(spelled.trim_start_matches("./"))?;
        Ok(name)
    }

    /// Reads a permitted file.
    pub(super) fn open(&self, name: &str) -> Result<String, Error> {
        match self.root.read_text(name) {
            Ok(text) => Ok(text.into_string()),
            Err(FileError::NotFound { .. }) => Err(self.missing(name)),
            Err(error) => Err(file_error(error)),
        }
    }

    /// The files that a path or a glob stands for.
    pub(super) fn scope(&self, given: Option<&str>) -> Result<Scope, Error> {
        let given = given.unwrap_or_default();
        match self.permitted(given) {
            Ok(name) if self.root.path().join(&name).exists() => Ok(Scope::Under(name)),
            _ if is_glob(given) => Scope::matching(&self.spelled(given)),
            name => Err(self.missing(&name?)),
        }
    }

    /// The project's files in `scope` that the model may touch, in order.
    pub(super) fn files_in(&self, scope: &Scope) -> Vec<String> {
        let mut files = self.root.files();
        // A name with a line break in it could pass for more of the result.
        files.retain(|it| {
            scope.holds(it) && self.access.is_open(it) && !it.contains(char::is_control)
        });
        files
    }

    /// A wrong path is answered with real ones, or the model guesses again.
    pub(super) fn missing(&self, path: &str) -> Error {
        let name_of = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let name = name_of(path);
        let stem = name.split('.').find(|part| !part.is_empty()).unwrap_or(&name);
        let rank = |file: String| {
            let other = name_of(&file);
            let distance = strsim::osa_distance(&name, &other);
            (distance <= name.len() / 4 || other.contains(stem)).then_some((
                distance,
                file.len(),
                file,
            ))
        };
        let files = self.files_in(&Scope::Under(String::new()));
        let folder_of = |path: &'_ str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        let folder = folder_of(path);
        let beside = files.iter().filter(|file| folder.is_some() && folder_of(file) == folder);
        let beside: Vec<String> = beside.cloned().collect();
        let mut similar: Vec<_> = files.into_iter().filter_map(rank).collect();
        similar.sort();
        let is_misspelt = similar.iter().any(|(distance, _, file)| {
            *distance <= name.len() / 4 || name_of(file).split('.').next() == Some(stem)
        });
        let similar: Vec<_> =
            similar.into_iter().take(MOST_SUGGESTED_PATHS).map(|it| it.2).collect();
        let advice = if !is_misspelt && (1..=MOST_LISTED_BESIDE).contains(&beside.len()) {
            format!("Its folder holds {}", beside.join(", "))
        } else if similar.is_empty() {
            "Call list_files to see what does".into()
        } else {
            format!("Similar paths: {}", similar.join(", "))
        };
        Error::new(format!("`{path}` does not exist. {advice}")).because("missing")
    }
}

pub(super) fn file_error(error: FileError) -> Error {
    match error {
        FileError::Outside { .. } | FileError::GitFolder { .. } => {
            Error::refused(error.to_string()).because("outside")
        }
        FileError::Changed { .. } => Error::refused(error.to_string()).because("stale"),
        _ => Error::new(error.to_string()).because("file"),
    }
}
