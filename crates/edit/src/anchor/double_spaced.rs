//! A hunk that has gained a blank line after each of its own, as when CRLF is converted twice.

use super::reading::{sides, with_body};
use super::{Found, Match, Search};
use crate::hunk::{Body, Diff, Form, joined};
use crate::text::is_blank;
use crate::{Hunk, Recovery};

/// With fewer old lines, the blank ones may be a slip of memory, and those of the new text meant.
const MIN_LINES: usize = 3;

impl Search<'_, '_> {
    /// The hunk without every second line, if those are blank and the file does not have them.
    pub(super) fn find_single_spaced(self) -> Option<Match> {
        let hunk = single_spaced(self.hunk)?;
        let old = sides(&hunk).0;
        let quoted = old.iter().rposition(|it| !is_blank(it))? + 1
            - old.iter().position(|it| !is_blank(it))?;
        (quoted >= MIN_LINES).then_some(())?;
        let mut found = Search { hunk: &hunk, ..self }.find().ok()?;
        // The file may have the lines a second time, spaced just as they were quoted.
        let is_spaced = |place: &Found| self.lines_of(place).len() > quoted;
        if self.find_lines().ok()?.is_some_and(|places| places.iter().any(is_spaced)) {
            return None;
        }
        found.reading.recovered.push(Recovery::BlankLines);
        found.places.iter().all(|place| self.lines_of(place).len() == quoted).then_some(found)
    }
}

fn single_spaced(hunk: &Hunk) -> Option<Hunk> {
    let halved = |side: &str| {
        let is_doubled = side.lines().skip(1).step_by(2).all(str::is_empty);
        is_doubled.then(|| joined(&side.lines().step_by(2).collect::<Vec<_>>()))
    };
    let body = match &hunk.body {
        Body::Sides { old, new, form } if *form != Form::Counted => {
            Body::Sides { old: halved(old)?, new: halved(new)?, form: Form::Lines }
        }
        Body::Diff(diff) if !diff.is_counted => {
            let rows = diff.rows.iter().skip_while(|row| row.is_old() && row.text.is_empty());
            let mut gaps = rows.clone().skip(1).step_by(2);
            gaps.all(|row| row.tag == crate::row::Tag::Keep && row.text.is_empty()).then_some(())?;
            Body::Diff(Diff { rows: rows.step_by(2).cloned().collect(), ..*diff })
        }
        _ => return None,
    };
    Some(with_body(hunk, body))
}
