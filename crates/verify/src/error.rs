/// Why checks could not be run. A check that fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The check is malformed, or names something that is not there.
    #[error("the check `{check}` cannot be run: {reason}")]
    Unusable {
        /// The check's name.
        check: String,
        /// What is wrong.
        reason: String,
    },
    /// A recorded baseline is not of these checks.
    #[error("the baseline was recorded for the checks {recorded:?}, and not for {given:?}")]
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
}
