//! What was asked for, before it is tied to any text.

use crate::Error;
use crate::row::{Row, Tag};
use crate::text::indent_of;
use crate::view::parse_counted;

const OLD_FORM: &str = "LINE:INDENT|text, such as \"12:8|return 4\"";
const NEW_FORM: &str = "INDENT|text, such as \"8|return 0\"";

/// One change to one text: what to find, and what to put there. Every dialect is read into these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub(crate) body: Body,
    pub(crate) near: Option<usize>,
    /// Lines that the hunk lies under, outermost first.
    pub(crate) scopes: Vec<String>,
    pub(crate) places: Places,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Body {
    /// Both sides end their lines with `\n`, whatever was given.
    Sides {
        old: String,
        new: String,
        form: Form,
    },
    /// A SEARCH/REPLACE block with several lines that could be its divider. The file decides.
    Divided {
        lines: Vec<String>,
        dividers: Vec<usize>,
    },
    Diff(Diff),
    Definition {
        name: String,
        place: Place,
        text: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The sides may start and end anywhere in a line.
    Text,
    Lines,
    /// Lines in which each leading space stands for one character of any kind.
    Counted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Instead,
    Before,
    After,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Places {
    One,
    All,
    Exactly(usize),
}

/// A hunk whose dialect marks each line, and what else that dialect told.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Diff {
    pub(crate) rows: Vec<Row>,
    /// The header's counts are right, as when a program wrote it.
    pub(crate) is_counted: bool,
    /// The rows' own line endings are meant.
    pub(crate) has_endings: bool,
    /// If it fits where its numbers say, it is not checked for having been made before.
    pub(crate) may_repeat: bool,
    /// The scopes are a diff's heading: a guess, which only chooses among repeats.
    pub(crate) has_heading: bool,
    pub(crate) at_end: bool,
    /// Whether the text should end with a newline, if the hunk changes that.
    pub(crate) final_newline: Option<bool>,
    /// The reply stops here short of the header's counts, which only the file's end can excuse.
    pub(crate) stops_early: bool,
}

impl Hunk {
    /// Replaces `old`, which may be part of a line or many lines, with `new`.
    pub fn replace(old: impl Into<String>, new: impl Into<String>) -> Self {
        let (old, new) = (old.into().replace("\r\n", "\n"), new.into().replace("\r\n", "\n"));
        Self::new(Body::Sides { old, new, form: Form::Text })
    }

    /// Replaces whole lines, which are given without their endings.
    pub fn lines(old: &[impl AsRef<str>], new: &[impl AsRef<str>]) -> Self {
        Self::new(Body::Sides { old: joined(old), new: joined(new), form: Form::Lines })
    }

    /// A numbered edit: `old` lines are `LINE:INDENT|text`, as [`counted`](crate::counted) shows
    /// them, and `new` lines are `INDENT|text`.
    ///
    /// INDENT counts leading white-space characters, which are written in the file's own kind.
    /// Content overrides a stale LINE, and LINE chooses among repeats.
    ///
    /// ```
    /// let hunk = jig_edit::Hunk::numbered(&["2:1|return 4"], &["1|return 0"])?;
    /// let edit = jig_edit::resolve("def f():\n\treturn 4\n", &[hunk])?;
    /// assert_eq!(edit.new_text(), "def f():\n\treturn 0\n");
    /// # Ok::<(), jig_edit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Reason::Malformed`](crate::Reason::Malformed) if a line is not in its form.
    pub fn numbered(old: &[impl AsRef<str>], new: &[impl AsRef<str>]) -> Result<Self, Error> {
        let malformed =
            |line: &str, form| Error::malformed(format!("{line:?} is not of the form {form}"));
        let (mut near, mut old_text, mut new_text) = (None, String::new(), String::new());
        for line in old.iter().flat_map(|entry| entry.as_ref().lines()) {
            let Some((Some(number), text)) = parse_counted(line) else {
                return Err(malformed(line, OLD_FORM));
            };
            near.get_or_insert(number);
            old_text.extend([&text, "\n"]);
        }
        let new = joined(new);
        let is_plain = is_plain_beside(&old_text, &new);
        for line in new.lines() {
            if is_plain {
                let indent = indent_of(line).len();
                new_text.extend([&" ".repeat(indent), &line[indent..]]);
            } else if !line.is_empty() {
                new_text += &parse_counted(line).ok_or_else(|| malformed(line, NEW_FORM))?.1;
            }
            new_text.push('\n');
        }
        let body = Body::Sides { old: old_text, new: new_text, form: Form::Counted };
        Ok(Self { near, ..Self::new(body) })
    }

    /// Inserts `text` after the line with this number, or at the top for 0. Nothing checks the
    /// number, so prefer a hunk that quotes its place.
    pub fn insert_after_line(line: usize, text: &str) -> Self {
        let rows = text.lines().map(|line| Row::new(Tag::Add, line)).collect();
        Self::new(Body::Diff(Diff { rows, ..Diff::default() })).near(line.saturating_add(1))
    }

    /// Replaces the definition called `name`, such as `total` or `Cart.total`. Its comments and
    /// annotations stay, unless `text` brings its own. Edits by name need the `syntax` feature,
    /// and a [`Resolver`](crate::Resolver) that knows the file's path.
    pub fn replace_definition(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::definition(name.into(), Place::Instead, text.into())
    }

    /// Inserts `text` above the definition called `name`, at the same depth.
    pub fn insert_before(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::definition(name.into(), Place::Before, text.into())
    }

    /// Inserts `text` below the definition called `name`, at the same depth.
    pub fn insert_after(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::definition(name.into(), Place::After, text.into())
    }

    /// Deletes the definition called `name`, with its comments and annotations.
    pub fn delete_definition(name: impl Into<String>) -> Self {
        Self::definition(name.into(), Place::Instead, String::new())
    }

    /// Where the old text is thought to start, from 1. This only chooses among repeats, and only
    /// if it is far nearer to one of them than to any other.
    #[must_use]
    pub fn near(mut self, line: usize) -> Self {
        self.near = Some(line);
        self
    }

    /// Names a line that the hunk lies under, such as `def total(`, to choose among repeats.
    /// Call it again for a scope within that one.
    #[must_use]
    pub fn under(mut self, line: impl Into<String>) -> Self {
        self.scopes.push(line.into());
        self
    }

    /// Replaces every occurrence, short of those inside a longer name or number.
    #[must_use]
    pub fn all(mut self) -> Self {
        self.places = Places::All;
        self
    }

    pub(crate) fn new(body: Body) -> Self {
        Self { body, near: None, scopes: Vec::new(), places: Places::One }
    }

    fn definition(name: String, place: Place, text: String) -> Self {
        Self::new(Body::Definition { name, place, text })
    }

    pub(crate) fn diff(&self) -> Option<&Diff> {
        if let Body::Diff(diff) = &self.body { Some(diff) } else { None }
    }

    /// The old text, if it is to be looked for to the letter.
    pub(crate) fn old_text(&self) -> Option<&str> {
        match &self.body {
            Body::Sides { old, form: Form::Text, .. } if !old.trim().is_empty() => Some(old),
            _ => None,
        }
    }

    /// The hunk, to be made even if it seems to have been made before.
    pub(crate) fn repeatable(mut self) -> Self {
        if let Body::Diff(diff) = &mut self.body {
            diff.may_repeat = diff.is_counted;
        }
        self
    }

    /// Whether it treats carriage returns as text, as a program's diff does.
    pub(crate) fn states_endings(&self) -> bool {
        match &self.body {
            Body::Sides { old, new, .. } => old.contains('\r') || new.contains('\r'),
            Body::Diff(diff) => diff.rows.iter().any(|row| row.is_crlf || row.text.contains('\r')),
            Body::Divided { .. } | Body::Definition { .. } => false,
        }
    }

    pub(crate) fn form(&self) -> Form {
        if let Body::Sides { form, .. } = self.body { form } else { Form::Lines }
    }

    /// The new text of a hunk that quotes nothing, which is one way of asking for a new file.
    pub(crate) fn whole_text(&self) -> Option<String> {
        match &self.body {
            Body::Sides { old, new, .. } if old.is_empty() => Some(new.clone()),
            Body::Sides { old, new, form: Form::Lines } if old.trim().is_empty() => {
                Some(new.clone())
            }
            Body::Divided { lines, dividers } if dividers.first() == Some(&0) => {
                Some(joined(&lines[1..]))
            }
            Body::Diff(diff) if diff.rows.iter().all(|row| row.tag == Tag::Add) => {
                let is_placed = self.near.is_some_and(|line| line > 1) || !self.scopes.is_empty();
                (!is_placed).then(|| diff.side(Tag::Add))
            }
            _ => None,
        }
    }
}

impl Diff {
    /// The text of the rows with one tag.
    pub(crate) fn side(&self, tag: Tag) -> String {
        let mut text = String::new();
        for row in self.rows.iter().filter(|row| row.tag == tag) {
            text.extend([
                row.text.as_str(),
                if self.has_endings && row.is_crlf { "\r\n" } else { "\n" },
            ]);
        }
        if self.final_newline == Some(false) {
            text.pop();
        }
        text
    }
}

/// Whether the new lines of a numbered edit spell out their indentation instead of counting it.
/// That is certain only if none has a count, and they start as deep as the old ones.
fn is_plain_beside(old: &str, new: &str) -> bool {
    let depth = |side: &str| side.lines().find(|it| !it.is_empty()).map(|it| indent_of(it).len());
    let has_count = |line: &str| {
        line.contains('|')
            && line.trim_start().starts_with(|c: char| c.is_ascii_digit() || "|-+".contains(c))
    };
    // Lines that are all at the margin may have lost their depths with their counts.
    let shows_depth = new.lines().count() == 1 || new.lines().any(|it| !indent_of(it).is_empty());
    depth(old) == depth(new) && shows_depth && !new.lines().any(has_count)
}

pub(crate) fn joined(lines: &[impl AsRef<str>]) -> String {
    let bare = lines.iter().map(|line| crate::source::without_ending(line.as_ref()));
    bare.flat_map(|line| [line, "\n"]).collect::<String>().replace("\r\n", "\n")
}
