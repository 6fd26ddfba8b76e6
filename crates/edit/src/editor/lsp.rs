//! Positions and edits of the Language Server Protocol, which serialise as its JSON.
//!
//! A line ends at `\n`, `\r\n` or a lone `\r`, and at nothing else, whatever a rope would say.
//! Each conversion reads the text once, however many edits it covers.
//!
//! ```
//! use jig_edit::Edit;
//! use jig_edit::editor::{ChangeSet, lsp::PositionEncoding};
//!
//! let edit = Edit::between("x = '🦀', 1\n", "x = '🦀', 2\n");
//! let edits = ChangeSet::from(&edit).to_lsp(edit.old_text(), PositionEncoding::Utf16)?;
//! assert_eq!(edits[0].range.start.character, 10);
//! assert_eq!(edits[0].new_text, "2");
//! # Ok::<(), jig_edit::editor::ChangeError>(())
//! ```

use memchr::{memchr2, memchr2_iter};
use serde::{Deserialize, Serialize};

use super::{Buffer, ChangeError, ChangeSet, buffer::whole};
use crate::edit::{Change, InvalidChange};

/// What [`Position::character`] counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PositionEncoding {
    /// Bytes.
    #[serde(rename = "utf-8")]
    Utf8,
    /// UTF-16 code units: the protocol's default.
    #[default]
    #[serde(rename = "utf-16")]
    Utf16,
    /// Characters.
    #[serde(rename = "utf-32")]
    Utf32,
}

/// A place between two characters.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    /// The line, from 0.
    pub line: u32,
    /// How far along it, in the units of a [`PositionEncoding`].
    pub character: u32,
}

/// The text between two positions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range {
    /// Before its first character.
    pub start: Position,
    /// After its last.
    pub end: Position,
}

/// A range, and what replaces it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    /// In the text before any edit of the same list.
    pub range: Range,
    /// What takes its place.
    pub new_text: String,
}

/// One of the `contentChanges` of a `didChange` notification.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentChange {
    /// In the text as the change before this one leaves it. `None` for all of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    /// What takes its place.
    pub text: String,
}

impl PositionEncoding {
    /// The position of a byte offset. One inside a `\r\n` gives the end of that line.
    ///
    /// # Errors
    /// If `offset` is inside a character or past the end.
    pub fn position(
        self,
        text: &(impl Buffer + ?Sized),
        offset: usize,
    ) -> Result<Position, ChangeError> {
        let text = whole(text);
        if !text.is_char_boundary(offset) {
            return Err(InvalidChange::NotABoundary { offset }.into());
        }
        Ok(Walk::new(&text, self).position(offset - usize::from(splits_crlf(&text, offset))))
    }

    /// The byte offset of a position. One past the end of its line, or of the text, means that end.
    ///
    /// # Errors
    /// If `position` is inside a character.
    pub fn offset(
        self,
        text: &(impl Buffer + ?Sized),
        position: Position,
    ) -> Result<usize, ChangeError> {
        Walk::new(&whole(text), self).offset(position)
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

impl ChangeSet {
    /// The changes as edits to `text`, which they have yet to be applied to.
    ///
    /// # Errors
    /// [`ChangeError::OtherText`] if they were not made for `text`.
    pub fn to_lsp(
        &self,
        text: &(impl Buffer + ?Sized),
        encoding: PositionEncoding,
    ) -> Result<Vec<TextEdit>, ChangeError> {
        self.require_fits(text)?;
        let text = whole(text);
        let mut walk = Walk::new(&text, encoding);
        let mut edits = Vec::new();
        for run in self.changes().chunk_by(|a, b| a.range.end == b.range.start) {
            let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
            // No position lies inside a `\r\n`, so the edit takes in the other half.
            let lead = if splits_crlf(&text, first.range.start) { "\r" } else { "" };
            let trail = if splits_crlf(&text, last.range.end) { "\n" } else { "" };
            let start = walk.position(first.range.start - lead.len());
            let end = walk.position(last.range.end + trail.len());
            let texts = run.iter().map(|change| change.text.as_str());
            let new_text = [lead].into_iter().chain(texts).chain([trail]).collect();
            edits.push(TextEdit { range: Range { start, end }, new_text });
        }
        Ok(edits)
    }

    /// Edits to `text`, in any order. Insertions at one place keep the order of the list.
    ///
    /// # Errors
    /// If two overlap, a range is reversed or a position is inside a character.
    pub fn from_lsp(
        text: &(impl Buffer + ?Sized),
        edits: &[TextEdit],
        encoding: PositionEncoding,
    ) -> Result<Self, ChangeError> {
        let text = whole(text);
        let mut changes: Vec<_> =
            edits.iter().map(|edit| Change::new(0..0, &edit.new_text)).collect();
        let mut ends: Vec<_> = (edits.iter().zip(&mut changes))
            .flat_map(|(edit, Change { range, .. })| {
                [(edit.range.start, &mut range.start), (edit.range.end, &mut range.end)]
            })
            .collect();
        ends.sort_by_key(|(position, _)| *position);
        let mut walk = Walk::new(&text, encoding);
        for (position, offset) in ends {
            *offset = walk.offset(position)?;
        }
        changes.sort_by_key(|change| (change.range.start, change.range.end));
        Self::new(&*text, changes)
    }

    /// The changes of a `didChange` notification for `text`, each of which builds on the one
    /// before, as one set. The text is read once for each.
    ///
    /// # Errors
    /// If a range is reversed or a position is inside a character.
    pub fn from_did_change(
        text: &(impl Buffer + ?Sized),
        changes: &[ContentChange],
        encoding: PositionEncoding,
    ) -> Result<Self, ChangeError> {
        let mut text = whole(text);
        let (mut all, mut last) = (Self::empty(&*text), None::<Self>);
        for change in changes {
            // Applied late, so that a single keystroke does not copy the text.
            if let Some(last) = &last {
                last.apply(text.to_mut())?;
            }
            let next = match change.range {
                Some(range) => {
                    let edit = TextEdit { range, new_text: change.text.clone() };
                    Self::from_lsp(&*text, &[edit], encoding)?
                }
                None => Self::between(&*text, &change.text),
            };
            all = all.compose(&next)?;
            last = Some(next);
        }
        Ok(all)
    }
}

fn splits_crlf(text: &str, offset: usize) -> bool {
    offset > 0 && text.as_bytes().get(offset - 1..=offset) == Some(b"\r\n")
}

/// A place in a text, known both ways. It only moves forward, and never stops inside a `\r\n`.
struct Walk<'t> {
    text: &'t str,
    encoding: PositionEncoding,
    offset: usize,
    line: usize,
    character: usize,
}

impl<'t> Walk<'t> {
    fn new(text: &'t str, encoding: PositionEncoding) -> Self {
        Self { text, encoding, offset: 0, line: 0, character: 0 }
    }

    fn position(&mut self, offset: usize) -> Position {
        let from = self.offset;
        for at in memchr2_iter(b'\n', b'\r', &self.text.as_bytes()[from..offset]) {
            self.offset = from + at + 1;
            self.line += usize::from(!splits_crlf(self.text, self.offset));
            self.character = 0;
        }
        let passed = self.text[self.offset..offset].chars();
        self.character += passed.map(|character| self.encoding.width(character)).sum::<usize>();
        self.offset = offset;
        let narrow = |count| u32::try_from(count).unwrap_or(u32::MAX);
        Position { line: narrow(self.line), character: narrow(self.character) }
    }

    fn offset(&mut self, position: Position) -> Result<usize, ChangeError> {
        while self.line < position.line as usize {
            let Some(at) = memchr2(b'\n', b'\r', &self.text.as_bytes()[self.offset..]) else {
                self.offset = self.text.len();
                return Ok(self.offset);
            };
            self.offset += at + 1;
            self.offset += usize::from(splits_crlf(self.text, self.offset));
            (self.line, self.character) = (self.line + 1, 0);
        }
        let wanted = position.character as usize;
        let mut line = self.text[self.offset..].chars().take_while(|c| !matches!(c, '\n' | '\r'));
        while self.character < wanted
            && let Some(character) = line.next()
        {
            self.offset += character.len_utf8();
            self.character += self.encoding.width(character);
        }
        if self.character > wanted {
            return Err(ChangeError::InsideCharacter { position });
        }
        Ok(self.offset)
    }
}
