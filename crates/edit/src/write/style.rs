//! How a file indents.

use std::ops::Range;

use crate::family::Family;
use crate::source::Source;
use crate::text::{indent_of, is_blank, opens_block};

/// The file's habits are taken from the stretch of this many lines that holds an edit, and from two
/// more on each side.
const STRETCH: usize = 64;
/// Columns per tab. It only has to make a tab count as one level.
pub(super) const TAB: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(super) has_tabs: bool,
    /// The columns in one level.
    pub(super) step: usize,
    /// Some lines are indented, and all of them in the same kind.
    pub(super) is_uniform: bool,
    /// Few are in the other kind, as continued lines and those of strings may be.
    pub(super) is_nearly_uniform: bool,
}

impl Style {
    /// The style around `lines`, in the kind that they have themselves.
    pub(super) fn at(source: &Source<'_>, lines: Range<usize>) -> Self {
        let stretch = lines.start / STRETCH;
        let known = source.style.get().filter(|(known, _)| *known == stretch);
        let start = stretch * STRETCH;
        let around = start.saturating_sub(2 * STRETCH)..start + 3 * STRETCH;
        let style = known.map_or_else(|| Self::of(source, around), |(_, style)| style);
        source.style.set(Some((stretch, style)));
        match kinds(source, lines) {
            (0, 0) => style,
            (tabs, spaces) if tabs >= spaces => Self { has_tabs: true, step: TAB, ..style },
            _ => Self { has_tabs: false, ..style },
        }
    }

    fn of(source: &Source<'_>, lines: Range<usize>) -> Self {
        let (mut steps, mut previous) = ([0_usize; 9], None);
        for line in lines.clone().map(|at| source.line(at)).filter(|line| !is_blank(line)) {
            let indent = indent_of(line);
            if let Some((outer, weight)) = previous
                && let Some(step) = indent.len().checked_sub(outer)
                && let Some(uses) = steps.get_mut(step).filter(|_| !indent.contains('\t'))
            {
                *uses += weight;
            }
            // A step into a block says more than one into a continued line.
            previous = Some((inner_margin(line), if opens_block(line) { 4 } else { 1 }));
        }
        let (tabs, spaces) = kinds(source, lines);
        let has_tabs = match (tabs, spaces) {
            (0, 0) => matches!(source.family, Family::Go | Family::Make),
            _ => tabs >= spaces,
        };
        // The last of equals wins, so the likeliest goes last.
        let step = [8, 3, 2, 4].into_iter().max_by_key(|&step| steps[step]).filter(|_| !has_tabs);
        Self {
            has_tabs,
            step: step.unwrap_or(TAB),
            is_uniform: (tabs == 0) != (spaces == 0),
            is_nearly_uniform: 4 * tabs.min(spaces) < tabs.max(spaces),
        }
    }

    pub(super) fn indent(self, levels: usize, alignment: usize) -> String {
        let levels =
            if self.has_tabs { "\t".repeat(levels) } else { " ".repeat(levels * self.step) };
        levels + &" ".repeat(alignment)
    }
}

/// The column of a line's content, which in a list item is past the dash.
pub(super) fn inner_margin(line: &str) -> usize {
    let indent = indent_of(line).len();
    indent + if line[indent..].starts_with("- ") { 2 } else { 0 }
}

pub(super) fn width(indent: &str, tab: usize) -> usize {
    indent.bytes().map(|byte| if byte == b'\t' { tab } else { 1 }).sum()
}

/// How many of `lines` are indented with tabs, and how many with spaces.
fn kinds(source: &Source<'_>, lines: Range<usize>) -> (usize, usize) {
    let filled = lines.map(|at| source.line(at)).filter(|line| !is_blank(line));
    filled.fold((0, 0), |(tabs, spaces), line| {
        (tabs + usize::from(line.starts_with('\t')), spaces + usize::from(line.starts_with("  ")))
    })
}
