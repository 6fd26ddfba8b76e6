//! Teaches Jig another language, and adds a gate that reads its syntax tree.
#![expect(clippy::print_stdout, reason = "the output is the demonstration")]

use jig_edit::Edit;
use jig_edit::gate::{Gate, Gates, Objection, Subject};
use jig_edit::syntax::{Language, Position, ReferenceKind, Role};

/// Bazel's language is near enough to Python to borrow its grammar.
static STARLARK: Language = Language::new("starlark", tree_sitter_python::LANGUAGE)
    .files(&["*.bzl", "BUILD"])
    .roles(&[(Role::Name, "identifier")])
    .positions(&[(Position::Call, "call.function")]);

/// Objects to a new call of a function, in any language. Comments and strings are not calls.
struct Banned(&'static str);

impl Gate for Banned {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let Some(tree) = subject.new_tree() else { return Ok(()) };
        // Only the lines that this edit adds, so a file with such a call can still be edited.
        let added = tree.references_in(&subject.added_ranges());
        match added.iter().find(|it| it.kind == ReferenceKind::Call && it.name == self.0) {
            Some(call) => {
                let message = format!("do not call `{}`; list the files", self.0);
                Err(Objection::new(message).with_line(call.line))
            }
            None => Ok(()),
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    STARLARK.register()?;
    // `Run::gate` and `Workbench::gate` hold an agent's edits to the same gate.
    let gates = Gates::default().refuse(Banned("glob"));

    let old = "library(srcs = [\"a.c\"])\n";
    for (new, should_pass) in [
        ("library(srcs = [\"a.c\", \"b.c\"])  # not glob()\n", true),
        ("library(srcs = glob([\"*.c\"]))\n", false),
        ("library(srcs = [\"a.c\", \"b.c\")\n", false),
    ] {
        let edit = Edit::between(old, new);
        let verdict = gates.check(&Subject::new("BUILD", &edit));
        println!(
            "{new}  {}",
            verdict.as_ref().map_or_else(ToString::to_string, |_| "passes".into())
        );
        assert_eq!(verdict.is_ok(), should_pass);
    }
    Ok(())
}
