/// Why a review could not be made or published.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The settings, the rules or the repository need mending.
    Config,
    /// The account lacks a permission.
    Denied,
    /// The forge has no such thing.
    NotFound,
    /// The forge refused the content, and stored none of it.
    Rejected,
    /// The call failed, but may have taken effect. Read back before trying it again.
    Transient,
    /// The branch has moved since the work began.
    Superseded,
    /// Anything else.
    Other,
}

impl Error {
    /// An error of `kind`, as a [`Forge`](crate::Forge) reports it.
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn config(message: impl ToString) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub(crate) fn other(message: impl ToString) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    pub(crate) fn superseded() -> Self {
        Self::new(ErrorKind::Superseded, "the branch has moved since this run began")
    }
}

/// Turns one kind of failure into `None`.
pub(crate) fn unless<T>(kind: ErrorKind, result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.kind == kind => Ok(None),
        other => other.map(Some),
    }
}
