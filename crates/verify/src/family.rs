//! Languages grouped by how their files find each other's names.

use jig_syntax::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Family {
    Python,
    Rust,
    Go,
    /// JavaScript and TypeScript.
    Script,
    /// C and C++.
    C,
    Other(&'static str),
}

/// `None` for a file that is not code.
pub(crate) fn family(path: &str) -> Option<Family> {
    let language = Language::for_path(path).filter(|language| language.is_code())?;
    Some(match language.name() {
        "python" => Family::Python,
        "rust" => Family::Rust,
        "go" => Family::Go,
        "javascript" | "typescript" | "tsx" => Family::Script,
        "c" | "cpp" => Family::C,
        other => Family::Other(other),
    })
}
