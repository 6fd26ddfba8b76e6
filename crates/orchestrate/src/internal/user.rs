//! What a run asks and tells the person whom it works for.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;

/// Whoever a [`Setup`](super::Setup) works for: a terminal, a page, a policy.
#[async_trait]
pub trait User: Send + Sync {
    /// Yes or no, or `None` if nobody can be asked. Agents that work in parallel may ask at once,
    /// and the future is dropped if the run stops first.
    async fn confirm(&self, question: &Question) -> Option<bool>;

    /// Takes something that is worth knowing, and is no part of the trace.
    fn notify(&self, _notice: Notice) {}
}

/// A [`User`] who is not there, so that whatever needs approval is refused.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nobody;

#[async_trait]
impl User for Nobody {
    async fn confirm(&self, _: &Question) -> Option<bool> {
        None
    }
}

/// What a [`User`] is asked. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// May this command run unconfined?
    Command(String),
    /// May this call be made?
    Tool {
        /// The tool's name.
        name: String,
        /// Its arguments, as JSON.
        arguments: String,
    },
    /// No check is named. Should this usual one judge the work? It does unless the answer is no.
    Check(String),
    /// No sandbox works, for this reason. May the run go on without one?
    Unconfined(String),
}

/// What a [`User`] is told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// What is going on now, until the next notice or event.
    Busy(String),
    /// A fact.
    Info(String),
    /// Something that may spoil the result.
    Warning(String),
}

impl Question {
    /// The answer to suggest.
    pub fn suggested(&self) -> bool {
        matches!(self, Self::Check(_))
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Quoted, so that a line break cannot push the start of the command out of sight.
            Self::Command(line) => write!(f, "Run {line:?} with all your rights?"),
            Self::Tool { name, arguments } => write!(f, "Call {name} with {arguments}?"),
            Self::Check(line) => write!(f, "Check the work with `{line}`?"),
            Self::Unconfined(why) => {
                write!(f, "{why}. Let checks and approved commands run with all your rights?")
            }
        }
    }
}

/// Takes the sandbox's and the registry's questions to the user.
#[derive(Clone)]
pub(super) struct Asker(pub(super) Arc<dyn User>);

impl Asker {
    pub(super) async fn agrees(&self, question: Question) -> bool {
        self.0.confirm(&question).await == Some(true)
    }

    pub(super) fn busy(&self, doing: &str) {
        self.0.notify(Notice::Busy(doing.into()));
    }

    pub(super) fn inform(&self, text: impl Into<String>) {
        self.0.notify(Notice::Info(text.into()));
    }

    pub(super) fn warn(&self, text: impl Into<String>) {
        self.0.notify(Notice::Warning(text.into()));
    }
}

#[async_trait]
impl jig_sandbox::Approver for Asker {
    async fn approve(&self, line: &str) -> bool {
        self.agrees(Question::Command(line.into())).await
    }
}

#[async_trait]
impl jig_tools::Approver for Asker {
    async fn approve(&self, request: &jig_tools::Approval) -> bool {
        let (name, arguments) = (request.tool.to_string(), request.arguments.to_string());
        self.agrees(Question::Tool { name, arguments }).await
    }
}
