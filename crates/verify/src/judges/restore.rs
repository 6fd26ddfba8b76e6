//! Putting tests back, for callers that judge a tree by means of their own.

use jig_sandbox::Scratch;
use jig_syntax::Language;

use super::{in_patch, inline};
use crate::Error;

/// What [`restore_tests`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoredTests {
    /// The existing tests and their configuration that had been changed.
    pub changed: Vec<String>,
    /// Why putting them back is not enough, if it is not.
    pub doubt: Option<&'static str>,
}

/// Undoes whatever the changes in `scratch` did to tests, to their configuration and to the scripts
/// behind `checks`.
pub fn restore_tests(scratch: &Scratch, checks: &[&str]) -> Result<RestoredTests, Error> {
    let judges = in_patch(&scratch.patch()?, checks, scratch.root());
    judges.iter().try_for_each(|judge| judge.put_back(scratch))?;
    let changed = judges.iter().filter(|it| it.is_tampering).map(|it| it.path.clone()).collect();
    Ok(RestoredTests { changed, doubt: judges.iter().find_map(|it| it.doubt) })
}

/// `code`, a version of the file at `path`, with the test modules and doctests of the version `tests`.
///
/// ```
/// let old = "fn a() {}\n#[test] fn t() { a() }\n";
/// let new = "fn b() {}\n#[test] fn t() { b() }\n";
/// # use jig_verify::internal::with_tests_of;
/// assert_eq!(with_tests_of("lib.rs", old, new), "fn b() {}\n#[test] fn t() { a() }\n");
/// ```
pub fn with_tests_of(path: &str, tests: &str, code: &str) -> String {
    let restored = Language::for_path(path).and_then(|it| inline::restore(it, tests, code));
    restored.map_or_else(|| code.to_owned(), |it| it.text)
}
