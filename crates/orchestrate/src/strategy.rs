use std::sync::Arc;

use async_trait::async_trait;
use jig_agent::Stop;

use crate::{Error, Job};

/// A way of reaching a goal. Its result is the scratch tree as it leaves it.
///
/// A [resumed](crate::Run::resume) run calls [`work`](Self::work) again from the top, and feeds it the
/// record. So reach models through [`Job::agent`], and put any other step whose result could differ
/// in [`Job::recorded`].
///
/// ```
/// use jig_orchestrate::{Conclusion, Error, Job, Strategy, async_trait};
///
/// /// Shows the project's style guide to another strategy.
/// struct Styled<S>(S);
///
/// #[async_trait]
/// impl<S: Strategy> Strategy for Styled<S> {
///     fn name(&self) -> &str {
///         "styled"
///     }
///
///     async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
///         let guide = job.scratch().root().read_text("STYLE.md")?;
///         self.0.work(&job.with_note(guide.as_str())?).await
///     }
/// }
/// ```
#[async_trait]
pub trait Strategy: Send + Sync {
    /// A short name for people and traces.
    fn name(&self) -> &str;

    /// Works on `job`. The future is dropped if the run is interrupted, and the tree is then handed
    /// over as it stands.
    ///
    /// Fail with [`Error::Unsuitable`] to decline this kind of job, and with [`Error::other`] for a
    /// fault of your own.
    async fn work(&self, job: &Job) -> Result<Conclusion, Error>;
}

#[async_trait]
impl<S: Strategy + ?Sized> Strategy for Arc<S> {
    fn name(&self) -> &str {
        (**self).name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        (**self).work(job).await
    }
}

#[async_trait]
impl<S: Strategy + ?Sized> Strategy for Box<S> {
    fn name(&self) -> &str {
        (**self).name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        (**self).work(job).await
    }
}

/// What a [`Strategy`] has to say when it is done. It has no bearing on a patch's verdict.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conclusion {
    /// What was done, or the answer to a question.
    pub summary: String,
    /// What the user should know before trusting the patch.
    pub warnings: Vec<String>,
    /// Whether the summary answers a question, so that a run with no patch has not failed.
    pub is_answer: bool,
    /// The strategy's own limit, if one ended its work.
    pub stop: Option<Stop>,
}

impl Conclusion {
    /// A conclusion with no warnings.
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    /// The answer to a question, with which a run that changed nothing is
    /// [answered](crate::Status::Answered).
    pub fn answer(text: impl Into<String>) -> Self {
        Self { is_answer: true, ..Self::new(text) }
    }
}
