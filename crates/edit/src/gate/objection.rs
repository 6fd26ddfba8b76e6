/// What a gate holds against an edit. It displays as a message for the model that wrote the edit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Objection {
    /// What sort of fault it is.
    pub kind: ObjectionKind,
    /// The line of the new text at fault, counted from 1.
    pub line: Option<usize>,
    /// What is wrong and what to do about it, starting in lower case.
    pub message: String,
}

/// The faults that gates find.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObjectionKind {
    /// A new syntax error.
    Syntax,
    /// A note such as "rest unchanged" in place of code.
    Placeholder,
    /// Nothing is left of the file.
    Emptied,
    /// A diff that is right in every number, and adds lines that are there already. Any other edit
    /// that has been made is refused whatever the gates allow.
    AlreadyApplied,
    /// A name that nothing defines or imports.
    UndefinedName,
    /// A definition or import is gone, and the file still uses it.
    RemovedDefinition,
    /// A second definition of one name.
    DuplicateDefinition,
    /// A statement after a `return` or the like.
    UnreachableCode,
    /// Whatever else a host's gate finds.
    Other,
}

impl ObjectionKind {
    /// Every kind.
    pub const ALL: &'static [Self] = &[
        Self::Syntax,
        Self::Placeholder,
        Self::Emptied,
        Self::AlreadyApplied,
        Self::UndefinedName,
        Self::RemovedDefinition,
        Self::DuplicateDefinition,
        Self::UnreachableCode,
        Self::Other,
    ];

    /// The name in snake case, as it is serialised.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Placeholder => "placeholder",
            Self::Emptied => "emptied",
            Self::AlreadyApplied => "already_applied",
            Self::UndefinedName => "undefined_name",
            Self::RemovedDefinition => "removed_definition",
            Self::DuplicateDefinition => "duplicate_definition",
            Self::UnreachableCode => "unreachable_code",
            Self::Other => "other",
        }
    }
}

impl Objection {
    /// An objection of kind [`Other`](ObjectionKind::Other), to no line in particular.
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ObjectionKind::Other, line: None, message: message.into() }
    }

    /// Sets the kind.
    #[must_use]
    pub fn with_kind(self, kind: ObjectionKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets the line.
    #[must_use]
    pub fn with_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}
