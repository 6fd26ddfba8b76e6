//! Reading a file that a user wrote, in whatever encoding their editor chose.

use std::io::{self, Read};
use std::path::Path;

use jig_files::Text;

const MOST_BYTES: u64 = 1 << 20;

pub(crate) fn read(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for ever.
    if !std::fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Text::decode(&bytes).map(Text::into_string).map_err(io::Error::other)
}

/// `name:LINE:COLUMN` for the byte at `offset` in `text`, or else `name`.
pub(crate) fn place(name: &str, text: &str, offset: Option<usize>) -> String {
    let Some(before) = offset.and_then(|offset| text.get(..offset)) else {
        return name.to_owned();
    };
    let line = before.split('\n').count();
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    format!("{name}:{line}:{column}")
}
