use std::sync::Arc;

use super::{Gate, Objection, ObjectionKind, Subject};

/// The gates that an edit must pass. Cloning is cheap.
///
/// The default set refuses new syntax errors, placeholders and emptying a file. It warns of
/// undefined names, removed definitions still in use, duplicate definitions and unreachable code.
/// Without the `syntax` feature it has only the gates that need no parser.
#[derive(Clone)]
pub struct Gates {
    refusing: Vec<Arc<dyn Gate>>,
    warning: Vec<Arc<dyn Gate>>,
    allowed: Vec<ObjectionKind>,
}

/// What the gates have to say of an edit that none of them refused.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passed {
    /// The objections of the gates that only warn.
    pub warnings: Vec<Objection>,
    /// Whether a parse gate ran. None does for an unknown language or a text past the limits.
    pub parsed: bool,
}

impl Default for Gates {
    fn default() -> Self {
        // A placeholder often breaks the syntax too, and is the more useful thing to be told.
        let gates = Self { allowed: Vec::new(), ..Self::none() }
            .refuse(super::EmptyGate)
            .refuse(super::PlaceholderGate);
        #[cfg(feature = "syntax")]
        let gates = (gates.refuse(super::ParseGate).warn(super::UndefinedGate))
            .warn(super::RemovalGate)
            .warn(super::DuplicateGate)
            .warn(super::UnreachableGate);
        gates
    }
}

impl Gates {
    /// No gate at all: every edit passes.
    pub fn none() -> Self {
        Self {
            refusing: Vec::new(),
            warning: Vec::new(),
            allowed: vec![ObjectionKind::AlreadyApplied],
        }
    }

    /// The default gates, all of them refusing.
    pub fn strict() -> Self {
        let mut gates = Self::default();
        gates.refusing.append(&mut gates.warning);
        gates
    }

    /// Adds a gate whose objection refuses the edit.
    #[must_use]
    pub fn refuse(mut self, gate: impl Gate + 'static) -> Self {
        self.refusing.push(Arc::new(gate));
        self
    }

    /// Adds a gate whose objection is only reported.
    #[must_use]
    pub fn warn(mut self, gate: impl Gate + 'static) -> Self {
        self.warning.push(Arc::new(gate));
        self
    }

    /// Overrides one kind of objection, whichever gate raises it.
    #[must_use]
    pub fn allow(mut self, kind: ObjectionKind) -> Self {
        self.allowed.push(kind);
        self
    }

    pub(crate) fn allows(&self, kind: ObjectionKind) -> bool {
        self.allowed.contains(&kind)
    }

    /// Runs the refusing gates in the order in which they were added, and then the others.
    ///
    /// # Errors
    /// The first objection of a refusing gate.
    pub fn check(&self, subject: &Subject<'_>) -> Result<Passed, Objection> {
        let objection = |gate: &Arc<dyn Gate>| {
            gate.check(subject).err().filter(|objection| !self.allowed.contains(&objection.kind))
        };
        if let Some(refusal) = self.refusing.iter().find_map(objection) {
            return Err(refusal);
        }
        let warnings = self.warning.iter().filter_map(objection).collect();
        let parsed = !self.allowed.contains(&ObjectionKind::Syntax)
            && self.refusing.iter().chain(&self.warning).any(|gate| gate.parses(subject));
        Ok(Passed { warnings, parsed })
    }
}

impl std::fmt::Debug for Gates {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Gates")
            .field("refusing", &self.refusing.len())
            .field("warning", &self.warning.len())
            .field("allowed", &self.allowed)
            .finish()
    }
}
