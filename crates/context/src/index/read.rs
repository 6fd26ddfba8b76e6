//! Reading files for the index.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use jig_files::{Text, TextError};
use rayon::prelude::*;

use super::stamp::Stamp;
use super::{Entry, Record, SkipReason, skip};
use crate::document::Document;
use crate::words::Vocabulary;

pub(super) fn read_all(root: &Path, files: Vec<(String, Stamp)>) -> Vec<Entry> {
    // A vocabulary pays off by being reused, and rayon would make a new one for every few files.
    let spare: Mutex<Vec<Vocabulary>> = Mutex::default();
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let read = |(path, stamp): (String, Stamp)| {
        let mut vocabulary = spare().pop().unwrap_or_default();
        let content = read_document(root, &path).map(|it| Record::new(&path, &it, &mut vocabulary));
        spare().push(vocabulary);
        Entry { path, stamp, content }
    };
    files.into_par_iter().map(read).collect()
}

pub(super) fn read_document(root: &Path, path: &str) -> Result<Document, SkipReason> {
    let document = Document::new(path, read_text(&root.join(path))?.as_str());
    SkipReason::of_text(path, document.text()).map_or(Ok(document), Err)
}

pub(super) fn read_text(path: &Path) -> Result<Text, SkipReason> {
    // Opening a pipe would wait for ever.
    let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
    let size = metadata.ok_or(SkipReason::Unreadable)?.len().min(skip::MAX_BYTES) + 1;
    let mut bytes = Vec::with_capacity(size as usize);
    let read =
        fs::File::open(path).and_then(|it| it.take(skip::MAX_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Err(_) => Err(SkipReason::Unreadable),
        Ok(length) if length as u64 > skip::MAX_BYTES => Err(SkipReason::TooLarge),
        Ok(_) => Text::decode(&bytes).map_err(|error| match error {
            TextError::Unsupported(_) => SkipReason::OddEncoding,
            _ => SkipReason::Binary,
        }),
    }
}
