//! The splices of several hunks, as one edit.

use crate::source::{Source, without_ending};
use crate::{Change, Edit, Reason};

#[derive(PartialEq)]
pub(crate) enum Splice {
    /// Whole lines, written as if the file ended with a newline.
    Lines {
        change: Change,
        /// Whether the file should, if the hunk says.
        final_newline: Option<bool>,
    },
    Text(Change),
}

impl Splice {
    fn change(&self) -> &Change {
        match self {
            Self::Lines { change, .. } | Self::Text(change) => change,
        }
    }
}

/// Each splice comes with the number of its hunk.
pub(crate) fn join(source: &Source<'_>, mut splices: Vec<(usize, Splice)>) -> Result<Edit, Reason> {
    splices.sort_by_key(|(_, splice)| (splice.change().range.start, splice.change().range.end));
    // Models repeat themselves, and mean the change once.
    splices.dedup_by(|later, earlier| later.0 != earlier.0 && later.1 == earlier.1);
    for ((a, earlier), (b, later)) in splices.iter().zip(splices.iter().skip(1)) {
        let (earlier, later) = (&earlier.change().range, &later.change().range);
        if later.start < earlier.end || (a != b && earlier == later) {
            let line = source.line_at(later.start) + 1;
            return Err(Reason::Overlap { first: *a.min(b), second: *a.max(b), line });
        }
    }
    let mut splices: Vec<Splice> = splices.into_iter().map(|(_, splice)| splice).collect();
    let last = last_lines(source, &mut splices);
    let changes = splices.into_iter().map(|splice| match splice {
        Splice::Lines { change, .. } | Splice::Text(change) => change,
    });
    Edit::new(source.text, changes.chain(last))
        .map_err(|invalid| Reason::malformed(format!("the hunks cannot be combined: {invalid}")))
}

/// Takes the splices that reach the end of the text, and gives them as one change that ends the
/// text as it should be ended.
fn last_lines(source: &Source<'_>, splices: &mut Vec<Splice>) -> Option<Change> {
    let end = source.text.len();
    let (mut start, mut texts, mut wanted) = (end, Vec::new(), None);
    while let Some(Splice::Lines { change, final_newline }) = splices.pop_if(
        |splice| matches!(splice, Splice::Lines { change, .. } if change.range.end == start),
    ) {
        (start, wanted) = (change.range.start, wanted.or(final_newline));
        texts.push(change.text);
    }
    if texts.is_empty() {
        return None;
    }
    let mut text: String = texts.into_iter().rev().collect();
    if start == end && source.lacks_final_newline() {
        text.insert_str(0, source.ending(source.len()));
    }
    if !wanted.unwrap_or(!source.lacks_final_newline()) {
        let earliest = splices.last().map_or(0, |splice| splice.change().range.end);
        if text.is_empty() {
            start = without_ending(&source.text[..start]).len().max(earliest);
        }
        text.truncate(without_ending(&text).len());
    }
    Some(Change::new(start..end, text))
}
