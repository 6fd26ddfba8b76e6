use std::cell::OnceCell;
use std::ops::Range;

#[cfg(feature = "syntax")]
use jig_syntax::{Language, Parse, Tree};

use crate::Edit;
use crate::edit::Block;

/// One edit to one file, as gates see it.
///
/// Each text is parsed at most once, when a gate first asks. Whichever is parsed second reuses the
/// parse of the first.
#[derive(Debug)]
pub struct Subject<'a> {
    path: &'a str,
    edit: &'a Edit,
    blocks: OnceCell<Vec<Block>>,
    #[cfg(feature = "syntax")]
    parses: Parses<'a>,
}

#[cfg(feature = "syntax")]
#[derive(Debug, Default)]
struct Parses<'a> {
    language: OnceCell<Option<&'static Language>>,
    old: OnceCell<Option<(Parse, Tree<'a>)>>,
    new: OnceCell<Option<(Parse, Tree<'a>)>>,
}

impl<'a> Subject<'a> {
    /// `edit` to the file at `path`, which tells its language. The file is not read.
    pub fn new(path: &'a str, edit: &'a Edit) -> Self {
        Self {
            path,
            edit,
            blocks: OnceCell::new(),
            #[cfg(feature = "syntax")]
            parses: Parses::default(),
        }
    }

    /// The file's path.
    pub fn path(&self) -> &'a str {
        self.path
    }

    /// The edit.
    pub fn edit(&self) -> &'a Edit {
        self.edit
    }

    /// The lines that a diff would mark with `+`: each one's number in the new text, from 1, and
    /// its text without the ending.
    pub fn added_lines(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let text = self.edit.new_text();
        let blocks = self.blocks().iter();
        blocks.flat_map(|it| (it.new_lines.start + 1..).zip(text[it.new_bytes.clone()].lines()))
    }

    /// The lines that a diff would mark with `-`, numbered as in the old text.
    pub fn removed_lines(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let text = self.edit.old_text();
        let blocks = self.blocks().iter();
        blocks.flat_map(|it| (it.old_lines.start + 1..).zip(text[it.old_bytes.clone()].lines()))
    }

    /// The bytes of the [added lines](Self::added_lines) in the new text, ascending, as a tree's
    /// methods such as `references_in` take them.
    pub fn added_ranges(&self) -> Vec<Range<usize>> {
        let ranges = self.blocks().iter().map(|block| block.new_bytes.clone());
        ranges.filter(|range| !range.is_empty()).collect()
    }

    /// The runs of whole lines that differ.
    pub(super) fn blocks(&self) -> &[Block] {
        self.blocks.get_or_init(|| self.edit.blocks())
    }
}

#[cfg(feature = "syntax")]
impl<'a> Subject<'a> {
    /// Supplies the parse of the old text, so that the new one is parsed incrementally, and in
    /// that parse's language whatever the path says.
    #[must_use]
    pub fn old_parse(mut self, parse: Parse) -> Self {
        self.parses = Parses {
            language: Some(parse.language()).into(),
            old: Some(with_tree(parse, self.edit.old_text())).into(),
            new: OnceCell::new(),
        };
        self
    }

    /// The language of both texts, if it is a known one.
    pub fn language(&self) -> Option<&'static Language> {
        *self.parses.language.get_or_init(|| Language::detect(self.path, self.edit.new_text()))
    }

    /// The tree of the old text. `None` for an unknown language or a text past the limits.
    pub fn old_tree(&self) -> Option<&Tree<'a>> {
        let undone = || self.edit.spans().map(|(old, new)| (new, old.len()));
        let parse = || self.parse(self.edit.old_text(), &self.parses.new, undone());
        self.parses.old.get_or_init(parse).as_ref().map(|(_, tree)| tree)
    }

    /// The tree of the new text. `None` for an unknown language or a text past the limits.
    pub fn new_tree(&self) -> Option<&Tree<'a>> {
        let done = || self.edit.spans().map(|(old, new)| (old, new.len()));
        let parse = || self.parse(self.edit.new_text(), &self.parses.old, done());
        self.parses.new.get_or_init(parse).as_ref().map(|(_, tree)| tree)
    }

    /// The parse of the new text, to keep for the next edit. It is made now if no gate needed it.
    pub fn new_parse(&self) -> Option<Parse> {
        self.new_tree()?;
        self.parses.new.get()?.as_ref().map(|(parse, _)| parse.clone())
    }

    /// Whether the old tree can be had without parsing.
    pub(super) fn has_old_tree(&self) -> bool {
        self.parses.old.get().is_some()
    }

    fn parse(
        &self,
        text: &'a str,
        other: &OnceCell<Option<(Parse, Tree<'a>)>>,
        changes: impl Iterator<Item = (Range<usize>, usize)>,
    ) -> Option<(Parse, Tree<'a>)> {
        let parse = match other.get() {
            Some(Some((parse, tree))) => parse.reparse(tree.text(), text, changes),
            _ => Parse::new(self.language()?, text),
        };
        Some(with_tree(parse?, text))
    }
}

#[cfg(feature = "syntax")]
fn with_tree(parse: Parse, text: &str) -> (Parse, Tree<'_>) {
    let tree = parse.tree(text);
    (parse, tree)
}
