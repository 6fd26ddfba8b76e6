use std::fmt::Display;
use std::path::Path;

/// Why a suite could not be read, made or run. What goes wrong in one task is a
/// [`Verdict`](crate::Verdict) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be used.
    #[error("{place}: {problem}")]
    At {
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
}

impl Error {
    pub(crate) fn at(place: impl Display, problem: impl Display) -> Self {
        Self::At { place: place.to_string(), problem: problem.to_string() }
    }

    /// Puts the name of the file before the place in it.
    pub(crate) fn within(self, file: &Path) -> Self {
        match self {
            Self::At { place, problem } => {
                Self::at(format!("{}, {place}", file.display()), problem)
            }
            other => other,
        }
    }
}

pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error> {
        self.map_err(|error| Error::at(path.as_ref().display(), error))
    }
}
