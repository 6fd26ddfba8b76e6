//! Reads suites, and names the place of anything wrong.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use jig_files::Text;
use jig_verify::CommandCheck;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Suite, Task, VERSION};
use crate::Error;
use crate::error::At;

const MOST_BYTES: u64 = 1 << 30;
const SUITE_FIELDS: &str = "format version name tasks description $schema";
const TASK_FIELDS: &str = "name goal checks fail_to_pass pass_to_pass expect_writes expect_pass \
    max_tokens dir commit setup hidden_tests hidden_dir solution tags description";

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
        let value = value.map_err(|error| {
            let place = format!("line {} column {}", error.line(), error.column());
            Error::at(&place, error.to_string().trim_end_matches(&format!(" at {place}")))
        })?;
        let taken = text.get(read..stream.byte_offset()).unwrap_or_default();
        let inside = taken.trim_start().matches('\n').count();
        line += taken.matches('\n').count();
        all.push((format!("line {}", line - inside), value));
        read = stream.byte_offset();
    }
    Ok(all)
}

/// The items of a lone array, or else the documents themselves.
pub(crate) fn rows(mut documents: Vec<(String, Value)>) -> Vec<(String, Value)> {
    match &mut documents[..] {
        [(_, Value::Array(items))] => numbered("", std::mem::take(items)),
        _ => documents,
    }
}

fn numbered(list: &str, items: Vec<Value>) -> Vec<(String, Value)> {
    items.into_iter().enumerate().map(|(at, item)| (format!("{list}[{at}]"), item)).collect()
}

pub(crate) fn typed<T: DeserializeOwned>(place: &str, value: Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().to_string() {
        whole if whole == "." => Error::at(place, error.inner()),
        field => Error::at(format!("{place}, field `{field}`"), error.inner()),
    })
}

pub(super) fn suite(text: &str) -> Result<Suite, Error> {
    let (mut documents, mut suite) = (documents(text)?, Suite::default());
    let rows = match &mut documents[..] {
        [] => return Err(Error::at("line 1", "the file is empty")),
        [(_, Value::Object(top))] if !top.contains_key("goal") => {
            let version = top.get("version").filter(|it| **it != VERSION && !it.is_null());
            if let Some(version) = version {
                let problem = format!("this Jig reads suites of version {VERSION}, not {version}");
                return Err(Error::at("field `version`", problem));
            }
            let name: Option<String> = typed("field `name`", top.remove("name").into())?;
            suite.name = name.unwrap_or_default();
            suite.warnings = unknown(top.keys(), SUITE_FIELDS, "the suite");
            let tasks = top.remove("tasks").ok_or_else(|| Error::at("field `tasks`", "missing"))?;
            numbered("tasks", typed("field `tasks`", tasks)?)
        }
        _ => rows(documents),
    };
    let mut places = HashMap::new();
    for (place, row) in rows {
        let task = task(&place, row, &mut suite.warnings)?;
        if let Some(first) = places.insert(task.name.clone(), place.clone()) {
            let problem = format!("duplicate name `{}`, which {first} has too", task.name);
            return Err(Error::at(place, problem));
        }
        suite.tasks.push(task);
    }
    Ok(suite)
}

fn task(place: &str, row: Value, warnings: &mut Vec<String>) -> Result<Task, Error> {
    let Value::Object(mut fields) = row else {
        return Err(Error::at(place, "expected a task: an object with a name and a goal"));
    };
    fields.retain(|_, value| !value.is_null());
    let place = match fields.get("name").and_then(Value::as_str) {
        Some(name) => format!("{place} (`{name}`)"),
        None => place.to_owned(),
    };
    let field = |name: &str| format!("{place}, field `{name}`");
    let one: Option<String> = typed(&field("check"), fields.remove("check").into())?;
    warnings.extend(unknown(fields.keys(), TASK_FIELDS, &place));
    let mut task: Task = typed(&place, fields.into())?;
    task.checks.extend(one);

    let texts = [("name", &task.name), ("goal", &task.goal)].into_iter();
    let texts = texts.chain(task.fail_to_pass.iter().map(|it| ("fail_to_pass", it)));
    let texts = texts.chain(task.pass_to_pass.iter().map(|it| ("pass_to_pass", it)));
    if let Some((name, _)) = { texts }.find(|(_, text)| text.trim().is_empty()) {
        return Err(Error::at(field(name), "it is empty"));
    }
    for line in &task.checks {
        CommandCheck::parse(line).map_err(|error| Error::at(field("checks"), error))?;
    }
    Ok(task)
}

fn unknown<'a>(keys: impl Iterator<Item = &'a String>, known: &str, place: &str) -> Vec<String> {
    let unknown = keys.filter(|key| !known.split_whitespace().any(|it| it == *key));
    unknown.map(|key| format!("{place} has an unknown field `{key}`, which is ignored")).collect()
}
