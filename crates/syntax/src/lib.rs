//! Programming languages as data: parse text, list its syntax errors, definitions and references,
//! and walk it by [`Role`] without knowing the grammar. Knows nothing of files or models.
//!
//! ```
//! use jig_syntax::{Language, ReferenceKind};
//!
//! let python = Language::for_path("fees.py").ok_or("unknown language")?;
//! let tree = python.parse("class Fee:\n    def rate(self):\n        return base()\n").ok_or("too large")?;
//! assert!(tree.errors().is_empty());
//! assert_eq!(tree.definitions()[1].qualified_name(), "Fee.rate");
//! assert_eq!(tree.references()[0].kind, ReferenceKind::Call);
//! # Ok::<(), &str>(())
//! ```
//!
//! A [`Language`] gives a [`Tree`], or a [`Parse`] to keep while the text changes. Each built-in
//! language is a Cargo feature, and [`Language::new`] describes another.

// The checks that only one language needs go unused when its feature is off.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused, reason = "depends on features"))]

mod definitions;
mod depth;
mod errors;
mod flow;
mod hazards;
mod kinds;
mod language;
mod languages;
mod literals;
mod overrun;
mod parse;
mod paths;
mod references;
mod registry;
mod role;
mod scopes;
mod text;
mod tree;
mod walk;

pub use definitions::{Definition, DefinitionKind};
pub use errors::{SyntaxError, SyntaxErrorKind};
pub use flow::Unreachable;
pub use language::Language;
pub use parse::Parse;
pub use paths::is_test_path;
pub use references::{Reference, ReferenceKind};
pub use registry::InvalidLanguage;
pub use role::{Position, Role};
pub use scopes::Binding;
pub use tree::{Node, Tree};
/// A grammar, as each `tree-sitter-*` crate exports it. The type is the same for every version of
/// tree-sitter.
pub use tree_sitter_language::LanguageFn;
