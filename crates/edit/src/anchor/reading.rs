//! Other ways to read a hunk: with some accident of copying undone.
//!
//! A file may really hold text that looks like a gutter or an escape, so the hunk as it stands is
//! always the first reading.

use std::collections::HashSet;
use std::iter::once;

use unicode_normalization::UnicodeNormalization;

use super::gutter::{without_gutters, without_new_gutters};
use super::{Match, Search};
use crate::family::Family;
use crate::hunk::{Body, Diff, Form};
use crate::row::{Row, Tag};
use crate::text::{BOM, is_blank};
use crate::{Hunk, Recovery};

const ENTITIES: [(&str, &str); 6] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&#39;", "'"),
    ("&apos;", "'"),
    ("&amp;", "&"),
];

pub(super) struct Reading {
    pub(super) hunk: Hunk,
    pub(super) recovered: Vec<Recovery>,
}

type Undo = fn(&Hunk) -> Option<Hunk>;

/// The readings to try, in order. Each undoes one more thing than the last.
pub(super) fn of(hunk: &Hunk, family: Family) -> Vec<Reading> {
    let mut first = Reading { hunk: hunk.clone(), recovered: Vec::new() };
    // These would find their place as they stand, and then write the accident into the file.
    let mends: [(Undo, _); 5] = [
        (
            if family == Family::Prose { without_sign_spaces } else { |_| None },
            Some(Recovery::Indentation),
        ),
        (
            if family.is_code() { without_hard_indents } else { |_| None },
            Some(Recovery::Typography),
        ),
        (without_mark, None),
        (without_new_gutters, Some(Recovery::Gutters)),
        (if family.is_code() { without_new_fence } else { |_| None }, Some(Recovery::Markup)),
    ];
    for (mend, recovery) in mends {
        if let Some(mended) = mend(&first.hunk) {
            first.hunk = mended;
            first.recovered.extend(recovery);
        }
    }
    let undos: [(Undo, _); 7] = [
        (composed, Recovery::Typography),
        (decomposed, Recovery::Typography),
        (unescaped, Recovery::Escaping),
        (without_entities, Recovery::Escaping),
        (without_fences, Recovery::Markup),
        (without_gutters, Recovery::Gutters),
        (without_signs, Recovery::Markup),
    ];
    let mut readings = vec![first];
    for (undo, recovery) in undos {
        // An earlier undoing may have been a false lead, as with a real `\t` in guttered lines.
        let undone = readings.iter().filter_map(|reading| {
            let recovered = [reading.recovered.as_slice(), &[recovery]].concat();
            Some(Reading { hunk: undo(&reading.hunk)?, recovered })
        });
        let undone: Vec<_> =
            undone.filter(|reading| !is_blank(&sides(&reading.hunk).0.concat())).collect();
        readings.extend(undone);
    }
    readings
}

/// The old lines and the new.
pub(super) fn sides(hunk: &Hunk) -> (Vec<&str>, Vec<&str>) {
    match &hunk.body {
        Body::Sides { old, new, .. } => (old.lines().collect(), new.lines().collect()),
        Body::Diff(diff) => {
            let without =
                |tag| diff.rows.iter().filter(move |row| row.tag != tag).map(|row| &*row.text);
            (without(Tag::Add).collect(), without(Tag::Remove).collect())
        }
        Body::Divided { .. } | Body::Definition { .. } => (Vec::new(), Vec::new()),
    }
}

/// The hunk with each line changed, given whether it is an old one. `None` if none changes.
pub(super) fn map_lines(hunk: &Hunk, change: impl Fn(&str, bool) -> String) -> Option<Hunk> {
    let side = |text: &str, is_old| {
        text.split('\n').map(|line| change(line, is_old)).collect::<Vec<_>>().join("\n")
    };
    let body = match &hunk.body {
        Body::Sides { old, new, form } => {
            Body::Sides { old: side(old, true), new: side(new, false), form: *form }
        }
        Body::Diff(diff) => {
            let row = |row: &Row| Row { text: change(&row.text, row.is_old()), ..*row };
            Body::Diff(Diff { rows: diff.rows.iter().map(row).collect(), ..*diff })
        }
        Body::Divided { .. } | Body::Definition { .. } => return None,
    };
    (body != hunk.body).then(|| with_body(hunk, body))
}

pub(super) fn with_body(hunk: &Hunk, body: Body) -> Hunk {
    Hunk { body, scopes: hunk.scopes.clone(), ..*hunk }
}

/// A byte order mark belongs to the file, not to its first line.
fn without_mark(hunk: &Hunk) -> Option<Hunk> {
    sides(hunk).0.first().filter(|line| line.starts_with(BOM))?;
    map_lines(hunk, |line, _| line.strip_prefix(BOM).unwrap_or(line).to_owned())
}

/// Indentation in no-break spaces, as a web page gives it.
fn without_hard_indents(hunk: &Hunk) -> Option<Hunk> {
    hunk.diff().is_none_or(|diff| !diff.is_counted).then_some(())?;
    sides(hunk).1.iter().find(|line| line.starts_with('\u{A0}'))?;
    map_lines(hunk, |line, _| {
        let text = line.trim_start_matches([' ', '\u{A0}']);
        line[..line.len() - text.len()].replace('\u{A0}', " ") + text
    })
}

/// `+ - item`, where the space only sets the sign apart from the bullet.
fn without_sign_spaces(hunk: &Hunk) -> Option<Hunk> {
    let rows = &hunk.diff().filter(|diff| !diff.is_counted)?.rows;
    let is_spaced = |row: &Row| [" - ", " * ", " + "].iter().any(|it| row.text.starts_with(it));
    let mut added = rows.iter().filter(|row| !row.is_old() && !is_blank(&row.text));
    let is_slip = added.clone().any(is_spaced)
        && added.all(|row| row.text.starts_with(' '))
        && rows.iter().any(Row::is_anchor)
        && !rows.iter().any(|row| row.is_old() && crate::text::indent_of(&row.text).len() % 2 == 1);
    is_slip.then_some(())?;
    map_lines(hunk, |line, is_old| {
        line.strip_prefix(' ').filter(|_| !is_old).unwrap_or(line).to_owned()
    })
}

/// Accents that were sent apart from their letters, as macOS and some tokenizers give them.
fn composed(hunk: &Hunk) -> Option<Hunk> {
    let old = sides(hunk).0;
    old.iter().find(|line| !line.is_ascii() && !unicode_normalization::is_nfc(line))?;
    let old: HashSet<&str> = old.into_iter().collect();
    // Normalising also swaps some characters for others, such as the ohm sign. New lines keep those.
    let is_swapped = |c: char| !c.is_ascii() && !once(c).nfc().eq([c]);
    map_lines(hunk, |line, _| {
        if old.contains(line) {
            return line.nfc().collect();
        }
        let compose = |piece: &str| match piece.strip_suffix(is_swapped) {
            Some(start) => start.nfc().collect::<String>() + &piece[start.len()..],
            None => piece.nfc().collect(),
        };
        line.split_inclusive(is_swapped).map(compose).collect()
    })
}

/// For a file that has them apart. New lines are written as they were sent.
fn decomposed(hunk: &Hunk) -> Option<Hunk> {
    let old = sides(hunk).0;
    old.iter().find(|line| !line.is_ascii())?;
    let old: HashSet<&str> = old.into_iter().collect();
    map_lines(
        hunk,
        |line, _| if old.contains(line) { line.nfd().collect() } else { line.to_owned() },
    )
}

fn unescaped(hunk: &Hunk) -> Option<Hunk> {
    let (old, new) = sides(hunk);
    old.iter().find(|line| line.contains('\\'))?;
    // A side with real line breaks did not have them escaped, so its `\n` is meant.
    let is_flat = |side: &[&str]| side.len() == 1 && hunk.diff().is_none();
    let (flat_old, flat_new) = (is_flat(&old), is_flat(&new));
    let changed = map_lines(hunk, |line, is_old| match (is_old, flat_old) {
        (false, true) if !flat_new => line.to_owned(),
        _ => unescape(line, flat_old),
    })?;
    (sides(&changed).0 != old).then_some(changed)
}

impl Search<'_, '_> {
    /// Old text of one line has nothing to escape, so only the new text shows double escaping: by
    /// a `\n` that stands in code, where it could mean nothing else.
    pub(super) fn find_with_new_unescaped(self) -> Option<Match> {
        use Family::{C, Go, Java, Python, Rust};
        let Body::Sides { old, new, form: Form::Text } = &self.hunk.body else { return None };
        let (start, _) = new.split_once("\\n")?;
        let is_in_code = matches!(self.source.family, C | Go | Java | Python | Rust)
            && !start.contains(['#', '/', '\\'])
            && (start == old || !start.contains(['"', '\'', '`']));
        (is_in_code && !old.contains(['\n', '\\']) && !new.contains('\n')).then_some(())?;
        let body = Body::Sides { old: old.clone(), new: unescape(new, true), form: Form::Text };
        let mut found = Search { hunk: &with_body(self.hunk, body), ..self }.find().ok()?;
        found.reading.recovered.push(Recovery::Escaping);
        let is_line_of_code = |place| {
            let (line, strings) = (self.lines_of(place).start, self.source.strings());
            self.source.line(line).trim() == old.trim()
                && !strings.is_open(line)
                && !strings.is_open(line + 1)
        };
        let is_certain = found.places.iter().all(is_line_of_code);
        is_certain.then_some(found)
    }
}

fn unescape(line: &str, line_breaks: bool) -> String {
    let mut plain = String::with_capacity(line.len());
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let code = || char::from_u32(u32::from_str_radix(after.get(1..5)?, 16).ok()?);
        let (meant, length) = match after.chars().next() {
            Some('n') if line_breaks => ('\n', 1),
            Some('r') if line_breaks && after.starts_with("r\\n") => ('\n', 3),
            Some('t') if line_breaks || is_blank(&plain) => ('\t', 1),
            Some('u') => code().map_or(('\\', 0), |c| (c, 5)),
            Some(c @ ('"' | '\'' | '`' | '\\')) => (c, 1),
            _ => ('\\', 0),
        };
        plain.push(meant);
        rest = &after[length..];
    }
    plain + rest
}

fn without_entities(hunk: &Hunk) -> Option<Hunk> {
    let has_one =
        |line: &&str| line.contains('&') && ENTITIES.iter().any(|(name, _)| line.contains(name));
    sides(hunk).0.into_iter().find(has_one)?;
    map_lines(hunk, |line, _| {
        ENTITIES.iter().fold(line.to_owned(), |line, (name, meant)| line.replace(name, meant))
    })
}

fn unfenced(side: &str) -> Option<&str> {
    let (_, inside) = side.trim().strip_prefix("```")?.split_once('\n')?;
    inside.strip_suffix("```").filter(|inside| inside.is_empty() || inside.ends_with('\n'))
}

fn without_fences(hunk: &Hunk) -> Option<Hunk> {
    let Body::Sides { old, new, .. } = &hunk.body else { return None };
    let (old, new) = (unfenced(old)?.to_owned(), unfenced(new).unwrap_or(new).to_owned());
    Some(with_body(hunk, Body::Sides { old, new, form: Form::Lines }))
}

fn without_new_fence(hunk: &Hunk) -> Option<Hunk> {
    let Body::Sides { old, new, form } = &hunk.body else { return None };
    let new = unfenced(new).filter(|_| !old.contains("```"))?;
    let new = if old.ends_with('\n') { new } else { new.trim_end_matches('\n') };
    Some(with_body(hunk, Body::Sides { old: old.clone(), new: new.to_owned(), form: *form }))
}

/// Both sides written as a diff's rows: `-old` above the divider and `+new` below it.
fn without_signs(hunk: &Hunk) -> Option<Hunk> {
    let (old, new) = sides(hunk);
    let is_signed = |side: &[&str], sign| {
        side.iter().all(|line| line.is_empty() || line.starts_with([sign, ' ']))
            && side.iter().any(|line| line.starts_with(sign))
    };
    if hunk.diff().is_some() || !is_signed(&old, '-') || !is_signed(&new, '+') {
        return None;
    }
    map_lines(hunk, |line, _| line.get(1..).unwrap_or("").to_owned())
}
