//! The flags that choose an edit's gates.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use jig_edit::gate::{Gates, ObjectionKind};

#[derive(Debug, Args)]
pub(crate) struct GateFlags {
    /// Refuse what is otherwise a warning, such as an undefined name
    #[arg(long)]
    strict: bool,
    /// Override one gate; may be repeated
    #[arg(long, value_name = "FAULT", value_parser = faults())]
    allow: Vec<ObjectionKind>,
    /// Override every gate. The edits must still fit the files
    #[arg(long, conflicts_with_all = ["strict", "allow"])]
    no_gates: bool,
}

impl GateFlags {
    pub(crate) fn gates(&self) -> Gates {
        if self.no_gates {
            return Gates::none();
        }
        let gates = if self.strict { Gates::strict() } else { Gates::default() };
        self.allow.iter().copied().fold(gates, Gates::allow)
    }
}

/// The faults of the built-in gates, with hyphens as in every flag, or spelt as `--json` gives them.
fn faults() -> impl TypedValueParser<Value = ObjectionKind> {
    let kinds = || ObjectionKind::ALL.iter().copied().filter(|it| *it != ObjectionKind::Other);
    let value =
        |name: &'static str| PossibleValue::new(&*name.replace('_', "-").leak()).alias(name);
    PossibleValuesParser::new(kinds().map(ObjectionKind::as_str).map(value)).try_map(move |name| {
        kinds().find(|kind| kind.as_str() == name.replace('-', "_")).ok_or("no such fault")
    })
}
