//! Why a model-written test failed: because of the code, or because of itself.

use std::collections::BTreeSet;

use crate::runners::locations;
use crate::signatures::{self, State};
use crate::words::{file_name, mentions, module_name, words};
use crate::{Change, Test, TestOutcome};

/// How interpreters and compilers say that code asks for something that is not there, or not so.
const MISSING: &[&str] = &[
    "AttributeError",
    "Cannot find module",
    "Failed to resolve import",
    "ImportError",
    "ModuleNotFoundError",
    "ReferenceError",
    "TypeError",
    "does not provide an export",
    "error TS",
    "error[E",
    "error: cannot find",
    "not enough arguments",
    "too many arguments",
    "undefined",
    "unknown field",
];

/// Signs that a test is at fault, unless it is code of the project's that raised.
const BROKEN: &[&str] = &[
    "Error:",
    "Exception",
    "Traceback",
    "command not found",
    ": not found",
    "could not compile",
    "error:",
    "error[E",
    "fixture '",
    "syntax error",
    "Syntax error",
];

const ASSERTED: &[&str] =
    &["AssertionError", "DID NOT RAISE", "Failed: ", "Error: expect(", "panicked at"];

/// The public names that a patch adds or declares anew, and the modules that it creates.
pub(crate) struct Novelties(BTreeSet<String>);

impl Novelties {
    pub(crate) fn of(changes: &[Change]) -> Self {
        let mut names = BTreeSet::new();
        for change in changes.iter().filter(|it| !jig_syntax::is_test_path(&it.path)) {
            names.extend(change.before.is_none().then(|| module_name(&change.path).to_owned()));
            let old: BTreeSet<&str> = words(change.old_text()).collect();
            for signature in signatures::of(change) {
                if matches!(signature.state, State::Added | State::Redeclared) {
                    names.insert(signature.name);
                }
            }
            // Fields, variants and keyword arguments are not definitions.
            let members = change.new_text().lines().filter_map(|line| {
                let line = line.trim_start().trim_start_matches("pub ").trim_start_matches("self.");
                words(line).next().filter(|name| name.len() > 3 && !old.contains(name))
            });
            names.extend(members.filter(|_| change.before.is_some()).map(str::to_owned));
        }
        names.retain(|name| !name.starts_with('_'));
        Self(names)
    }

    /// Whether `message` complains of the lack of one of them.
    pub(crate) fn explain(&self, message: &str) -> bool {
        let lines: Vec<&str> = message.lines().collect();
        lines.iter().enumerate().any(|(at, line)| {
            // rustc names the culprit in the lines that it quotes below.
            let quoted = if line.starts_with("error[E") { 5 } else { 1 };
            let mut said = lines.iter().skip(at).take(quoted);
            MISSING.iter().any(|words| line.contains(words))
                && said.any(|line| self.0.iter().any(|name| mentions(line, name)))
        })
    }
}

/// Whether the test, which is in the file `path`, ran and found the code wanting.
pub(crate) fn is_real(test: &Test, path: &str) -> bool {
    let has = |markers: &[&str]| markers.iter().any(|words| test.message.contains(words));
    let frames =
        if test.frames.is_empty() { locations(&test.message) } else { test.frames.clone() };
    let innermost = match test.frames.is_empty() && !test.message.contains("Traceback") {
        true => frames.first(),
        false => frames.last(),
    };
    // Go names a file without its folder.
    let is_elsewhere = innermost.is_some_and(|it| file_name(&it.path) != file_name(path));
    let is_unbuilt = test.message.contains("could not compile");
    test.outcome == TestOutcome::Failed
        && !is_unbuilt
        && (has(ASSERTED) || is_elsewhere || !has(BROKEN))
}

/// Whether `line` is a tool's own statement of an error, rather than code that it quotes.
pub(crate) fn states_error(line: &str) -> bool {
    let Some((speaker, _)) = line.split_once(": ") else { return line.starts_with("fixture '") };
    let kind = speaker.split(" [").next().unwrap_or(speaker);
    let is_named =
        kind.ends_with("Error") || kind.ends_with("Exception") || kind.starts_with("error");
    !kind.contains([' ', '(']) && (is_named || kind == "sh" || kind.contains("_test.go:"))
}
