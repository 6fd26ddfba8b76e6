use serde::{Deserialize, Serialize};

use crate::{Finding, Omission, Projection};

/// Everything that one run hands over.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// Why nothing was done, or the answer to a comment, in Markdown.
    pub message: String,
    /// The head that it worked on.
    pub head: String,
    /// The findings that are not closed, most severe first.
    pub findings: Vec<Finding>,
    /// Those that are.
    pub closed: Vec<Finding>,
    /// The changed files that were left out, wholly or in part.
    pub unreviewed: Vec<Unreviewed>,
    /// What was proposed and did not pass validation.
    pub dropped: Vec<Dropped>,
    /// Where the rules that applied came from.
    pub rules: Vec<String>,
    /// What the forge could not supply, or did not permit.
    pub warnings: Vec<String>,
    /// Why the analysis or the fix failed. What the gates found still stands.
    pub failure: Option<String>,
    /// The commit that a fix pushed.
    pub pushed: Option<String>,
    /// The state as it was shown, or as a dry run would have shown it.
    #[serde(skip)]
    pub projection: Option<Projection>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The review was published, or the comment was dealt with.
    Done,
    /// A dry run: the findings are as they would have been.
    Previewed,
    /// The head moved, so the findings were not published.
    Superseded,
    /// The comment's writer may not ask for that. Nothing was changed.
    Refused,
    /// There was nothing to do.
    Skipped,
}

/// A changed file that was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unreviewed {
    /// The file.
    pub path: String,
    /// Why.
    pub reason: Omission,
}

/// A proposed finding, suggestion or verdict that was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    /// The finding's title.
    pub title: String,
    /// What was wrong.
    pub reason: String,
}

impl Outcome {
    /// A run that ended with nothing but `message`.
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            head: String::new(),
            findings: Vec::new(),
            closed: Vec::new(),
            unreviewed: Vec::new(),
            dropped: Vec::new(),
            rules: Vec::new(),
            warnings: Vec::new(),
            failure: None,
            pushed: None,
            projection: None,
        }
    }
}
