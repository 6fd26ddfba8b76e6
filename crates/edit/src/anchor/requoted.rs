//! Old lines whose strings are in the other kind of quotes, where both kinds give the same value.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::Range;

use super::Search;
use super::choose::Candidate;
use super::reading::{map_lines, sides};
use crate::hunk::Places;
use crate::text::{indent_of, is_blank, key, same_tokens};
use crate::{Hunk, Reason};

/// Each line that is looked for costs a pass over the file.
const MAX_LINES: usize = 24;
const MAX_LINE_BYTES: usize = 2000;
const MAX_SCOPE_LINES: usize = 1000;

impl Search<'_, '_> {
    /// The hunk with each such line as the file has it.
    pub(super) fn requoted(self) -> Option<Hunk> {
        // Only whole lines are found this way, so some of "all" would be left.
        (self.hunk.places == Places::One).then_some(())?;
        let source = self.source;
        let is_absent = |line: &&str| source.filled().find(&[key(line)]).is_empty();
        let quoting = sides(self.hunk).0.into_iter().filter(|line| line.contains(['"', '\'']));
        let mut spellings: HashMap<&str, &str> = HashMap::new();
        for line in quoting
            .filter(|_| source.has_twin_quotes)
            .take(4 * MAX_LINES)
            .filter(is_absent)
            .take(MAX_LINES)
        {
            if let Some(spelling) = self.spelling_of(line) {
                spellings.insert(line.trim(), spelling);
            }
        }
        (!spellings.is_empty()).then_some(())?;
        map_lines(self.hunk, |line, _| match spellings.get(line.trim()) {
            Some(spelling) => format!("{}{spelling}", indent_of(line)),
            None => line.to_owned(),
        })
    }

    /// The old lines are `found` to the letter, but the hunk's number or scope points at a repeat of
    /// them in the other quotes.
    pub(super) fn refuse_if_twin_is_named(self, found: Range<usize>) -> Result<(), Reason> {
        let (source, hint) = (self.source, self.hint());
        if !source.has_twin_quotes
            || self.hunk.places != Places::One
            || hint.map_or(self.hunk.scopes.is_empty(), |line| line == found.start)
        {
            return Ok(());
        }
        let mut old = sides(self.hunk).0;
        old.retain(|line| !is_blank(line));
        if !old.iter().any(|line| line.contains(['"', '\''])) {
            return Ok(());
        }
        let mut blocks = self.scope_blocks();
        if blocks.iter().any(|block| block.contains(&found.start)) {
            blocks.clear();
        }
        let twin_at = |start: usize| {
            let mut lines = successors(source.at_or_below(start), |&at| source.at_or_below(at + 1));
            let (mut end, mut differs) = (start, false);
            for quoted in &old {
                end = lines.next()?;
                let actual = source.line(end);
                if !same_tokens(quoted, actual) {
                    differs = true;
                    same_tokens(&in_one_kind(quoted)?, &in_one_kind(actual)?).then_some(())?;
                }
            }
            differs.then_some(start..end + 1)
        };
        let mut starts = hint.into_iter().chain(blocks.into_iter().flatten().take(MAX_SCOPE_LINES));
        let Some(twin) = starts.find_map(twin_at) else { return Ok(()) };
        let mut both = [twin, found].map(|lines| Candidate { id: 0, lines, is_close: true });
        both.sort_by_key(|place| place.lines.start);
        Err(self.ambiguous(&both))
    }

    /// The one way in which the file writes `line`.
    fn spelling_of(&self, line: &str) -> Option<&str> {
        let (source, ours) = (self.source, in_one_kind(line)?);
        let word = crate::text::words(line).max_by_key(|word| word.len())?;
        let hits = memchr::memmem::find_iter(source.text.as_bytes(), word);
        let mut lines: Vec<usize> = hits.map(|at| source.line_at(at)).collect();
        lines.dedup();
        let is_same = |line: &usize| {
            in_one_kind(source.line(*line)).is_some_and(|theirs| same_tokens(&ours, &theirs))
                && !source.strings().is_open(*line)
        };
        let mut found = lines.into_iter().filter(is_same).map(|line| source.line(line).trim());
        let first = found.next()?;
        found.all(|other| other == first).then_some(first)
    }
}

/// The line with its strings in double quotes. `None` if one is left open.
fn in_one_kind(line: &str) -> Option<String> {
    let (mut plain, mut quote) = (String::new(), None);
    let mut chars = Some(line).filter(|line| line.len() <= MAX_LINE_BYTES)?.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            // A pattern's quotes are text, and so are a template's.
            (None, '/') => return Some(plain + "/" + chars.as_str()),
            (None | Some('`'), '`') => {
                quote = quote.xor(Some(c));
                plain.push(c);
            }
            (_, '"' | '\'') if quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
                plain.push('"');
            }
            (Some(_), '\\') => plain.extend([c, chars.next()?]),
            // Within a string the two kinds are different text.
            (Some(_), '"') => plain.push('\u{1}'),
            _ => plain.push(c),
        }
    }
    quote.is_none().then_some(plain)
}
