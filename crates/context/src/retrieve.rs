//! What a ranking is, and the trait that makes one.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Serialize;

use crate::Index;

/// Finds the code that a task is about. [`Rules`](crate::Rules) is the one supplied.
///
/// It always answers, so one that relies on a service should fall back on the rules.
///
/// ```
/// use jig_context::{Hit, Packer, Retrieval, Retriever, Rules, Search};
///
/// /// Puts the lines around an editor's cursor before whatever the rules find.
/// struct Cursor(&'static str, usize);
///
/// impl Retriever for Cursor {
///     fn retrieve(&self, search: &Search<'_>) -> Retrieval {
///         let Self(path, line) = *self;
///         let mut found = Rules::default().retrieve(search);
///         found.hits.insert(0, Hit::new(path, line.saturating_sub(20)..=line + 20, 1.0));
///         found
///     }
/// }
///
/// let packer = Packer::new(8000).retriever(Cursor("src/cart.py", 120));
/// ```
pub trait Retriever: Send + Sync {
    /// Ranks the index's files, and the lines in them, for the task.
    fn retrieve(&self, search: &Search<'_>) -> Retrieval;
}

impl<R: Retriever + ?Sized> Retriever for Box<R> {
    fn retrieve(&self, search: &Search<'_>) -> Retrieval {
        (**self).retrieve(search)
    }
}

impl<R: Retriever + ?Sized> Retriever for Arc<R> {
    fn retrieve(&self, search: &Search<'_>) -> Retrieval {
        (**self).retrieve(search)
    }
}

/// What a [`Retriever`] is asked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Search<'a> {
    /// The project. [`Index::paths`] and [`Index::text`] give what may be shown of it.
    pub index: &'a Index,
    /// A goal, perhaps followed by the output of failing checks.
    pub task: &'a str,
}

impl<'a> Search<'a> {
    /// A search of `index` for what `task` is about.
    pub fn new(index: &'a Index, task: &'a str) -> Self {
        Self { index, task }
    }
}

/// A [`Retriever`]'s answer. Its order is what counts; scores compare only within one list.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Retrieval {
    /// Best first.
    pub files: Vec<Ranked>,
    /// Best first. They may overlap.
    pub hits: Vec<Hit>,
}

impl Retrieval {
    /// These files and hits, each best first. Only hits are packed.
    pub fn new(
        files: impl IntoIterator<Item = Ranked>,
        hits: impl IntoIterator<Item = Hit>,
    ) -> Self {
        Self { files: files.into_iter().collect(), hits: hits.into_iter().collect() }
    }
}

/// A file and how well it suits a task.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// Relative to the root, and `/`-separated.
    pub path: String,
    /// 0 if nothing connects the file to the task.
    pub score: f64,
    /// What the score is made of, greatest first.
    pub reasons: Vec<Reason>,
}

impl Ranked {
    /// A file with no reasons given.
    pub fn new(path: impl Into<String>, score: f64) -> Self {
        Self { path: path.into(), score, reasons: Vec::new() }
    }
}

/// Lines that are worth showing: a definition, a part of a long one, or what lies between two.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// Relative to the root, and `/`-separated.
    pub path: String,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The line to keep if there is no room for all.
    pub focus: Option<usize>,
    /// The definition that the lines belong to, such as `Cart.add`.
    pub definition: Option<String>,
    /// How well they suit the task.
    pub score: f64,
    /// What the score is made of, greatest first.
    pub reasons: Vec<Reason>,
}

impl Hit {
    /// Lines with no focus, definition or reasons given.
    pub fn new(path: impl Into<String>, lines: RangeInclusive<usize>, score: f64) -> Self {
        Self { path: path.into(), lines, focus: None, definition: None, score, reasons: Vec::new() }
    }
}

/// One part of a score.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// A few words for a person to read.
    pub why: Cow<'static, str>,
    /// What it adds, or if negative takes away.
    pub score: f64,
}

impl Reason {
    /// `why` adds `score`.
    pub fn new(why: impl Into<Cow<'static, str>>, score: f64) -> Self {
        Self { why: why.into(), score }
    }
}
