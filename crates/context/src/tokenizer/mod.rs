//! Counting tokens.

mod merge;
mod pieces;
mod slots;

use std::sync::Arc;

/// Measures text as a model does. Any `Fn(&str) -> usize` is one.
///
/// Counts need not add up across texts: a budget is checked against the count of the whole.
///
/// ```
/// let packer = jig_context::Packer::new(8000).tokenizer(|text: &str| text.len().div_ceil(4));
/// ```
pub trait Tokenizer: Send + Sync {
    /// How many tokens `text` is.
    fn count(&self, text: &str) -> usize;
}

impl<F: Fn(&str) -> usize + Send + Sync> Tokenizer for F {
    fn count(&self, text: &str) -> usize {
        self(text)
    }
}

impl Tokenizer for Box<dyn Tokenizer> {
    fn count(&self, text: &str) -> usize {
        (**self).count(text)
    }
}

impl<T: Tokenizer + ?Sized> Tokenizer for Arc<T> {
    fn count(&self, text: &str) -> usize {
        (**self).count(text)
    }
}

/// OpenAI's `o200k_base` encoding, exactly, with nothing to load first.
///
/// ```
/// use jig_context::{O200k, Tokenizer};
///
/// assert_eq!(O200k.count("Hello, world!"), 4);
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct O200k;

impl Tokenizer for O200k {
    fn count(&self, text: &str) -> usize {
        pieces::of(text).map(|piece| merge::count(piece.as_bytes())).sum()
    }
}
