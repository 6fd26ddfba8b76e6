//! What a review reports.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Error;

/// One fault, and where it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its name for life: ten hex digits.
    pub id: String,
    /// The file, from the repository's top.
    pub path: String,
    /// The first line at fault, from 1.
    pub line: usize,
    /// The last.
    pub end_line: usize,
    /// How much it matters.
    pub severity: Severity,
    /// What sort of fault it is.
    pub category: Category,
    /// The fault in a line.
    pub title: String,
    /// What goes wrong, and when.
    pub description: String,
    /// From 0 to 1.
    pub confidence: f64,
    /// What found it.
    pub source: Source,
    /// Where it stands.
    pub state: State,
    /// A digest of the file, the definition, the code and the title. Line numbers do not count.
    pub fingerprint: String,
    /// A digest of the cause and the code's shape, which survives moves and renames.
    pub meaning: String,
    /// The lines at fault, if this run saw them.
    pub code: String,
    /// What to put in their place. It applies, and passes the gates.
    pub suggestion: Option<String>,
    /// The definition that holds the lines, such as `Cart.total`.
    #[serde(skip)]
    pub(crate) scope: String,
    /// A digest of `code`, by which it is found again.
    #[serde(skip)]
    pub(crate) quote: String,
    /// A digest of all the code that the change held when this was last reported.
    #[serde(skip)]
    pub(crate) change: String,
    /// The file and old line of the deletion that caused it.
    #[serde(skip)]
    pub(crate) deletion: Option<(String, usize)>,
}

impl Finding {
    pub(crate) fn lines(&self) -> RangeInclusive<usize> {
        self.line..=self.end_line
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.path == other.path && self.line <= other.end_line && other.line <= self.end_line
    }
}

/// Most severe first, then most certain.
pub(crate) fn rank(a: &Finding, b: &Finding) -> std::cmp::Ordering {
    let by_weight = b.severity.cmp(&a.severity).then(b.confidence.total_cmp(&a.confidence));
    by_weight.then_with(|| (&a.path, a.line, &a.title).cmp(&(&b.path, b.line, &b.title)))
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Wrong in rare cases, with little harm.
    #[default]
    Low,
    /// Wrong in cases that will occur.
    Medium,
    /// Breaks the build or ordinary use.
    High,
    /// Loses data, or lets an attacker in.
    Critical,
}

impl std::str::FromStr for Severity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        from_name(name).ok_or_else(|| Error::config("expected info, low, medium, high or critical"))
    }
}

/// What sort of fault a finding is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Category {
    /// A wrong result, a crash or a broken build.
    #[default]
    Correctness,
    /// An opening for an attacker.
    Security,
    /// A race or a deadlock.
    Concurrency,
    /// Wasted time or memory, or a leak.
    Performance,
    /// A breach of the project's review rules.
    Rule,
}

/// What found a fault. The same must find it gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// The syntax gate or a whole-patch gate.
    Gate,
    /// The reviewing model.
    #[default]
    Model,
}

/// Where a finding stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// The fault is there.
    #[default]
    Open,
    /// A fresh review found it mended.
    Fixed,
    /// A fresh review found that it no longer applies.
    Obsolete,
    /// A person closed it, for good.
    Dismissed,
    /// Its marker and its thread disagree. The next review decides.
    VerificationRequired,
    /// Its record is missing, malformed or was edited by someone else.
    Unknown,
}

impl State {
    /// Whether nothing is left to do. Doubt counts as open.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Fixed | Self::Obsolete | Self::Dismissed)
    }
}

/// The variant that serde knows by `name`, in any case.
pub(crate) fn from_name<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_value(name.trim().to_lowercase().into()).ok()
}

macro_rules! display_by_name {
    ($($kind:ty),*) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let name = serde_json::to_value(self).map_err(|_| fmt::Error)?;
                f.pad(&name.as_str().unwrap_or_default().replace('_', " "))
            }
        }
    )*};
}

display_by_name!(Severity, Category, State);
