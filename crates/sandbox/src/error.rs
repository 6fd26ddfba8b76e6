use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{Backend, Grant};

/// Why a scratch tree, a patch or a command could not do its work.
///
/// A command that runs and fails is not an error; see [`Exit`](crate::Exit).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The project's folder cannot be used.
    #[error(transparent)]
    Root(#[from] jig_files::Error),
    /// There is no such program in the scratch tree or on `PATH`.
    #[error("the program `{program}` was not found")]
    #[non_exhaustive]
    ProgramNotFound {
        /// The program as the command names it.
        program: String,
    },
    /// The program exists but cannot be started.
    #[error("`{program}` cannot be run: {reason}")]
    #[non_exhaustive]
    NotExecutable {
        /// The program as the command names it.
        program: String,
        /// What is wrong with it.
        reason: String,
    },
    /// This system cannot confine commands.
    #[error("commands cannot be confined here: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// What is missing.
        reason: String,
    },
    /// No backend has this name.
    #[error("there is no sandbox named `{name}`; there are {}", backends())]
    #[non_exhaustive]
    UnknownBackend {
        /// The name that was asked for.
        name: String,
    },
    /// A grant makes no sense.
    #[error("`{grant}` cannot be granted: {reason}")]
    #[non_exhaustive]
    BadGrant {
        /// The grant as it was given.
        grant: Grant,
        /// What is wrong with it.
        reason: String,
    },
    /// A command is not on the allowlist, and nobody approved it.
    #[error("`{line}` was not run: it needs the user's approval. {}", describe(allowed))]
    #[non_exhaustive]
    NotAllowed {
        /// The command as a shell would read it.
        line: String,
        /// What would let it run. Nothing can if it needs a shell.
        grant: Option<Grant>,
        /// The prefixes that are allowed.
        allowed: Vec<String>,
    },
    /// A patch was refused because the files it touches are no longer as it found them.
    #[error("nothing was applied, because these files have changed meanwhile: {}", list(paths))]
    #[non_exhaustive]
    Conflict {
        /// The changed files, relative to the root.
        paths: Vec<PathBuf>,
    },
    /// A patch failed part of the way through, and so did undoing it.
    #[error("the patch failed ({cause}) and these files could not be put back: {}", list(paths))]
    #[non_exhaustive]
    PartlyApplied {
        /// The files left patched, relative to the root.
        paths: Vec<PathBuf>,
        /// The first failure.
        #[source]
        cause: Box<Error>,
    },
    /// The operating system refused.
    #[error("could not {action} `{}`: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was being done, as a verb.
        action: &'static str,
        /// What it was being done to.
        path: PathBuf,
        /// The refusal.
        #[source]
        cause: io::Error,
    },
    /// A [`Sandbox`](crate::Sandbox) from another crate failed in a way of its own.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// For those who implement [`Sandbox`](crate::Sandbox).
impl Error {
    /// An [`Error::ProgramNotFound`].
    pub fn program_not_found(program: impl Into<String>) -> Self {
        Self::ProgramNotFound { program: program.into() }
    }

    /// An [`Error::NotExecutable`].
    pub fn not_executable(program: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::NotExecutable { program: program.into(), reason: reason.into() }
    }

    /// An [`Error::Unavailable`].
    pub fn unavailable(reason: impl Into<String>) -> Self {
        Self::Unavailable { reason: reason.into() }
    }

    /// An [`Error::NotAllowed`] for `line`, with the prefixes that are `allowed`.
    pub fn not_allowed(
        line: impl Into<String>,
        allowed: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let allowed = allowed.into_iter().map(Into::into).collect();
        Self::NotAllowed { line: line.into(), grant: None, allowed }
    }

    /// An [`Error::Other`], from an error or a message.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}

fn backends() -> String {
    Backend::ALL.iter().map(|backend| backend.as_str()).collect::<Vec<_>>().join(", ")
}

fn describe(allowed: &[String]) -> String {
    if allowed.is_empty() {
        return "No command runs without it.".to_owned();
    }
    let prefixes = allowed.join("`, `");
    format!(
        "These run, with further arguments but no pipes, redirections, `&&`, `$` or `*`: `{prefixes}`"
    )
}

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

pub(crate) trait Context<T> {
    /// Completes "could not `action` `path`".
    fn context(self, action: &'static str, path: &Path) -> Result<T, Error>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { action, path: path.to_owned(), cause })
    }
}
