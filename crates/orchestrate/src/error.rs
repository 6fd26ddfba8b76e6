use jig_agent::Stop;

/// Why a run, a chat or a strategy could not go on, or settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The budget is spent, or the run was interrupted.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// A model cannot be set up, or gave no reply.
    #[error(transparent)]
    Model(#[from] jig_llm::Error),
    /// A check could not be run.
    #[error(transparent)]
    Verify(#[from] jig_verify::Error),
    /// The scratch tree or the sandbox failed.
    #[error(transparent)]
    Sandbox(#[from] jig_sandbox::Error),
    /// A file in the scratch tree could not be read or written.
    #[error(transparent)]
    File(#[from] jig_files::Error),
    /// The strategy cannot do this kind of job, for the reason given. [`Escalate`](crate::Escalate)
    /// goes on to the next.
    #[error("{0}")]
    Unsuitable(String),
    /// An earlier run cannot be resumed, replayed, continued or applied, for the reason given.
    #[error("{0}")]
    Recording(String),
    /// A [`Chat`](crate::Chat) cannot do what was asked, for the reason given.
    #[error("{0}")]
    Chat(String),
    /// A chat's patch was not applied, because it or the project has changed since the checks ran.
    #[error("the checks have not run on these changes")]
    Unchecked,
    /// A chat's patch was not applied, because the checks reject it for this reason.
    #[error("the checks reject these changes: {0}")]
    Rejected(String),
    /// A setting, a prompt or a reflex is wrong, or its file cannot be read. A line of settings is
    /// never quoted, since it may hold a secret.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Mistake {
        /// `FILE`, `FILE:LINE:COLUMN`, a variable's name, or a key.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// The only model is the embedded one, and the work needs more.
    #[error("this way of working needs a model that can use tools")]
    NeedsTools,
    /// What was asked for cannot be set up, or not on this machine, for the reason given.
    #[error("{0}")]
    Setup(String),
    /// A strategy of the caller's has failed in a way of its own.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps any error, or a message, as [`Error::Other`].
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    pub(crate) fn at(place: impl ToString, problem: impl ToString) -> Self {
        Self::Mistake { place: place.to_string(), problem: problem.to_string() }
    }

    pub(crate) fn setup(why: impl ToString) -> Self {
        Self::Setup(why.to_string())
    }
}

impl From<jig_agent::Error> for Error {
    fn from(error: jig_agent::Error) -> Self {
        match error {
            jig_agent::Error::Stopped(stop) => Self::Stopped(stop),
            jig_agent::Error::Model(error) => Self::Model(error),
            other => Self::Recording(other.to_string()),
        }
    }
}
