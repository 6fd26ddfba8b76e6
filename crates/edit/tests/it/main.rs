//! Text in, text out.
#![cfg(test)]

mod anchoring;
#[cfg(feature = "languages")]
mod definitions;
mod depths;
mod dialects;
mod doubts;
mod editor;
mod gates;
mod indentation;
mod misreadings;
mod numbered;
mod operations;
mod properties;
mod slips;
mod streaming;
mod views;
#[cfg(feature = "files")]
mod workspace;

use std::collections::BTreeMap;

use jig_edit::gate::{Gates, Subject};
use jig_edit::{Error, Hunk, Reply, Resolver, plan};

/// Paths and texts.
type Folder<'a> = &'a [(&'a str, &'a str)];

/// Expects the new text, or a refusal that contains the given words.
#[track_caller]
fn check(text: &str, hunks: &[Hunk], expected: Result<&str, &str>) {
    check_at("notes.txt", text, hunks, expected);
}

#[track_caller]
fn check_at(path: &str, text: &str, hunks: &[Hunk], expected: Result<&str, &str>) {
    let new = Resolver::new(path, text).resolve(hunks).and_then(|resolved| {
        Gates::default().check(&Subject::new(path, &resolved.edit))?;
        Ok(resolved.edit.into_new_text())
    });
    compare(new, expected.map(str::to_owned));
}

/// Expects every file after `reply`, or a refusal that contains the given words.
#[track_caller]
fn check_reply(files: Folder<'_>, reply: &str, expected: Result<Folder<'_>, &str>) {
    compare(applied(owned(files), reply, &Gates::default()), expected.map(owned));
}

fn applied(
    mut files: BTreeMap<String, String>,
    reply: &str,
    gates: &Gates,
) -> Result<BTreeMap<String, String>, Error> {
    for file in plan(&Reply::parse(reply)?, &mut files, gates)?.files() {
        files.retain(|path, _| Some(path) != file.old_path.as_ref());
        files.extend(file.new_path.clone().map(|path| (path, file.edit.new_text().to_owned())));
    }
    Ok(files)
}

fn owned(files: Folder<'_>) -> BTreeMap<String, String> {
    files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect()
}

#[track_caller]
fn compare<T: std::fmt::Debug + PartialEq>(actual: Result<T, Error>, expected: Result<T, &str>) {
    match (actual, expected) {
        (Ok(actual), Ok(expected)) => assert_eq!(actual, expected),
        (Err(error), Err(words)) => {
            let message = error.to_string();
            assert!(message.starts_with("nothing changed: "), "{message}");
            assert!(message.contains(words), "expected {words:?} in:\n{message}");
        }
        (actual, expected) => panic!("expected {expected:?}, got {actual:?}"),
    }
}

fn swap(old: &str, new: &str) -> [Hunk; 1] {
    [Hunk::replace(old, new)]
}
