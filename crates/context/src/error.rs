/// Why there is no [`Assembly`](crate::Assembly).
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The required items do not fit, even with nothing else and at their smallest.
    #[error("the required items need {needed} tokens, but the budget is {budget}")]
    #[non_exhaustive]
    OverBudget {
        /// The smallest budget that would do.
        needed: usize,
        /// The budget that was given.
        budget: usize,
    },
}
