//! The flags that choose an edit's gates.

use clap::{Args, ValueEnum};
use jig_edit::gate::{Gates, ObjectionKind};

#[derive(Debug, Args)]
pub(crate) struct GateFlags {
    /// Refuse what is otherwise a warning, such as an undefined name
    #[arg(long)]
    strict: bool,
    /// Override one gate; may be repeated
    #[arg(long, value_name = "FAULT")]
    allow: Vec<Fault>,
    /// Override every gate. The edits must still fit the files
    #[arg(long, conflicts_with_all = ["strict", "allow"])]
    no_gates: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Fault {
    Syntax,
    Placeholder,
    Emptied,
    AlreadyApplied,
    UndefinedName,
    RemovedDefinition,
    DuplicateDefinition,
    UnreachableCode,
}

impl GateFlags {
    pub(crate) fn gates(&self) -> Gates {
        if self.no_gates {
            return Gates::none();
        }
        let gates = if self.strict { Gates::strict() } else { Gates::default() };
        self.allow.iter().fold(gates, |gates, fault| {
            gates.allow(match fault {
                Fault::Syntax => ObjectionKind::Syntax,
                Fault::Placeholder => ObjectionKind::Placeholder,
                Fault::Emptied => ObjectionKind::Emptied,
                Fault::AlreadyApplied => ObjectionKind::AlreadyApplied,
                Fault::UndefinedName => ObjectionKind::UndefinedName,
                Fault::RemovedDefinition => ObjectionKind::RemovedDefinition,
                Fault::DuplicateDefinition => ObjectionKind::DuplicateDefinition,
                Fault::UnreachableCode => ObjectionKind::UnreachableCode,
            })
        })
    }
}
