//! How lines of a file are written for a model.

use serde::{Deserialize, Serialize};

/// How a model is shown lines and asked to edit them. Either form of edit is always accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum View {
    /// `12|        return 4`, and edits that quote the old text.
    #[default]
    Plain,
    /// `12:8|return 4`, and numbered edits, for a model that miscounts spaces.
    Indents,
}

impl View {
    /// One line, with its newline.
    pub(super) fn row(self, number: usize, line: &str) -> String {
        match self {
            Self::Plain => format!("{number}|{line}\n"),
            Self::Indents => {
                let text = line.trim_start_matches([' ', '\t']);
                format!("{number}:{}|{text}\n", line.len() - text.len())
            }
        }
    }

    /// Like [`row`](Self::row), but cuts a line that would flood the conversation, as minified
    /// code does, to the part around the byte `focus`.
    pub(super) fn cut_row(self, number: usize, line: &str, focus: usize, most: usize) -> String {
        if line.len() <= most {
            return self.row(number, line);
        }
        let start = line.floor_char_boundary(focus.saturating_sub(most / 2));
        let end = line.floor_char_boundary(start + most);
        let mark = |is_cut| if is_cut { "[line cut]" } else { "" };
        let part = line.get(start..end).unwrap_or_default();
        self.row(number, &format!("{}{part}{}", mark(start > 0), mark(end < line.len())))
    }

    /// Rewrites a message of jig-edit's, whose quotations are plain, in this view.
    pub(super) fn restyled(self, message: &str) -> String {
        if self == Self::Plain {
            return message.to_owned();
        }
        let restyle = |line: &str| match plain_row(line) {
            Some((number, text)) => self.row(number, text),
            None => line.replace(", without the line numbers,", "") + "\n",
        };
        message.lines().map(restyle).collect()
    }
}

/// The number and text of `12|text`.
pub(super) fn plain_row(row: &str) -> Option<(usize, &str)> {
    let (number, text) = row.split_once('|')?;
    Some((number.parse().ok()?, text))
}
