//! What jig-edit's gates are built from. This is no part of the API, and may change in any release.

use std::ops::Range;

pub use crate::flow::Unreachable;
use crate::{Definition, Language, Reference, SyntaxError, Tree};

/// Opens the private methods of these names, which are documented where they are defined.
pub trait LanguageExt {
    fn scan(&self, text: &str) -> Vec<SyntaxError>;
    fn may_misread(&self, text: &str) -> bool;
}

/// As [`LanguageExt`], for a tree.
pub trait TreeExt<'text> {
    fn errors_around(&self, bytes: Range<usize>) -> Vec<SyntaxError>;
    fn duplicates(&self, ranges: &[Range<usize>]) -> Vec<(Definition, Definition)>;
    fn unreachable_in(&self, ranges: &[Range<usize>]) -> Vec<Unreachable>;
    fn unbound_uses(&self, names: &[(&str, Range<usize>)]) -> Vec<Reference<'text>>;
}

impl LanguageExt for Language {
    fn scan(&self, text: &str) -> Vec<SyntaxError> {
        Self::scan(self, text)
    }

    fn may_misread(&self, text: &str) -> bool {
        Self::may_misread(self, text)
    }
}

impl<'text> TreeExt<'text> for Tree<'text> {
    fn errors_around(&self, bytes: Range<usize>) -> Vec<SyntaxError> {
        Self::errors_around(self, bytes)
    }

    fn duplicates(&self, ranges: &[Range<usize>]) -> Vec<(Definition, Definition)> {
        Self::duplicates(self, ranges)
    }

    fn unreachable_in(&self, ranges: &[Range<usize>]) -> Vec<Unreachable> {
        Self::unreachable_in(self, ranges)
    }

    fn unbound_uses(&self, names: &[(&str, Range<usize>)]) -> Vec<Reference<'text>> {
        Self::unbound_uses(self, names)
    }
}
