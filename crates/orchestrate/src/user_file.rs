//! Reading a file that a user wrote, in whatever encoding their editor chose.

use std::io::{self, Read};
use std::path::Path;

use jig_files::Text;
use toml::Value;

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

/// What is wrong where TOML failed to parse, if the cause is one that pasting leaves. The parser's
/// own words would point away from it.
pub(crate) fn pasting_fault(text: &str, error: &toml::de::Error) -> Option<&'static str> {
    let (before, after) = text.split_at_checked(error.span()?.start)?;
    let line = format!("{}{}", before.rsplit('\n').next()?, after.lines().next().unwrap_or(""));
    // One within a string or a comment is allowed.
    let code = line.split(['"', '\'', '#']).next()?;
    if code.trim_start().starts_with("```") {
        Some("this is a Markdown fence, not TOML: remove the line")
    } else if code.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        Some("this line has a no-break or other special space: type an ordinary one")
    } else {
        None
    }
}

/// Fails unless the `version` that a file states, if any, is `known`.
pub(crate) fn check_version(stated: Option<&Value>, known: i64) -> Result<(), String> {
    match stated {
        Some(Value::Integer(other)) if *other != known => {
            Err(format!("this Jig reads version {known}, not {other}"))
        }
        None | Some(Value::Integer(_)) => Ok(()),
        Some(_) => Err(format!("the version must be a whole number, as in version = {known}")),
    }
}
