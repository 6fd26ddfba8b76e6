use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Why a suite could not be read, made or run. What goes wrong in one task is a
/// [`Verdict`](crate::Verdict) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or a program cannot be started.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or the program.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A suite, a report or a project holds something that cannot be used.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The file, and where in it.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// Results would be overwritten, or mixed with those of another set-up.
    #[error("{0}")]
    Mismatch(String),
    /// The project or the options do not allow this.
    #[error("{0}")]
    Unusable(String),
    /// A scratch tree or the sandbox failed.
    #[error(transparent)]
    Sandbox(#[from] jig_sandbox::Error),
    /// A check could not be run.
    #[error(transparent)]
    Verify(#[from] jig_verify::Error),
    /// A trace cannot be read.
    #[error(transparent)]
    Trace(jig_orchestrate::Error),
}

impl Error {
    pub(crate) fn at(place: impl Display, problem: impl Display) -> Self {
        Self::Invalid { place: place.to_string(), problem: problem.to_string() }
    }

    /// Puts the name of the file before the place in it.
    pub(crate) fn within(self, file: &Path) -> Self {
        match self {
            Self::Invalid { place, problem } => {
                Self::at(format!("{}, {place}", file.display()), problem)
            }
            other => other,
        }
    }
}

pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error>;
}

impl<T, E: Into<Box<dyn std::error::Error>>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error> {
        self.map_err(|error| match error.into().downcast::<io::Error>() {
            Ok(cause) => Error::Io { path: path.as_ref().into(), cause: *cause },
            Err(problem) => Error::at(path.as_ref().display(), problem),
        })
    }
}
