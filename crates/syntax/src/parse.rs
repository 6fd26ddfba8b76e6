use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Point};

use crate::{Language, Tree};

/// Texts beyond this many bytes are not parsed: they are data or generated code.
const MAX_SOURCE_BYTES: usize = 16 << 20;
/// Error recovery can take quadratic time. Real code parses some twenty times faster than this.
const BASE_TIME: Duration = Duration::from_secs(2);
const TIME_PER_BYTE: Duration = Duration::from_micros(4);

/// A parse that does not borrow its text, to keep beside a text that changes. Cloning is cheap.
///
/// ```
/// use jig_syntax::{Language, Parse};
///
/// let Some(python) = Language::named("python") else { return Ok(()) };
/// let (old, new) = ("def rate(): return 2\n", "def fee(): return 2\n");
/// let parse = Parse::new(python, old).ok_or("too large")?;
/// let parse = parse.reparse(old, new, [(4..8, "fee".len())]).ok_or("too large")?;
/// assert_eq!(parse.tree(new).definitions()[0].name, "fee");
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone, Debug)]
pub struct Parse {
    language: &'static Language,
    inner: tree_sitter::Tree,
    len: usize,
    /// The grammar was given other bytes than the text's, so no part of the tree can be reused.
    is_of_stand_in: bool,
}

impl Parse {
    /// Parses `text`, recovering from errors. `None` if it is larger than 16 MiB, or if the parser
    /// is still at work after two seconds and four more for each megabyte, or if it is nested so
    /// deeply that the grammar's scanner cannot keep track.
    pub fn new(language: &'static Language, text: &str) -> Option<Self> {
        Self::run(language, text, None)
    }

    /// The parse of `new_text`, reusing all of this parse of `old_text` that the changes spared.
    ///
    /// Each change is a byte range of `old_text` and the length of what replaced it. They must
    /// ascend and not overlap. If they cannot be what led from one text to the other, the new
    /// text is parsed afresh.
    pub fn reparse(
        &self,
        old_text: &str,
        new_text: &str,
        changes: impl IntoIterator<Item = (Range<usize>, usize)>,
    ) -> Option<Self> {
        let edited = self.edited(old_text.as_bytes(), new_text.as_bytes(), changes);
        Self::run(self.language, new_text, edited.as_ref())
    }

    /// The language that the text was read as.
    pub fn language(&self) -> &'static Language {
        self.language
    }

    /// The tree, given the text that was parsed. With any other text its answers mean nothing.
    pub fn tree<'text>(&self, text: &'text str) -> Tree<'text> {
        Tree { language: self.language, text, inner: self.inner.clone() }
    }

    fn run(
        language: &'static Language,
        text: &str,
        reusable: Option<&tree_sitter::Tree>,
    ) -> Option<Self> {
        if text.len() > MAX_SOURCE_BYTES || (language.quirks.is_hazard)(text) {
            return None;
        }
        let mut parser = Parser::new();
        let (guarded, stand_in) = (language.guarded(), (language.quirks.stand_in)(text));
        parser.set_language(&guarded.grammar).ok()?;
        let deadline =
            Instant::now() + BASE_TIME + TIME_PER_BYTE * u32::try_from(text.len()).ok()?;
        let mut in_time = |_: &ParseState| {
            if Instant::now() < deadline && !guarded.has_overrun() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let bytes = stand_in.as_deref().unwrap_or(text.as_bytes());
        let reusable = reusable.filter(|_| stand_in.is_none());
        let mut read = |at: usize, _| bytes.get(at..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut in_time);
        let inner =
            guarded.run(|| parser.parse_with_options(&mut read, reusable, Some(options)))?;
        Some(Self { language, inner, len: text.len(), is_of_stand_in: stand_in.is_some() })
    }

    fn edited(
        &self,
        old: &[u8],
        new: &[u8],
        changes: impl IntoIterator<Item = (Range<usize>, usize)>,
    ) -> Option<tree_sitter::Tree> {
        let mut tree =
            (old.len() == self.len && !self.is_of_stand_in).then(|| self.inner.clone())?;
        let (mut old_at, mut new_at, mut point) = (0, 0_usize, Point::default());
        for (range, len) in changes {
            let kept = old.get(old_at..range.start)?;
            let start = new_at + kept.len();
            let end = start.checked_add(len)?;
            if new.get(new_at..start)? != kept {
                return None;
            }
            let start_position = after(point, kept);
            point = after(start_position, new.get(start..end)?);
            tree.edit(&InputEdit {
                start_byte: start,
                old_end_byte: start + old.get(range.clone())?.len(),
                new_end_byte: end,
                start_position,
                old_end_position: after(start_position, old.get(range.clone())?),
                new_end_position: point,
            });
            (old_at, new_at) = (range.end, end);
        }
        (old.get(old_at..)? == new.get(new_at..)?).then_some(tree)
    }
}

/// Where `text` ends if it starts at `start`.
fn after(start: Point, text: &[u8]) -> Point {
    match memchr::memrchr(b'\n', text) {
        Some(last) => {
            Point::new(start.row + memchr::memchr_iter(b'\n', text).count(), text.len() - last - 1)
        }
        None => Point::new(start.row, start.column + text.len()),
    }
}
