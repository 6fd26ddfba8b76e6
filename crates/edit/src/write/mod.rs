//! Writing the change for a place that has been found. Kept lines are never written at all.

mod indent;
mod join;
mod layout;
mod nesting;
mod review;
mod shape;
mod strings;
mod style;
mod surroundings;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use self::join::{Splice, join};
pub(crate) use self::strings::Strings;
pub(crate) use self::style::Style;
use crate::anchor::{Placed, Search, Written};
use crate::hunk::{Diff, Form};
use crate::row::{Row, Tag};
use crate::text::{indent_of, is_blank, same_words};
use crate::{Change, Reason, Recovery};

const CURLY: [char; 4] = ['“', '”', '‘', '’'];

/// Removed lines, and the lines added in their place, each with whether it came with CRLF.
type Run = (Range<usize>, Vec<(String, bool)>);

/// What happens to one line.
#[derive(Clone, Copy)]
pub(crate) struct Step<'t> {
    tag: Tag,
    /// The line of the file, or for an added line the one that it goes above.
    line: usize,
    /// The line as the hunk has it, if it does.
    quoted: Option<&'t str>,
    is_crlf: bool,
}

impl<'t> Step<'t> {
    pub(crate) fn of(row: &'t Row, line: usize) -> Self {
        Self { tag: row.tag, line, quoted: Some(&row.text), is_crlf: row.is_crlf }
    }

    pub(crate) fn added(text: &'t str, line: usize) -> Self {
        Self { tag: Tag::Add, line, quoted: Some(text), is_crlf: false }
    }

    pub(crate) fn unquoted(tag: Tag, line: usize) -> Self {
        Self { tag, line, quoted: None, is_crlf: false }
    }
}

pub(crate) fn lines(search: Search<'_, '_>, placed: &Placed) -> Result<Written, Reason> {
    let source = search.source;
    let (laid, blanks_differ) = layout::of(source, placed).ok_or_else(|| {
        let view = source.quote(placed.lines());
        search.misplaced(format!(
            "leaves out or adds blank lines just where it changes something, so its place is \
             unclear. Copy these lines, blank ones too:\n{view}"
        ))
    })?;
    let stops_early = search.hunk.diff().is_some_and(|diff| diff.stops_early);
    if stops_early && source.at_or_below(placed.lines().end).is_some() {
        return Err(Reason::CutShort);
    }
    let mut written = steps(search, &laid, None)?;
    written.recovered.extend(&placed.recovered);
    let is_exact = placed.recovered.is_empty();
    written.recovered.extend((blanks_differ && is_exact).then_some(Recovery::BlankLines));
    let first = laid.iter().find(|step| step.tag != Tag::Add).map(|step| step.line);
    if search.hint().is_some() && search.hint() != first && is_exact && !blanks_differ {
        written.recovered.push(Recovery::StaleNumber);
    }
    let quoted = laid.iter().filter(|step| step.tag != Tag::Add).enumerate();
    for (at, step) in quoted {
        let Some(quoted) = step.quoted.filter(|text| !is_blank(text)) else { continue };
        let actual = source.line(step.line);
        let (ours, theirs) = (indent_of(quoted), indent_of(actual));
        let indent_agrees = match search.hunk.form() {
            Form::Counted => ours.len() == theirs.len(),
            Form::Text if at == 0 && ours.is_empty() => true,
            _ => ours == theirs,
        };
        written.recovered.extend((!indent_agrees).then_some(Recovery::Indentation));
        if is_exact && quoted[ours.len()..] != actual[theirs.len()..] {
            let is_typographic = quoted.trim() != actual.trim() && same_words(quoted, actual);
            written.recovered.push(if is_typographic {
                Recovery::Typography
            } else {
                Recovery::Spacing
            });
        }
    }
    written.recovered.dedup();
    Ok(written)
}

/// The splices for `steps`. If the hunk quotes nothing, `depth` is its first line's indentation.
pub(crate) fn steps(
    search: Search<'_, '_>,
    steps: &[Step<'_>],
    depth: Option<&str>,
) -> Result<Written, Reason> {
    let (source, diff) = (search.source, search.hunk.diff());
    let mut fitted = indent::fit(search, steps, depth)
        .ok_or_else(|| {
            let (first, last) =
                (steps.first().map_or(0, |it| it.line), steps.last().map_or(0, |it| it.line));
            Reason::Indentation { hunk: search.number, view: source.quote(first..=last) }
        })?
        .into_iter();
    // A diff's own endings count only if they are right about the file's.
    let is_right = |step: &Step<'_>| {
        let line = &source.text[source.bytes(step.line..step.line + 1)];
        step.tag == Tag::Add || !line.ends_with('\n') || step.is_crlf == line.ends_with("\r\n")
    };
    // A diff of LF alone says nothing of a file that has only CRLF.
    let states_endings = |diff: &Diff| {
        diff.has_endings
            || (diff.is_counted && !steps.iter().any(|it| it.is_crlf) && source.has_lone_feeds())
    };
    let has_endings = diff.is_some_and(states_endings) && steps.iter().all(is_right);

    // Quotes that the model curled in copying a line, it curled in rewriting it too.
    let is_curled = |step: &Step<'_>| {
        step.tag == Tag::Remove
            && step.quoted.is_some_and(|text| !text.is_ascii() && text.contains(CURLY))
            && !source.line(step.line).contains(CURLY)
    };
    let straightens = source.family.is_code() && steps.iter().any(is_curled);

    // A line that only seemed to change, as its two copies were indented differently, stays as it is.
    let misquoted = steps.iter().filter(|step| step.tag == Tag::Remove).filter_map(|step| {
        let (quoted, actual) = (step.quoted?.trim_start(), source.line(step.line));
        (quoted != actual.trim_start() && !quoted.is_empty())
            .then(|| (format!("{}{quoted}", indent_of(actual)), actual))
    });
    let misquoted: HashMap<String, &str> = misquoted.filter(|_| diff.is_none()).collect();

    let mut runs: Vec<Run> = Vec::new();
    let mut recovered = Vec::new();
    for step in steps.iter().filter(|step| step.tag != Tag::Keep) {
        if runs.last().is_none_or(|(lines, _)| lines.end != step.line) {
            runs.push((step.line..step.line, Vec::new()));
        }
        let Some((lines, added)) = runs.last_mut() else { continue };
        if step.tag == Tag::Remove {
            lines.end += 1;
        } else if let Some(text) = fitted.next() {
            let is_moved = Some(&*text) != step.quoted && search.hunk.form() == Form::Lines;
            recovered.extend((is_moved && recovered.is_empty()).then_some(Recovery::Indentation));
            let text = misquoted.get(&text).map_or(text, |actual| (*actual).to_owned());
            let straight =
                straightens.then(|| text.replace(['“', '”'], "\"").replace(['‘', '’'], "'"));
            added.push((straight.unwrap_or(text), step.is_crlf));
        }
    }
    let splice = |(lines, added): Run| {
        let mut text = String::new();
        for ((line, is_crlf), beside) in added.iter().zip(lines.start..) {
            let ending = match (has_endings, is_crlf) {
                (true, true) => "\r\n",
                (true, false) => "\n",
                (false, _) => source.ending(beside.min(lines.end.saturating_sub(1))),
            };
            text.extend([line, ending]);
        }
        let final_newline = diff.and_then(|diff| diff.final_newline);
        Splice::Lines { change: Change::new(source.bytes(lines), text), final_newline }
    };
    Ok(Written { splices: runs.into_iter().map(splice).collect(), recovered })
}
