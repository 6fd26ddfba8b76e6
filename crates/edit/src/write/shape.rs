//! The shape of code: which lines continue others, and whether some indentation looks right.

use super::style::{Style, TAB, inner_margin, width};
use crate::family::Family;
use crate::text::{closes, indent_of, opens_block};

/// What a line that looks wrong adds to a score. It outweighs any preference among rules.
pub(super) const FLAW: usize = 4;

const CONTINUATIONS: [char; 7] = ['.', '?', ':', '&', '|', '+', '-'];

/// A line that starts just after a bracket which an earlier line left open.
#[derive(Clone, Copy)]
pub(super) struct Alignment {
    /// Which line that is.
    pub(super) under: usize,
    /// The columns from that line's first character.
    pub(super) offset: usize,
}

/// The alignment of each of `lines`, which come with the number to know them by.
pub(super) fn alignments<'l>(
    lines: impl Iterator<Item = (usize, &'l str)>,
) -> Vec<(usize, Alignment)> {
    let mut open: Vec<Option<(Alignment, usize)>> = Vec::new();
    let mut aligned = Vec::new();
    for (number, line) in lines {
        let (indent, text) = line.split_at(indent_of(line).len());
        let margin = width(indent, TAB);
        if let Some(Some((alignment, column))) = open.last()
            && *column == margin
            && !indent.ends_with('\t')
        {
            aligned.push((number, *alignment));
        }
        let length = text.trim_end().chars().count();
        for (offset, c) in (1..).zip(text.chars()) {
            if matches!(c, '(' | '[' | '{') {
                open.push(
                    (offset < length)
                        .then_some((Alignment { under: number, offset }, margin + offset)),
                );
            } else if matches!(c, ')' | ']' | '}') {
                open.pop();
            }
        }
    }
    aligned
}

/// A line as it would be written.
#[derive(Clone, Copy)]
pub(super) struct Shaped<'l> {
    pub(super) indent: &'l str,
    /// Without indentation or a trailing comment.
    pub(super) code: &'l str,
    pub(super) is_added: bool,
    /// Its depth says nothing of blocks: it is aligned, or within a comment or string.
    pub(super) is_free: bool,
    pub(super) follows_blank: bool,
}

/// How wrong the added lines look among the others.
pub(super) fn score(lines: &[Shaped<'_>], style: Style, family: Family) -> usize {
    let is_foreign = |line: &&Shaped<'_>| match style.has_tabs {
        true => line.indent.contains(" \t") || (line.indent.contains("  ") && !line.is_free),
        false => line.indent.contains('\t'),
    };
    let mut score = FLAW * lines.iter().filter(|line| line.is_added).filter(is_foreign).count();
    // A rule's line does not show that it opens a recipe.
    if family == Family::Make {
        return score;
    }
    let mut above: Option<Shaped<'_>> = None;
    let mut continued_at = None;
    for line in lines.iter().filter(|line| !line.is_free) {
        // A statement goes on for as long as its lines stay at the depth that it continued at.
        if continued_at == Some(line.indent) && !opens(line.code) && !closes(line.code) {
            above = above.map(|above| Shaped { indent: above.indent, ..*line });
            continue;
        }
        let has_grid = !style.has_tabs && family != Family::Prose;
        let is_off_grid = has_grid && !line.indent.len().is_multiple_of(style.step);
        let is_continued = above.is_some_and(|above| {
            above.indent.len() <= line.indent.len()
                && !is_finished(above.code)
                && !opens(above.code)
        });
        score += FLAW * usize::from(line.is_added && is_off_grid && !is_continued);
        if let Some(above) = above.filter(|above| above.is_added || line.is_added) {
            score += step_score(&above, line, style.step, family);
        }
        // What follows a statement is placed by its first line, not by those that continue it.
        let statement = above.filter(|above| {
            let goes_on = is_continued || line.code.starts_with(CONTINUATIONS);
            goes_on
                && above.indent.len() < line.indent.len()
                && !opens(above.code)
                && !opens(line.code)
        });
        continued_at = statement.map(|_| line.indent);
        above = Some(Shaped { indent: statement.map_or(line.indent, |it| it.indent), ..*line });
    }
    score
}

fn step_score(above: &Shaped<'_>, line: &Shaped<'_>, step: usize, family: Family) -> usize {
    let (outer, own) = (width(above.indent, step), width(line.indent, step));
    let starts = |words: &[&str]| words.iter().any(|word| line.code.starts_with(word));
    let is_comment = family.is_comment(above.code);
    let is_wrong = if opens(above.code) && !is_comment {
        let is_level = own == outer && (closes(line.code) || starts(&["case ", "default", "- "]));
        let is_inside = match opens_block(above.code) {
            true => own == outer + inner_margin(above.code) + step,
            false => own > outer,
        };
        !(is_level || is_inside)
    } else if closes(line.code) {
        own + step != outer
    } else if is_comment || is_finished(above.code) {
        let goes_on = line.code.starts_with(CONTINUATIONS) || line.code.starts_with('{');
        // Braces end their blocks, so after a statement the next one stands level with it.
        let ends_block = above.code.ends_with(';')
            && own < outer
            && !line.code.ends_with(':')
            && !starts(&["#"]);
        (own > outer + inner_margin(above.code) && !goes_on) || ends_block
    } else {
        false
    };
    let drops_to_margin =
        line.is_added && own == 0 && outer > 0 && !line.follows_blank && !closes(line.code);
    if is_wrong { FLAW } else { usize::from(drops_to_margin) }
}

fn opens(code: &str) -> bool {
    opens_block(code) || code.ends_with(['(', '['])
}

pub(super) fn is_finished(code: &str) -> bool {
    code.ends_with(|c: char| c.is_alphanumeric() || ";})]\"'_".contains(c))
}
