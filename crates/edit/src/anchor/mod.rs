//! Finding the one place that a hunk means.
//!
//! The hunk is tried as it stands, then in each of its other [readings](reading), and only then
//! are its kept lines allowed to [drift]. A search gives `None` for a miss, so that the next may
//! try. Any other failure is final: a looser search could only find more places.

mod applied;
mod choose;
mod closest;
mod definition;
mod divided;
mod double_spaced;
mod drift;
mod fragment;
mod gutter;
mod insertion;
mod likeness;
mod lines;
mod margins;
mod merged;
mod named_text;
mod reading;
mod renesting;
mod requoted;
mod restated;

use std::ops::Range;

pub(crate) use self::renesting::is_renesting;
use crate::hunk::{Body, Form};
use crate::outline::Outline;
use crate::row::{self, Row, Tag};
use crate::source::Source;
use crate::write::{self, Splice};
use crate::{Hunk, Reason, Recovery};

#[derive(Clone, Copy)]
pub(crate) struct Search<'s, 'a> {
    pub(crate) source: &'s Source<'a>,
    pub(crate) outline: &'s Outline<'a>,
    pub(crate) hunk: &'s Hunk,
    /// What messages call the hunk.
    pub(crate) number: usize,
    /// No other hunk changes this text.
    pub(crate) is_alone: bool,
    /// The hunks together move code out of its block.
    pub(crate) is_renesting: bool,
}

#[derive(Default)]
pub(crate) struct Written {
    pub(crate) splices: Vec<Splice>,
    pub(crate) recovered: Vec<Recovery>,
}

/// A place that a hunk fits.
enum Found {
    /// Text that starts or ends within a line, and so is replaced as it stands.
    Fragment(Range<usize>),
    Lines(Placed),
}

pub(crate) struct Placed {
    pub(crate) rows: Vec<Row>,
    /// The lines that each anchor row stands for: one, unless it drifted.
    pub(crate) spans: Vec<Range<usize>>,
    pub(crate) recovered: Vec<Recovery>,
}

impl Placed {
    pub(crate) fn lines(&self) -> Range<usize> {
        let (first, last) = (self.spans.first(), self.spans.last());
        first.map_or(0, |span| span.start)..last.map_or(0, |span| span.end)
    }
}

/// The reading of a hunk that fits, what it took, and where it fits.
struct Match {
    reading: reading::Reading,
    places: Vec<Found>,
}

impl Search<'_, '_> {
    pub(crate) fn write(self) -> Result<Written, Reason> {
        match self.write_whole() {
            Err(missing @ Reason::NotFound { .. }) => self.write_in_parts().ok_or(missing),
            written => written,
        }
    }

    fn write_whole(self) -> Result<Written, Reason> {
        match &self.hunk.body {
            Body::Definition { name, place, text } => {
                return self.write_definition(name, *place, text);
            }
            Body::Divided { lines, dividers } => {
                return Search { hunk: &self.divide(lines, dividers)?, ..self }.write();
            }
            Body::Sides { old, new, .. } if old == new && !old.is_empty() => {
                // If the text is not there, the model wrote the new text on both sides.
                return match self.has_anchor().then(|| self.find()) {
                    Some(Err(missing @ Reason::NotFound { .. })) => Err(missing),
                    _ => Ok(Written::default()),
                };
            }
            Body::Sides { .. } | Body::Diff(_) => {}
        }
        if !self.has_anchor() {
            return self.write_unanchored();
        }
        let mended = self.find_single_spaced().or_else(|| self.find_with_new_unescaped());
        let Match { reading, places } = mended.map_or_else(|| self.find(), Ok)?;
        let search = Search { hunk: &reading.hunk, ..self };
        search.refuse_if_applied(&places)?;
        search.refuse_if_marked()?;
        let mut written = Written { splices: Vec::new(), recovered: reading.recovered.clone() };
        for place in places {
            search.refuse_if_twin_is_named(search.lines_of(&place))?;
            let more = match place {
                Found::Fragment(bytes) => search.write_fragment(bytes)?,
                Found::Lines(placed) => {
                    let placed = search.with_one_margin(placed);
                    search.refuse_if_sign_is_lost(&placed)?;
                    search.refuse_if_restated(&placed)?;
                    write::lines(search, &search.with_context_marked(placed))?
                }
            };
            written.splices.extend(more.splices);
            written.recovered.extend(more.recovered);
        }
        Ok(written)
    }

    pub(crate) fn locate(self) -> Option<Range<usize>> {
        match &self.hunk.body {
            Body::Definition { name, .. } => Some(self.find_definition(name).ok()?.lines),
            Body::Divided { lines, dividers } => {
                Search { hunk: &self.divide(lines, dividers).ok()?, ..self }.locate()
            }
            _ if !self.has_anchor() => self.insertion_point().ok().map(|line| line..line),
            _ => Some(self.lines_of(self.find().ok()?.places.first()?)),
        }
    }

    fn find(self) -> Result<Match, Reason> {
        let mut readings = reading::of(self.hunk, self.source.family);
        for at in 0..readings.len() {
            if let Some(places) = (Search { hunk: &readings[at].hunk, ..self }).find_strictly()? {
                return Ok(Match { reading: readings.swap_remove(at), places });
            }
        }
        // A miss quotes the model's own characters back to it.
        let is_as_typed = |it: &reading::Reading| !it.recovered.contains(&Recovery::Typography);
        let plainest = readings.iter().rposition(is_as_typed).unwrap_or(0);
        let requoted = readings.iter().filter_map(|reading| {
            let search = Search { hunk: &reading.hunk, ..self };
            let hunk = search.requoted()?;
            // Changing the quotes may be the very edit, and have been made.
            search.refuse_if_only_new_is_there(&search.rows()).ok()?;
            let recovered = [reading.recovered.as_slice(), &[Recovery::Typography]].concat();
            Some(reading::Reading { hunk, recovered })
        });
        for reading in requoted.collect::<Vec<_>>() {
            if let Some(places) = (Search { hunk: &reading.hunk, ..self }).find_lines()? {
                return Ok(Match { reading, places });
            }
            readings.push(reading);
        }
        for at in 0..readings.len() {
            let search = Search { hunk: &readings[at].hunk, ..self };
            let rows = search.rows();
            search.refuse_if_only_new_is_there(&rows)?;
            if let Some(placed) = search.find_drifted(rows)? {
                let places = vec![Found::Lines(placed)];
                return Ok(Match { reading: readings.swap_remove(at), places });
            }
        }
        Err(Search { hunk: &readings[plainest].hunk, ..self }.not_found())
    }

    fn find_strictly(self) -> Result<Option<Vec<Found>>, Reason> {
        match (&self.hunk.body, self.hunk.form()) {
            (Body::Sides { old, new, .. }, Form::Text) => match self.find_text(old, new)? {
                None => self.find_lines(),
                found => Ok(found),
            },
            (Body::Sides { old, new, .. }, Form::Lines) => match self.find_lines()? {
                None => self.find_within_line(old, new),
                found => Ok(found),
            },
            _ => self.find_lines(),
        }
    }

    /// New text with a diff's signs or a view's numbers, where the old has none, would keep them.
    fn refuse_if_marked(self) -> Result<(), Reason> {
        let Body::Sides { old, new, .. } = &self.hunk.body else { return Ok(()) };
        let is_signed = |side: &str| {
            side.lines().any(|line| line.starts_with("+  ") || line.starts_with("+\t"))
        };
        if self.source.family.is_code() && is_signed(new) && !is_signed(old) {
            return Err(self.misplaced(
                "has a diff's `+` signs in its new text. Write the new lines as they should read"
                    .into(),
            ));
        }
        let is_counted = |side: &str| {
            let mut lines = side.lines().filter(|line| !line.is_empty()).peekable();
            lines.peek().is_some() && lines.all(|line| crate::view::parse_counted(line).is_some())
        };
        if self.source.family.is_code()
            && is_counted(new)
            && !old.contains('|')
            && self.hunk.form() != Form::Counted
            && new.contains(char::is_alphabetic)
        {
            return Err(self.misplaced(
                "numbers its new lines but not its old ones. Write the new lines as they should read, \
                 or the old ones as LINE:INDENT|text".into(),
            ));
        }
        Ok(())
    }

    /// A last line of context that follows added ones, and that the file lacks, was to be added too.
    fn refuse_if_sign_is_lost(self, placed: &Placed) -> Result<(), Reason> {
        let is_absent =
            self.hunk.diff().is_some() && placed.spans.last().is_some_and(Range::is_empty);
        match placed.rows.as_slice() {
            [.., above, last] if is_absent && above.tag == Tag::Add && last.tag == Tag::Keep => {
                Err(self.misplaced(format!(
                    "ends with `{}`, which is not in the file. To add it, start its line with `+`",
                    crate::view::clipped(last.text.trim())
                )))
            }
            _ => Ok(()),
        }
    }

    fn rows(self) -> Vec<Row> {
        match &self.hunk.body {
            Body::Sides { old, new, .. } => row::between(old, new),
            Body::Diff(diff) => diff.rows.clone(),
            Body::Divided { .. } | Body::Definition { .. } => Vec::new(),
        }
    }

    fn has_anchor(self) -> bool {
        match &self.hunk.body {
            Body::Sides { old, .. } => !crate::text::is_blank(old),
            _ => self.hunk.diff().is_some_and(|diff| diff.rows.iter().any(Row::is_anchor)),
        }
    }

    fn lines_of(self, place: &Found) -> Range<usize> {
        match place {
            Found::Fragment(bytes) => {
                self.source.line_at(bytes.start)..self.source.line_at(bytes.end - 1) + 1
            }
            Found::Lines(placed) => placed.lines(),
        }
    }

    /// The line, from 0, at which the hunk says that it starts.
    pub(crate) fn hint(self) -> Option<usize> {
        self.hunk.near.map(|line| line.saturating_sub(1))
    }

    pub(crate) fn misplaced(self, problem: String) -> Reason {
        Reason::Misplaced { hunk: self.number, problem }
    }
}
