//! Lists in YAML, which reads an item that is too deep as more text of the one above.

use super::Fit;
use crate::family::Family;
use crate::text::{indent_of, is_blank};
use crate::write::shape::Shaped;

/// How far above a hunk the start of a block of text is looked for.
const MOST_LINES_ABOVE: usize = 200;

impl Fit<'_, '_> {
    /// How many of `lines` are items that stand deeper than the item above, where that is a fault.
    pub(super) fn sunken_items(&self, lines: &[Shaped<'_>]) -> usize {
        let is_sunken = |pair: &&[Shaped<'_>]| {
            let [above, line] = pair else { return false };
            (above.is_added || line.is_added)
                && is_plain_item(above.code)
                && line.code.starts_with("- ")
                && line.indent.len() > above.indent.len()
        };
        let count = lines.windows(2).filter(is_sunken).count();
        if count > 0 && self.source.family == Family::Data && !self.has_text() { count } else { 0 }
    }

    /// Whether the hunk starts a block of text or lies in one, where a list may nest as in Markdown.
    fn has_text(&self) -> bool {
        let starts_text = |line: &str| {
            let code = self.source.family.code_of(line.trim()).trim_end();
            code.trim_end_matches(|c: char| "+-".contains(c) || c.is_ascii_digit())
                .ends_with(['|', '>'])
        };
        let first = self.steps.first().map_or(0, |step| step.line);
        let above = (0..self.source.len().min(first + 1)).rev().take(MOST_LINES_ABOVE);
        let mut depth = usize::MAX;
        let mut parents = above.map(|at| self.source.line(at)).filter(|line| {
            let is_parent = !is_blank(line) && indent_of(line).len() < depth;
            depth = if is_parent { indent_of(line).len() } else { depth };
            is_parent
        });
        self.items.iter().any(|item| starts_text(item.text)) || parents.any(starts_text)
    }
}

/// Whether it is an item that starts no list or mapping of its own.
fn is_plain_item(code: &str) -> bool {
    let is_plain = |item: &str| !item.starts_with(['-', '&', '!']) && !item.ends_with([':', '[']);
    code.trim_end().strip_prefix("- ").is_some_and(is_plain)
}
