//! Keeps the content of secret files out of what commands print.
//!
//! This stops an accident such as `grep -r KEY .`. It cannot stop a command that encodes the file.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use regex::RegexBuilder;

use super::Workbench;

/// Shorter values are ordinary words and numbers, so they are hidden only beside their names.
const LEAST_VALUE_BYTES: usize = 12;
const MOST_FILE_BYTES: u64 = 64 << 10;
const HIDDEN: &str = "[secret]";

impl Workbench {
    pub(super) fn redacted(&self, output: String) -> String {
        if output.is_empty() {
            return output;
        }
        let texts = self.secret_texts();
        let pieces: BTreeSet<&str> =
            texts.iter().flat_map(|it| it.lines()).flat_map(pieces).collect();
        let mut pieces = Vec::from_iter(pieces);
        pieces.sort_by_key(|piece| Reverse(piece.len()));
        let choices: Vec<String> = pieces.into_iter().map(regex::escape).collect();
        if choices.is_empty() {
            return output;
        }
        match RegexBuilder::new(&choices.join("|")).size_limit(usize::MAX).build() {
            Ok(secrets) => secrets.replace_all(&output, HIDDEN).into_owned(),
            Err(_) => HIDDEN.into(),
        }
    }

    fn secret_texts(&self) -> Vec<String> {
        // Secrets are usually ignored, and so not listed; they lie beside files that are.
        let files = self.root.files();
        let folders =
            files.iter().map(|file| file.rsplit_once('/').map_or("", |(folder, _)| folder));
        let mut texts = Vec::new();
        for folder in folders.chain([""]).collect::<BTreeSet<_>>() {
            for entry in
                std::fs::read_dir(self.root.path().join(folder)).into_iter().flatten().flatten()
            {
                let name = format!("{folder}/{}", entry.file_name().to_string_lossy());
                let name = name.trim_start_matches('/');
                let is_small = || entry.metadata().is_ok_and(|it| it.len() <= MOST_FILE_BYTES);
                if self.access.is_secret(name) && is_small() {
                    texts.extend(self.root.read_text(name).ok().map(jig_files::Text::into_string));
                }
            }
        }
        texts
    }
}

/// What to hide of one line: all of it, and its value wherever that turns up.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let line = Some(line.trim()).filter(|line| !line.starts_with('#')).unwrap_or_default();
    let value = line.split_once(['=', ':']).map(|(_, it)| it.trim_matches([' ', '"', '\'', ',']));
    let is_setting = value.is_some_and(|value| value.contains(char::is_alphanumeric));
    let whole = (is_setting || line.len() >= LEAST_VALUE_BYTES).then_some(line);
    whole.into_iter().chain(value.filter(|value| value.len() >= LEAST_VALUE_BYTES))
}
