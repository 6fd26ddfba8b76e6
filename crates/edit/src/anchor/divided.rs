//! A SEARCH/REPLACE block whose text has `=======` lines of its own: a heading's underline, or a
//! merge conflict.

use super::Search;
use crate::family::Family;
use crate::hunk::Body;
use crate::{Hunk, Reason};

const MAX_DIVIDERS: usize = 16;

impl Search<'_, '_> {
    /// The block divided after the longest old text that the file has.
    pub(super) fn divide(self, lines: &[String], dividers: &[usize]) -> Result<Hunk, Reason> {
        let unclear = || {
            Reason::malformed(
                "a block has more than one `=======` line. Write one, between the old and the new \
                 text, and start a new block for each further change",
            )
        };
        if dividers.len() > MAX_DIVIDERS {
            return Err(unclear());
        }
        for (count, &at) in dividers.iter().enumerate().rev() {
            // Some models close the new text with the divider as well.
            let is_echoed = self.source.family != Family::Prose
                && dividers[count + 1..] == [lines.len() - 1]
                && count == 0;
            let body: Body =
                Hunk::lines(&lines[..at], &lines[at + 1..lines.len() - usize::from(is_echoed)])
                    .body;
            let hunk = Hunk { body, ..self.hunk.clone() };
            let search = Search { hunk: &hunk, ..self };
            let Some(place) = search.find_lines()?.and_then(|mut places| places.pop()) else {
                continue;
            };
            // If the file goes on with this very line, then the old text did too, and then missed.
            let next = self.source.line(search.lines_of(&place).end);
            let is_cut_early = next.trim() == lines[at].trim() && count + 1 < dividers.len();
            let writes_divider = count + 1 < dividers.len() && !is_echoed;
            let may_write_one = count > 0
                || (self.source.family == Family::Prose
                    && dividers.last() != Some(&(lines.len() - 1)));
            if is_cut_early || (writes_divider && !may_write_one) {
                break;
            }
            return Ok(hunk);
        }
        Err(unclear())
    }
}
