use jig_agent::Stop;

/// Why a run or a strategy could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The budget is spent, or the run was interrupted.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The model gave no reply.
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
    /// The strategy cannot do this kind of job, for the reason given.
    #[error("{0}")]
    Unsuitable(String),
    /// An earlier run cannot be resumed, replayed, continued or applied, for the reason given.
    #[error("{0}")]
    Recording(String),
    /// A [`Chat`](crate::Chat) cannot do what was asked, for the reason given.
    #[error("{0}")]
    Chat(String),
    /// The settings cannot be read or used.
    #[error(transparent)]
    Settings(crate::settings::Error),
    /// The run cannot be set up or stored, for the reason given.
    #[error("{0}")]
    Setup(String),
}

impl From<crate::settings::Error> for Error {
    fn from(error: crate::settings::Error) -> Self {
        match error {
            crate::settings::Error::Model(error) => Self::Model(error),
            other => Self::Settings(other),
        }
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
