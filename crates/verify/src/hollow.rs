//! Tests that look at code without running it. Any patch that holds the right words passes them.

use crate::Change;
use crate::family::family;
use crate::words::{file_name, mentions, module_name};

const READING: &[&str] =
    &["ReadFile(", "include_str!", "open(", "readFile", "read_text(", "read_to_string("];
/// Assertions that hold once a name exists, or always.
const EMPTY: &[&str] = &["hasattr(", "callable(", "assert True", "assertTrue(True"];

/// Why a model's `test` of `changes` proves nothing even if it flips, if that is plain from its text.
pub(crate) fn why(test: &str, changes: &[Change]) -> Option<&'static str> {
    let is_source =
        |it: &&Change| family(&it.path).is_some() && !jig_syntax::is_test_path(&it.path);
    let names_source = |line: &str| {
        changes.iter().filter(is_source).any(|Change { path, .. }| {
            mentions(line, file_name(path))
                || mentions(line, &format!("{}.__file__", module_name(path)))
        })
    };
    let reads_source = |line: &str| {
        line.contains("getsource(")
            || READING.iter().any(|it| line.contains(it)) && names_source(line)
    };
    if test.lines().any(reads_source) {
        return Some("it reads the source, and must call the code instead");
    }
    let mut assertions =
        test.lines().filter(|it| it.contains("assert") || it.contains("raises")).peekable();
    let is_empty = |line: &str| EMPTY.iter().any(|it| line.contains(it));
    (assertions.peek().is_some() && assertions.all(is_empty))
        .then_some("it only shows that a name exists, and must check what the code does")
}
