//! Two sides that were copied at different margins, so that no line of one is a line of the other.

use super::{Placed, Search};
use crate::hunk::{Body, Form};
use crate::row::{self, Row, Tag};
use crate::text::{indent_of, is_blank, same_tokens};

impl Search<'_, '_> {
    /// If the new side starts and ends with the old side's lines, indented as the file has them,
    /// only the old side is off. Moved to the same margin, it shows which lines are kept.
    pub(super) fn with_one_margin(self, placed: Placed) -> Placed {
        match self.rows_at_one_margin(&placed) {
            Some(rows) => Placed { rows, ..placed },
            None => placed,
        }
    }

    fn rows_at_one_margin(self, placed: &Placed) -> Option<Vec<Row>> {
        let is_sided = matches!(self.hunk.body, Body::Sides { form: Form::Text | Form::Lines, .. });
        (is_sided && placed.recovered.is_empty() && placed.spans.len() > 1).then_some(())?;
        let side = |left_out| {
            placed.rows.iter().filter(move |row| row.tag != left_out).map(|row| row.text.as_str())
        };
        let filled = |left_out| side(left_out).filter(|line| !is_blank(line));
        let margin_of = |old: &str, new: &'_ str, line: usize| {
            let is_the_files = indent_of(new) == indent_of(self.source.line(line));
            Some(new.strip_suffix(old).filter(|it| is_the_files && is_blank(it))?.to_owned())
        };
        let (lines, old, new) = (placed.lines(), filled(Tag::Add), filled(Tag::Remove));
        let margin = margin_of(old.clone().next()?, new.clone().next()?, lines.start)?;
        let last = margin_of(old.clone().next_back()?, new.clone().next_back()?, lines.end - 1)?;
        let only_respaces = old.map(str::trim).eq(new.map(str::trim));
        (!margin.is_empty() && margin == last && !only_respaces).then_some(())?;

        let moved = |margin: &str, line: &str| match is_blank(line) {
            true => "\n".to_owned(),
            false => format!("{margin}{line}\n"),
        };
        let old: String = side(Tag::Add).map(|line| moved(&margin, line)).collect();
        let new: String = side(Tag::Remove).map(|line| moved("", line)).collect();
        let rows = row::between(&old, &new);
        let mut anchors = rows.iter().filter(|row| row.is_anchor()).zip(&placed.spans);
        let is_sound = anchors.all(|(row, span)| {
            row.tag == Tag::Keep || same_tokens(&row.text, self.source.line(span.start))
        });
        is_sound.then_some(rows)
    }
}
