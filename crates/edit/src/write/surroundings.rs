//! What the lines far above a place tell of it.

use std::iter::successors;

use super::style::{TAB, width};
use crate::family::Family;
use crate::source::Source;
use crate::text::indent_of;

const MAX_LINES_TO_HEADER: usize = 1000;

/// The nearest line above `line` that is less indented.
fn header_of<'a>(source: &Source<'a>, line: usize) -> Option<&'a str> {
    let depth = width(indent_of(source.line(line)), TAB);
    let above = successors(source.above(line), |&line| source.above(line));
    let mut above = above.take(MAX_LINES_TO_HEADER).map(|line| source.line(line));
    above.find(|it| width(indent_of(it), TAB) < depth && !source.family.is_comment(it))
}

/// Whether what follows the line above `line` may be a Python statement, rather than a list's item.
pub(super) fn is_among_statements(source: &Source<'_>, line: usize) -> bool {
    let header = source.above(line).and_then(|above| header_of(source, above));
    header.is_none_or(|header| source.family.code_of(header).ends_with(':'))
}

/// Whether the line above `line` is in a block that starts at the margin.
pub(super) fn is_one_level_deep(source: &Source<'_>, line: usize) -> bool {
    let header = source.above(line).and_then(|above| header_of(source, above));
    header.is_some_and(|header| indent_of(header).is_empty())
}

/// Whether `line` may be in text that only looks like code: a page around PHP, preformatted markup,
/// or a plain string of several lines, as PHP, Elixir and Julia allow.
pub(super) fn may_be_text(source: &Source<'_>, line: usize) -> bool {
    let before = &source.text[..source.start(line)];
    match source.family {
        Family::Php if before.rfind("<?") <= before.rfind("?>") => true,
        Family::Php | Family::Python => source.strings().follows_unclosed(line),
        Family::JavaScript => before.rfind("<pre") > before.rfind("</pre"),
        _ => false,
    }
}
