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
    ProgramNotFound {
        /// The program as the command names it.
        program: String,
    },
    /// The program exists but cannot be started.
    #[error("`{program}` cannot be run: {reason}")]
    NotExecutable {
        /// The program as the command names it.
        program: String,
        /// What is wrong with it.
        reason: String,
    },
    /// This system cannot confine commands.
    #[error("commands cannot be confined here: {reason}")]
    Unavailable {
        /// What is missing.
        reason: String,
    },
    /// No backend has this name.
    #[error("there is no sandbox named `{name}`; there are {}", Backend::ALL.map(Backend::name).join(", "))]
    UnknownBackend {
        /// The name that was asked for.
        name: String,
    },
    /// A grant makes no sense.
    #[error("`{grant}` cannot be granted: {reason}")]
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
    Conflict {
        /// The changed files, relative to the root.
        paths: Vec<PathBuf>,
    },
    /// A patch failed part of the way through, and so did undoing it.
    #[error("the patch failed ({cause}) and these files could not be put back: {}", list(paths))]
    PartlyApplied {
        /// The files left patched, relative to the root.
        paths: Vec<PathBuf>,
        /// The first failure.
        cause: Box<Error>,
    },
    /// The operating system refused.
    #[error("could not {action} `{}`: {cause}", path.display())]
    Io {
        /// What was being done, as a verb.
        action: &'static str,
        /// What it was being done to.
        path: PathBuf,
        /// The refusal.
        cause: io::Error,
    },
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
