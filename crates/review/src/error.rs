use std::sync::Arc;

/// Why a review could not be made or published.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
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
        Self { kind, message: message.to_string(), source: None }
    }

    /// Keeps the error behind this one. Only the message is displayed, so it must make sense alone.
    #[must_use]
    pub fn with_source(self, source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self { source: Some(source.into().into()), ..self }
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
