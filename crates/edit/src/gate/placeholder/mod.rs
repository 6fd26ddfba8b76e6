mod wording;

use std::cell::LazyCell;
use std::collections::HashSet;

use self::wording::{Reading, is_comment, read};
use super::{Gate, Objection, ObjectionKind, Subject};
use crate::edit::Block;

/// A diff pairs blank lines and braces, which splits one loss into blocks this close together.
const NEARBY_LINES: usize = 3;
const MOST_NEARBY_BLOCKS: usize = 8;
/// A bare `...` is a placeholder only in the place of this many lines.
const LINES_BEHIND_AN_ELLIPSIS: usize = 2;

/// Objects to a note such as `// ... rest unchanged` that stands in for text.
///
/// Wording that can mean nothing else is refused anywhere in code. Vaguer wording, a bare `...`, and
/// any note in prose, a doc comment or a string, are refused only where text disappears.
#[derive(Debug, Clone, Copy, Default)]
pub struct PlaceholderGate;

impl Gate for PlaceholderGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let (blocks, old, new) =
            (subject.blocks(), subject.edit().old_text(), subject.edit().new_text());
        let removed = LazyCell::new(|| {
            lines(old, blocks.iter().map(|it| &it.old_bytes)).collect::<HashSet<_>>()
        });
        let added = LazyCell::new(|| {
            lines(new, blocks.iter().map(|it| &it.new_bytes)).collect::<HashSet<_>>()
        });
        let is_prose = is_prose(subject.path());
        for (index, block) in blocks.iter().enumerate() {
            // How many lines of substance went for good around here, and how many came.
            let balance = LazyCell::new(|| {
                let counts = |line: &&str| {
                    line.contains(char::is_alphanumeric) && (is_prose || !is_comment(line))
                };
                let near = nearby(blocks, index).iter();
                let lost = lines(old, near.clone().map(|it| &it.old_bytes)).filter(counts);
                let gained = lines(new, near.map(|it| &it.new_bytes)).filter(counts);
                let gained = gained.filter(|line| !removed.contains(line) && read(line).is_none());
                (lost.filter(|line| !added.contains(line)).count(), gained.count())
            });
            let loses_comments = LazyCell::new(|| {
                let comments = |text, side: fn(&Block) -> &std::ops::Range<usize>| {
                    let near = lines(text, nearby(blocks, index).iter().map(side));
                    near.filter(|line| is_comment(line) && line.contains(char::is_alphanumeric))
                        .count()
                };
                comments(old, |it| &it.old_bytes) > comments(new, |it| &it.new_bytes)
            });
            let mut end = block.new_bytes.start;
            for (number, line) in (block.new_lines.start + 1..)
                .zip(new[block.new_bytes.clone()].split_inclusive('\n'))
            {
                let note =
                    Note { subject, line, above: &new[..end], below: &new[end + line.len()..] };
                end += line.len();
                let Some(reading) = read(line).filter(|_| !removed.contains(line.trim())) else {
                    continue;
                };
                let (lost, gained) = *balance;
                let stands_in = match reading {
                    Reading::Bare => {
                        lost >= gained + LINES_BEHIND_AN_ELLIPSIS && !note.is_real_ellipsis()
                    }
                    Reading::Certain if *loses_comments => true,
                    Reading::Likely if line.contains("...") && *loses_comments => true,
                    Reading::Likely => {
                        lost > gained || lost > 2 && !is_prose && note.stands_alone()
                    }
                    Reading::Certain if is_prose || note.is_quoted() => lost > gained,
                    Reading::Certain => lost > 0 || note.stands_alone(),
                };
                if stands_in {
                    return Err(objection(number, line.trim()));
                }
            }
        }
        Ok(())
    }
}

fn objection(number: usize, line: &str) -> Objection {
    let message = format!(
        "line {number} of the result would be the placeholder `{line}`, and nothing fills it in. \
         Write out all the lines that should be there, or replace only the lines that change"
    );
    Objection::new(message).with_kind(ObjectionKind::Placeholder).with_line(number)
}

fn lines<'a>(
    text: &'a str,
    ranges: impl Iterator<Item = &'a std::ops::Range<usize>>,
) -> impl Iterator<Item = &'a str> {
    ranges.flat_map(|bytes| text[bytes.clone()].lines()).map(str::trim)
}

/// The block at `index`, and those that follow one another closely on either side of it.
fn nearby(blocks: &[Block], index: usize) -> &[Block] {
    let is_close =
        |pair: &&[Block]| pair[1].new_lines.start - pair[0].new_lines.end <= NEARBY_LINES;
    let before =
        blocks[..=index].windows(2).rev().take(MOST_NEARBY_BLOCKS).take_while(is_close).count();
    let after = blocks[index..].windows(2).take(MOST_NEARBY_BLOCKS).take_while(is_close).count();
    &blocks[index - before..=index + after]
}

fn is_prose(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    [".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".org", ".tex", "readme"]
        .iter()
        .any(|it| path.ends_with(it))
}

/// A new line that reads like a placeholder, with the text around it.
struct Note<'a, 'edit> {
    subject: &'a Subject<'edit>,
    line: &'a str,
    above: &'a str,
    below: &'a str,
}

impl Note<'_, '_> {
    /// It is not one line of a longer comment.
    fn stands_alone(&self) -> bool {
        let neighbours = [self.above.lines().next_back(), self.below.lines().next()];
        !neighbours.into_iter().flatten().any(|line| is_comment(line) && read(line).is_none())
    }

    /// It is in an example, or in a string.
    fn is_quoted(&self) -> bool {
        ["///", "//!", "* "].iter().any(|marker| self.line.trim_start().starts_with(marker))
            || self.is_in_literal()
    }

    /// `...` is also a doctest's prompt, the end of a YAML document, C's variadic parameter, and the
    /// body of a Python stub.
    fn is_real_ellipsis(&self) -> bool {
        if self.is_quoted() {
            return true;
        }
        let mut above = self.above.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        let path = self.subject.path();
        let declares = |line: &str| {
            ["overload", "abstract", "Protocol", "TYPE_CHECKING"].iter().any(|it| line.contains(it))
        };
        let is_stub = || {
            let mut blocks = above.clone().take(200).skip_while(|line| !line.contains("def "));
            blocks.clone().take(3).any(declares)
                || blocks.find(|line| line.starts_with("class ")).is_some_and(declares)
        };
        self.line.trim() == "..."
            && (path.ends_with(".pyi")
                || self.line.starts_with('.')
                    && (path.ends_with(".yml") || path.ends_with(".yaml"))
                || self.below.trim_start().starts_with(')')
                || is_stub()
                || above
                    .next()
                    .is_some_and(|line| line.starts_with(">>>") || line.starts_with("...")))
    }

    /// It is inside a string or a comment that started on an earlier line.
    #[cfg(feature = "syntax")]
    fn is_in_literal(&self) -> bool {
        let at = self.above.len();
        let Some(tree) = self.subject.new_tree().filter(|tree| tree.language().is_code()) else {
            return false;
        };
        tree.strings(at..at + 1)
            .into_iter()
            .chain(tree.comments(at..at + 1))
            .any(|literal| literal.start < at)
    }

    #[cfg(not(feature = "syntax"))]
    fn is_in_literal(&self) -> bool {
        false
    }
}
