/// Why settings cannot be read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong. Its line is never quoted, since it may hold a secret.
    #[error("{place}: {problem}")]
    Mistake {
        /// `FILE:LINE:COLUMN`, a variable's name, or a key.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// Settings that are each valid do not work together, or not on this machine.
    #[error("{0}")]
    Unusable(String),
    /// The only model is the embedded one, and the work needs more.
    #[error("this way of working needs a model that can use tools")]
    NeedsTools,
    /// A model cannot be set up.
    #[error(transparent)]
    Model(#[from] jig_llm::Error),
}

impl Error {
    pub(super) fn at(place: impl ToString, problem: impl ToString) -> Self {
        Self::Mistake { place: place.to_string(), problem: problem.to_string() }
    }

    pub(super) fn unusable(why: impl ToString) -> Self {
        Self::Unusable(why.to_string())
    }
}
