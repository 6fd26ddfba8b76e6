use std::time::Duration;

/// Why a server cannot be used. No message holds a configured secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("MCP server `{server}`: {problem}")]
#[non_exhaustive]
pub struct Error {
    /// Its name in the settings.
    pub server: String,
    /// What went wrong.
    pub problem: Problem,
}

/// What went wrong with a server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Its settings are wrong, or name a variable that is not set.
    #[error("{0}")]
    Config(String),
    /// Its program could not be started, or its address could not be reached.
    #[error("{0}")]
    Unreachable(String),
    /// It has ended or hung up. This holds its exit status and its last words, where known.
    #[error("{0}")]
    Gone(String),
    /// It said nothing in time.
    #[error("no answer within {waited:?}{detail}")]
    #[non_exhaustive]
    Silent {
        /// How long it was given.
        waited: Duration,
        /// The rest of the message: the end of its standard error, if any.
        detail: String,
    },
    /// It answered with an error, or with something that is not MCP.
    #[error("{0}")]
    Rejected(String),
}
