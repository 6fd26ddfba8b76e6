//! Reads suites, and names the place of anything wrong.

//! Reads a suite as people write it, and names the place of each mistake.

use std::collections::HashMap;

use jig_verify::CommandCheck;
use serde_json::Value;

use super::{FORMAT, Suite, Task, VERSION};
use crate::Error;
use crate::json::{documents, numbered, rows, typed};

const SUITE_FIELDS: &str = "format version name tasks description $schema";
const TASK_FIELDS: &str = "name goal checks fail_to_pass pass_to_pass expect_writes expect_pass \
    max_tokens dir commit setup hidden_tests hidden_dir solution tags description";

pub(super) fn suite(text: &str) -> Result<Suite, Error> {
    let (mut documents, mut suite) = (documents(text)?, Suite::default());
    let rows = match &mut documents[..] {
        [] => return Err(Error::at("line 1", "the file is empty")),
        [(_, Value::Object(top))] if !top.contains_key("goal") => {
            if let Some(other) = top.get("format").filter(|it| **it != FORMAT && !it.is_null()) {
                return Err(Error::at("field `format`", format!("expected a suite, not {other}")));
            }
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
    let mut places = Vec::new();
    for (place, row) in rows {
        suite.tasks.push(task(&place, row, &mut suite.warnings)?);
        places.push(place);
    }
    validate(suite.tasks.iter().zip(places))?;
    Ok(suite)
}

/// What must hold of tasks, whether they were read or made in code. Each comes with its place.
pub(super) fn validate<'a>(tasks: impl Iterator<Item = (&'a Task, String)>) -> Result<(), Error> {
    let mut places = HashMap::new();
    for (task, place) in tasks {
        let field = |name: &str| format!("{place} (`{}`), field `{name}`", task.name);
        let texts = [("name", &task.name), ("goal", &task.goal)].into_iter();
        let texts = texts.chain(task.fail_to_pass.iter().map(|it| ("fail_to_pass", it)));
        let texts = texts.chain(task.pass_to_pass.iter().map(|it| ("pass_to_pass", it)));
        if let Some((name, _)) = { texts }.find(|(_, text)| text.trim().is_empty()) {
            return Err(Error::at(field(name), "it is empty"));
        }
        for line in &task.checks {
            CommandCheck::parse(line).map_err(|error| Error::at(field("checks"), error))?;
        }
        if let Some(first) = places.insert(&task.name, place.clone()) {
            let problem = format!("duplicate name `{}`, which {first} has too", task.name);
            return Err(Error::at(place, problem));
        }
    }
    Ok(())
}

fn task(place: &str, row: Value, warnings: &mut Vec<String>) -> Result<Task, Error> {
    let Value::Object(mut fields) = row else {
        return Err(Error::at(place, "expected a task: an object with a name and a goal"));
    };
    fields.retain(|_, value| !value.is_null());
    // pandas writes 9000 as 9000.0 in a column that has gaps.
    if let Some(value) = fields.get_mut("max_tokens")
        && let Some(whole) =
            value.to_string().strip_suffix(".0").and_then(|it| it.parse::<u64>().ok())
    {
        *value = whole.into();
    }
    let place = match fields.get("name").and_then(Value::as_str) {
        Some(name) => format!("{place} (`{name}`)"),
        None => place.to_owned(),
    };
    let one: Option<String> =
        typed(&format!("{place}, field `check`"), fields.remove("check").into())?;
    warnings.extend(unknown(fields.keys(), TASK_FIELDS, &place));
    let mut task: Task = typed(&place, fields.into())?;
    task.checks.extend(one);
    Ok(task)
}

fn unknown<'a>(keys: impl Iterator<Item = &'a String>, known: &str, place: &str) -> Vec<String> {
    let unknown = keys.filter(|key| !known.split_whitespace().any(|it| it == *key));
    unknown.map(|key| format!("{place} has an unknown field `{key}`, which is ignored")).collect()
}
