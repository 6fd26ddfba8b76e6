/// Why checks could not be run. A check that fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The check is malformed, or names something that is not there.
    #[error("the check `{check}` cannot be run: {reason}")]
    #[non_exhaustive]
    Unusable {
        /// The check's name.
        check: String,
        /// What is wrong.
        reason: String,
    },
    /// A recorded baseline is not of these checks.
    #[error("the baseline was recorded for the checks {recorded:?}, and not for {given:?}")]
    #[non_exhaustive]
    OtherBaseline {
        /// The names in the baseline.
        recorded: Vec<String>,
        /// The names of the checks.
        given: Vec<String>,
    },
    /// The scratch tree or the sandbox failed.
    #[error(transparent)]
    Sandbox(#[from] jig_sandbox::Error),
    /// A file could not be read or written.
    #[error("could not prepare a check: {0}")]
    Io(#[from] std::io::Error),
    /// A [`Check`](crate::Check) from another crate failed in a way of its own.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// For those who implement [`Check`](crate::Check).
impl Error {
    /// An [`Error::Unusable`]. After a change, a [`Verifier`](crate::Verifier) takes it for a run
    /// with no result.
    pub fn unusable(check: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Unusable { check: check.into(), reason: reason.into() }
    }

    /// An [`Error::Other`], from an error or a message.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}
