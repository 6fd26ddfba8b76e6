//! New text that covers more than the old: a model quotes a function's first line, and then writes
//! the whole function. The lines that it did not quote would be in the file twice.

use std::iter::successors;

use super::{Placed, Search};
use crate::Reason;
use crate::row::{Row, Tag};
use crate::text::{is_blank, opens_block, words};

impl Search<'_, '_> {
    pub(super) fn refuse_if_restated(self, placed: &Placed) -> Result<(), Reason> {
        let (source, lines) = (self.source, placed.lines());
        if !source.family.is_code() || self.hunk.diff().is_some_and(|diff| diff.is_counted) {
            return Ok(());
        }
        let rows = placed.rows.iter().filter(|row| !is_blank(&row.text));
        let below = successors(source.at_or_below(lines.end), |&at| source.at_or_below(at + 1));
        let above = successors(source.above(lines.start), |&at| source.above(at));
        let repeated = (self.restated(rows.clone().rev(), below, true))
            .or_else(|| self.restated(rows, above, false));
        let Some(line) = repeated else { return Ok(()) };
        Err(self.misplaced(format!(
            "repeats line {} in its new text without quoting it, so that line would be there twice. \
             Quote every line that the new text replaces:\n{}",
            line + 1,
            source.quote(lines.start.min(line)..lines.end.max(line + 4))
        )))
    }

    /// The first line `outside` one edge of the hunk, if the change at that edge writes it again.
    /// `rows` run inwards from the edge.
    fn restated<'r>(
        self,
        rows: impl Iterator<Item = &'r Row>,
        mut outside: impl Iterator<Item = usize>,
        is_below: bool,
    ) -> Option<usize> {
        let (added, removed): (Vec<&Row>, Vec<&Row>) =
            rows.take_while(|row| row.tag != Tag::Keep).partition(|row| row.tag == Tag::Add);
        let (outermost, first) = (added.first()?.text.as_str(), outside.next()?);
        let near = self.source.line(first);
        let is_telling = |line: &str| {
            line.contains(char::is_alphabetic)
                && line.trim().len() > 5
                && !self.source.family.is_comment(line)
        };
        if removed.is_empty()
            || added.len() <= removed.len()
            || !is_telling(near)
            || removed.iter().any(|row| row.text == near)
        {
            return None;
        }
        // A new branch may have the same body as the one that it is put before.
        let far = outside
            .next()
            .map(|at| self.source.line(at))
            .filter(|far| is_below && is_telling(far) && !opens_block(outermost));
        let has_both =
            added.windows(2).any(|pair| pair[1].text == near && Some(&*pair[0].text) == far);
        // So is a check repeated, as Go's of `err`, for a second statement that sets what it tests.
        let is_checked_again = assigned(outermost).is_some_and(|name| {
            opens_block(near)
                && assigned(&removed[0].text) == Some(name)
                && words(near).any(|word| word == name)
        });
        (outermost == near || (has_both && !is_checked_again)).then_some(first)
    }
}

/// The last name that a statement assigns to.
fn assigned(line: &str) -> Option<&str> {
    let (target, _) = line.split_once("= ").filter(|_| !opens_block(line))?;
    words(target).last().filter(|_| !target.contains('('))
}
