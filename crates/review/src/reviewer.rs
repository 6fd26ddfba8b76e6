use std::sync::Arc;

use jig_agent::{Budget, Limits};
use jig_llm::Model;

use crate::command::{self, Options};
use crate::detect::Depth;
use crate::session::Session;
use crate::{Error, ErrorKind, Fixer, Forge, Outcome, Severity, Status};

const DEFAULT_STEPS: u32 = 200;

/// Reviews changes, and answers comments on them.
///
/// Its futures are `Send`. They block while git or the gates work.
#[derive(Clone)]
#[must_use]
pub struct Reviewer {
    pub(crate) model: Option<Arc<dyn Model>>,
    pub(crate) budget: Option<Budget>,
    pub(crate) max_output_tokens: Option<u32>,
    pub(crate) fixer: Option<Fixer>,
    pub(crate) secrets: Vec<String>,
    pub(crate) floor: Option<Severity>,
    pub(crate) fail_on: Option<Severity>,
    pub(crate) is_dry: bool,
    mention: String,
}

/// What starts a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trigger {
    /// The change was opened or pushed to.
    #[non_exhaustive]
    Push {
        /// If it is known and is no longer the change's, the run is superseded.
        head: Option<String>,
    },
    /// Someone wrote a comment.
    Comment(Comment),
}

impl Trigger {
    /// A [`Trigger::Push`] that left the change at `head`, if that is known.
    pub fn push(head: Option<String>) -> Self {
        Self::Push { head }
    }
}

/// A comment that may ask Jig for something.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comment {
    /// Unique among comments. Each is answered once.
    pub id: String,
    /// The writer, as [`Forge::permission`] knows them.
    pub author: String,
    /// Its Markdown.
    pub body: String,
    /// The post that starts its thread, if it is in one.
    pub thread: Option<String>,
}

impl Comment {
    /// A comment that is in no thread.
    pub fn new(id: impl Into<String>, author: impl Into<String>, body: impl Into<String>) -> Self {
        Self { id: id.into(), author: author.into(), body: body.into(), thread: None }
    }
}

impl Default for Reviewer {
    fn default() -> Self {
        Self::new()
    }
}

impl Reviewer {
    /// A reviewer with the gates alone.
    pub fn new() -> Self {
        Self {
            model: None,
            budget: None,
            max_output_tokens: None,
            fixer: None,
            secrets: Vec::new(),
            floor: None,
            fail_on: None,
            is_dry: false,
            mention: "@jig".into(),
        }
    }

    /// Adds a model, which can only read.
    pub fn model(self, model: impl Model + 'static) -> Self {
        Self { model: Some(Arc::new(model)), ..self }
    }

    /// Spends from `budget`. Otherwise each run has one of its own, of 200 steps.
    pub fn budget(self, budget: impl Into<Budget>) -> Self {
        Self { budget: Some(budget.into()), ..self }
    }

    /// Caps the length of each reply.
    pub fn max_output_tokens(self, cap: impl Into<Option<u32>>) -> Self {
        Self { max_output_tokens: cap.into(), ..self }
    }

    /// Turns on `/jig fix`.
    pub fn fixer(self, fixer: Fixer) -> Self {
        Self { fixer: Some(fixer), ..self }
    }

    /// Keeps these values out of all published text, as well as those given before and
    /// whatever looks like a key.
    pub fn secrets(mut self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.secrets.extend(values.into_iter().map(Into::into));
        self
    }

    /// Drops findings below `floor`, whatever the project's rules say.
    pub fn floor(self, floor: impl Into<Option<Severity>>) -> Self {
        Self { floor: floor.into(), ..self }
    }

    /// Fails the check while a finding this severe is open, or the review is incomplete.
    pub fn fail_on(self, severity: impl Into<Option<Severity>>) -> Self {
        Self { fail_on: severity.into(), ..self }
    }

    /// Writes nothing at all to the forge.
    pub fn dry_run(self, is_dry: bool) -> Self {
        Self { is_dry, ..self }
    }

    /// Sets the word that addresses Jig in plain words. The default is `@jig`.
    pub fn mention(self, word: impl Into<String>) -> Self {
        Self { mention: word.into(), ..self }
    }

    /// Reviews what is new in the change, rechecks the open findings and publishes the result.
    ///
    /// # Errors
    /// If the forge fails or the rules are malformed. Running again completes the work. A model's
    /// failure is in [`Outcome::failure`].
    pub async fn review(&self, forge: &dyn Forge) -> Result<Outcome, Error> {
        self.handle(forge, &Trigger::push(None)).await
    }

    /// Does what `trigger` calls for.
    ///
    /// # Errors
    /// As for [`review`](Self::review).
    pub async fn handle(&self, forge: &dyn Forge, trigger: &Trigger) -> Result<Outcome, Error> {
        match self.dispatch(forge, trigger).await {
            Err(error) if error.kind() == ErrorKind::Superseded => {
                Ok(Outcome::new(Status::Superseded, error.to_string()))
            }
            other => other,
        }
    }

    async fn dispatch(&self, forge: &dyn Forge, trigger: &Trigger) -> Result<Outcome, Error> {
        let request = match trigger {
            Trigger::Push { .. } => None,
            // With a person's token, Jig's own posts start runs too.
            Trigger::Comment(comment) if crate::marker::header(&comment.body).next().is_some() => {
                return Ok(Outcome::new(Status::Skipped, "the comment opens with a marker"));
            }
            Trigger::Comment(comment) => match command::parse(&comment.body, &self.mention) {
                Some(request) => Some((comment, request)),
                None => {
                    return Ok(Outcome::new(Status::Skipped, "the comment asks nothing of Jig"));
                }
            },
        };
        let change = forge.change().await?;
        if change.is_closed {
            return Ok(Outcome::new(Status::Skipped, "the change is closed"));
        }
        if matches!(trigger, Trigger::Push { head: Some(head) } if *head != change.head) {
            return Err(Error::superseded());
        }
        let budget = self.budget.clone();
        let budget = budget.unwrap_or_else(|| Budget::new(Limits::default().steps(DEFAULT_STEPS)));
        let session = Session::open(self, forge, change, budget).await?;
        match request {
            Some((comment, request)) => session.respond(comment, request).await,
            None => session.review(Depth::New, Options::default()).await,
        }
    }
}

impl std::fmt::Debug for Reviewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let model = self.model.as_ref().map(|model| model.name());
        f.debug_struct("Reviewer").field("model", &model).finish_non_exhaustive()
    }
}
