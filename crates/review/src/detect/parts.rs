//! Cuts a diff into pieces that are remembered one by one, and packs them into prompts.

use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::FileDiff;
use crate::diff::Row;
use crate::text::{clip, digest};

const MOST_PIECE_BYTES: usize = 8_000;
const MOST_LINE_CHARACTERS: usize = 2_000;

/// A hunk, or a stretch of a long one.
pub(super) struct Piece<'a> {
    pub(super) file: &'a FileDiff,
    /// Of its path and its text, but not of its position. It outlives a rebase or a force-push.
    pub(super) digest: String,
    pub(super) text: String,
    /// The lines of the new text that it spans.
    pub(super) lines: RangeInclusive<usize>,
}

pub(super) fn pieces(file: &FileDiff) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece<'_>> = Vec::new();
    for hunk in &file.hunks {
        let mut bytes = 0;
        let stretches = hunk.split_inclusive(|row| {
            bytes += row.text.len() + 8;
            let is_full = bytes >= MOST_PIECE_BYTES;
            bytes *= usize::from(!is_full);
            is_full
        });
        for rows in stretches.collect::<Vec<_>>() {
            let mut piece = piece(file, rows);
            // The same edit in a second place has not been reviewed.
            while pieces.iter().any(|other| other.digest == piece.digest) {
                piece.digest = digest(&[&piece.digest]);
            }
            pieces.push(piece);
        }
    }
    pieces
}

fn piece<'a>(file: &'a FileDiff, rows: &[Row]) -> Piece<'a> {
    let (mut text, mut content) = (String::new(), String::new());
    for row in rows {
        let number = row.new.map(|it| it.to_string()).unwrap_or_default();
        let _ = writeln!(text, "{}{number}|{}", row.sign(), clip(&row.text, MOST_LINE_CHARACTERS));
        let _ = writeln!(content, "{}{}", row.sign(), row.text);
    }
    let numbers = || rows.iter().filter_map(|row| row.new);
    let lines = numbers().next().unwrap_or(0)..=numbers().next_back().unwrap_or(0);
    Piece { file, digest: digest(&[&file.path, &content]), text, lines }
}

/// Parts of about `room` bytes at most, in order.
pub(super) fn pack(pieces: Vec<Piece<'_>>, room: usize) -> Vec<Vec<Piece<'_>>> {
    let (mut parts, mut used): (Vec<Vec<Piece<'_>>>, _) = (Vec::new(), 0);
    for piece in pieces {
        used += piece.text.len();
        match parts.last_mut().filter(|_| used <= room) {
            Some(part) => part.push(piece),
            None => {
                used = piece.text.len();
                parts.push(vec![piece]);
            }
        }
    }
    parts
}

/// The pieces as a model reads them.
pub(super) fn show(pieces: &[Piece<'_>]) -> String {
    let files = pieces.chunk_by(|a, b| a.file.path == b.file.path).filter_map(|pieces| {
        let file = pieces.first()?.file;
        let what = match (&file.old_path, &file.old, &file.new) {
            (Some(old_path), ..) => format!(" (renamed from {old_path})"),
            (_, None, _) => " (new)".to_owned(),
            (_, _, None) => " (deleted)".to_owned(),
            _ => String::new(),
        };
        let texts: Vec<_> = pieces.iter().map(|piece| piece.text.as_str()).collect();
        Some(format!("== {}{what}\n{}", file.path, texts.join("...\n")))
    });
    files.collect()
}
