//! The JSON files that suites, reports and instances come in.

use std::io::Read;
use std::path::Path;

use jig_files::Text;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::Error;
use crate::error::At;

const MOST_BYTES: u64 = 1 << 30;
const MOST_QUOTED: usize = 20;

pub(crate) fn text(path: &Path) -> Result<String, Error> {
    let (file, mut bytes) = (std::fs::File::open(path).at(path)?, Vec::new());
    let is_too_large = file.metadata().at(path)?.len() > MOST_BYTES
        || file.take(MOST_BYTES + 1).read_to_end(&mut bytes).at(path)? as u64 > MOST_BYTES;
    if is_too_large {
        return Err("it is over 1 GiB").at(path);
    }
    Text::decode(&bytes).map(Text::into_string).at(path)
}

/// The JSON documents in `text`, each with its place: one in all, or one a line.
pub(crate) fn documents(text: &str) -> Result<Vec<(String, Value)>, Error> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut all, mut line, mut read) = (Vec::new(), 1, 0);
    while let Some(value) = stream.next() {
        let value = value.map_err(|error| syntax_error(text, &error))?;
        let taken = text.get(read..stream.byte_offset()).unwrap_or_default();
        let inside = taken.trim_start().matches('\n').count();
        line += taken.matches('\n').count();
        all.push((format!("line {}", line - inside), value));
        read = stream.byte_offset();
    }
    Ok(all)
}

/// Quotes what was found, since "expected value" says nothing of a comment, a fence or a `NaN`.
fn syntax_error(text: &str, error: &serde_json::Error) -> Error {
    let place = format!("line {} column {}", error.line(), error.column());
    let mut problem = error.to_string().trim_end_matches(&format!(" at {place}")).to_owned();
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let found: String = rest.chars().take(MOST_QUOTED).collect();
    if error.is_syntax() && !found.trim().is_empty() {
        problem += &format!("; {found:?} is not JSON here");
    }
    Error::at(place, problem)
}

/// The items of a lone array, or else the documents themselves.
pub(crate) fn rows(mut documents: Vec<(String, Value)>) -> Vec<(String, Value)> {
    match &mut documents[..] {
        [(_, Value::Array(items))] => numbered("", std::mem::take(items)),
        _ => documents,
    }
}

pub(crate) fn numbered(list: &str, items: Vec<Value>) -> Vec<(String, Value)> {
    items.into_iter().enumerate().map(|(at, item)| (format!("{list}[{at}]"), item)).collect()
}

pub(crate) fn typed<T: DeserializeOwned>(place: &str, value: Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().to_string() {
        whole if whole == "." => Error::at(place, error.inner()),
        field => Error::at(format!("{place}, field `{field}`"), error.inner()),
    })
}

/// A file beside `path`, to take its place once it is whole.
pub(crate) fn draft(path: &Path) -> Result<NamedTempFile, Error> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).at(folder)?;
    // Made with the usual permissions, which a temporary file does not get.
    tempfile::Builder::new().make_in(folder, |it| std::fs::File::create_new(it)).at(path)
}

pub(crate) fn keep_new(draft: NamedTempFile, path: &Path) -> Result<(), Error> {
    match draft.persist_noclobber(path) {
        Err(it) if it.error.kind() == std::io::ErrorKind::AlreadyExists => {
            Err(Error::Mismatch(format!("{} exists, and is never overwritten", path.display())))
        }
        other => other.map(drop).map_err(|it| it.error).at(path),
    }
}
