#![doc = include_str!("../README.md")]
//!
//! Start at [`Language::detect`]. [`Language::new`] describes a language of your own.

// The checks that only one language needs go unused when its feature is off.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused, reason = "depends on features"))]

mod definitions;
mod depth;
mod errors;
mod flow;
mod hazards;
#[doc(hidden)]
pub mod internal;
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
