use crate::Error;

/// Where a generated task comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TaskKind {
    /// A commit whose tests fail before it and pass after it.
    History,
    /// One wrong or missing line.
    Line,
    /// Two or three of those, each of which breaks a test.
    Hunks,
    /// A function with its body taken out.
    Gutted,
}

impl TaskKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::History, Self::Line, Self::Hunks, Self::Gutted];

    /// The word for it, which is each task's first tag.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::History => "history",
            Self::Line => "line",
            Self::Hunks => "hunks",
            Self::Gutted => "gutted",
        }
    }
}

impl std::fmt::Display for TaskKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}

impl std::str::FromStr for TaskKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kind = Self::ALL.iter().copied().find(|kind| kind.as_str() == name);
        kind.ok_or_else(|| Error::Unusable("expected history, line, hunks or gutted".into()))
    }
}
