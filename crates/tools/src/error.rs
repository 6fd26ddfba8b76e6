use serde::{Deserialize, Serialize};

/// Why a call did not succeed. The model reads it, so say what to try instead.
///
/// Any error converts into this one, so `?` works in a tool. That is also why it cannot implement
/// [`std::error::Error`] itself. It converts into a `Box<dyn std::error::Error>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    cause: Option<String>,
    message: String,
}

/// The ways in which a call can go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call was understood, and the policy, the user or the tool said no. Nothing changed.
    Refused,
    /// There is no such tool, or the arguments do not fit it. Nothing changed.
    Malformed,
    /// The tool ran and did not succeed, or panicked.
    Failed,
    /// The tool ran out of time.
    TimedOut,
    /// The caller stopped the call, or never started it.
    Cancelled,
}

impl Error {
    /// An error of the kind [`ErrorKind::Failed`].
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Failed, message)
    }

    /// An error of the kind [`ErrorKind::Refused`].
    pub fn refused(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Refused, message)
    }

    /// An error of the kind [`ErrorKind::Malformed`].
    pub fn malformed(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Malformed, message)
    }

    /// An error of any kind.
    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, cause: None, message: message.into() }
    }

    /// Names the cause in a word that programs can count by, such as `ambiguous`.
    #[must_use]
    pub fn because(mut self, cause: impl Into<String>) -> Self {
        self.cause = Some(cause.into());
        self
    }

    /// How the call went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The word given to [`because`](Self::because). The model does not see it.
    pub fn cause(&self) -> Option<&str> {
        self.cause.as_deref()
    }

    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message), ..self }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

impl From<Error> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        error.message.into()
    }
}

impl From<Error> for Box<dyn std::error::Error> {
    fn from(error: Error) -> Self {
        error.message.into()
    }
}
