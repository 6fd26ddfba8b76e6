//! `read_file`.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

use super::access::Scope;
use super::{View, Workbench, list, lock, outline};
use crate::{Call, Error};

const MOST_LINES: usize = 300;
const MOST_BYTES: usize = 16_000;
const MOST_LINE_BYTES: usize = 2_000;
/// How much of a large file comes before its outline: enough for the imports.
const OPENING_LINES: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(alias = "file_path", alias = "file", alias = "filename")]
    path: String,
    #[serde(alias = "offset", alias = "start", alias = "line", alias = "line_start")]
    start_line: Option<i64>,
    #[serde(alias = "end", alias = "line_end")]
    end_line: Option<i64>,
    #[schemars(skip)]
    limit: Option<usize>,
}

impl Arguments {
    /// A negative start counts from the end, and an end below 1 means the last line.
    fn lines(&self, path: &str, total: usize) -> Result<RangeInclusive<usize>, Error> {
        let size = |number: i64| usize::try_from(number.unsigned_abs()).unwrap_or(usize::MAX);
        let start = match self.start_line {
            Some(back) if back < 0 => (total + 1).saturating_sub(size(back)).max(1),
            start => start.map_or(1, size).max(1),
        };
        let by_limit = self.limit.map(|limit| start.saturating_add(limit.max(1) - 1));
        let end = self.end_line.filter(|end| *end > 0).map(size).or(by_limit).unwrap_or(total);
        if start > end.min(total) {
            let message = format!("no lines in that range: {path} has lines 1 to {total}");
            return Err(Error::new(message).because("range"));
        }
        Ok(start..=end.min(total))
    }

    fn has_range(&self) -> bool {
        self.start_line.is_some() || self.end_line.is_some() || self.limit.is_some()
    }
}

/// As many lines as fit one result.
pub(super) struct Page {
    pub(super) text: String,
    /// The lines that are there uncut.
    pub(super) whole: Vec<usize>,
    pub(super) next: usize,
    is_cut: bool,
}

impl Page {
    pub(super) fn of(text: &str, lines: RangeInclusive<usize>, view: View) -> Self {
        let (start, end) = lines.into_inner();
        // Asking for one line is the way to see more of a long one.
        let longest = if start == end { MOST_BYTES } else { MOST_LINE_BYTES };
        let mut page = Self { text: String::new(), whole: Vec::new(), next: start, is_cut: false };
        for (number, line) in (1..=end).zip(text.lines()).skip(start - 1).take(MOST_LINES) {
            let row = view.cut_row(number, line, 0, longest);
            if number > start && page.text.len() + row.len() > MOST_BYTES {
                break;
            }
            page.text += &row;
            page.whole.extend((line.len() <= longest).then_some(number));
            page.next = number + 1;
        }
        Self { is_cut: page.next <= end, ..page }
    }

    fn with_next_offset(&self, path: &str, total: usize) -> String {
        let Self { text, next, is_cut, .. } = self;
        if *next > total {
            return text.clone();
        }
        // Told to continue, a weak model does, even when it has all that it asked for.
        let advice = if *is_cut { "continue with start_line" } else { "the next is" };
        format!("{text}[{path} has {total} lines; {advice} {next}]\n")
    }
}

pub(super) fn read(bench: &Workbench, arguments: Arguments, _: &Call) -> Result<String, Error> {
    if let Some(output) = bench.kept_output(&arguments.path) {
        let (path, text) = (&arguments.path, output?);
        let total = text.lines().count();
        let page = Page::of(&text, arguments.lines(path, total)?, View::Plain);
        return Ok(page.with_next_offset(path, total));
    }
    let path = bench.permitted(&arguments.path)?;
    if bench.root.path().join(&path).is_dir() {
        return Ok(list::listing(bench, &Scope::Under(path)));
    }
    let text = bench.open(&path)?;
    let total = text.lines().count();
    if total == 0 {
        lock(&bench.seen).tell(&path, &text, []);
        return Ok(format!("{path} is empty"));
    }
    let mut page = Page::of(&text, arguments.lines(&path, total)?, bench.view);
    let wants_outline = !arguments.has_range() && page.next <= total;
    let shown = match wants_outline.then(|| outline::outline(&path, &text)).flatten() {
        Some(outline) => {
            page = Page::of(&text, 1..=OPENING_LINES, bench.view);
            format!(
                "{}[{path} has {total} lines; continue with start_line {}, or give the start_line \
                 and end_line of one of these]\n{outline}",
                page.text, page.next
            )
        }
        None => page.with_next_offset(&path, total),
    };
    lock(&bench.seen).show(&path, &text, page.whole);
    Ok(shown)
}
