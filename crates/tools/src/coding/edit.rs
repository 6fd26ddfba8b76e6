//! `edit_file`, `apply_patch`, `create_file` and `delete_file`.

use std::marker::PhantomData;

use jig_edit::{Action, Operation, Reason, Reply};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::access::file_error;
use super::write::{WAYS_TO_CHOOSE, unchanged};
use super::{View, Workbench, lock};
use crate::{Call, Error};

/// Keys under which models put an edit that is written as text, such as a diff.
const TEXT_KEYS: [&str; 4] = ["edit", "edits", "input", "changes"];

/// Any edit that jig-edit reads. Only the form `F` is offered: one confuses a weak model less.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub(super) struct EditArguments<F> {
    fields: Map<String, Value>,
    #[serde(skip)]
    form: PhantomData<F>,
}

pub(super) struct Quoted;
pub(super) struct Numbered;

impl JsonSchema for EditArguments<Quoted> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Quoted".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let (text, flag) = (json_schema!({"type": "string"}), json_schema!({"type": "boolean"}));
        json_schema!({
            "type": "object",
            "properties": {"path": text, "old_string": text, "new_string": text, "replace_all": flag},
            "required": ["path", "old_string", "new_string"],
        })
    }
}

impl JsonSchema for EditArguments<Numbered> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Numbered".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let text = json_schema!({"type": "string"});
        let lines = json_schema!({"type": "array", "items": text});
        json_schema!({
            "type": "object",
            "properties": {"path": text, "old": lines, "new": lines},
            "required": ["path", "old", "new"],
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct CreateArguments {
    #[serde(alias = "file_path", alias = "file", alias = "filename")]
    path: String,
    #[serde(alias = "contents", alias = "file_text", alias = "text")]
    content: String,
    overwrite: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)] // A range of lines must not cost the whole file.
#[schemars(!deny_unknown_fields)]
pub(super) struct DeleteArguments {
    #[serde(alias = "file_path", alias = "file", alias = "filename")]
    path: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct PatchArguments {
    #[serde(alias = "reply", alias = "diff", alias = "input", alias = "text")]
    patch: String,
    /// The file for edits that name none.
    #[serde(alias = "file_path", alias = "file", alias = "filename")]
    path: Option<String>,
}

pub(super) fn edit<F>(
    bench: &Workbench,
    EditArguments { mut fields, .. }: EditArguments<F>,
    call: &Call,
) -> Result<String, Error> {
    let is_text =
        |value: &Value| value.as_str().is_some_and(|it| !it.trim().starts_with(['{', '[']));
    if let Some(key) = TEXT_KEYS.iter().find(|key| fields.get(**key).is_some_and(is_text))
        && !fields.contains_key("patch")
        && let Some(text) = fields.shift_remove(*key)
    {
        fields.insert("patch".into(), text);
    }
    let overwrites = fields.get("overwrite").is_some_and(|it| it == true);
    // `<` is escaped so that text within the edit cannot pass for a model's own reasoning tags.
    let json = Value::Object(fields).to_string().replace('<', "\\u003c");
    let mut operations = match Reply::parse(&json) {
        Ok(reply) => reply.operations().to_vec(),
        Err(error) if matches!(error.reason(), Reason::NoEdit) => {
            return Err(no_edit(bench.view));
        }
        Err(error) => return Err(bench.refusal(&error)),
    };
    if operations.iter().any(|operation| operation.path.trim().is_empty()) {
        return Err(no_edit(bench.view));
    }
    // Weak models send just the new lines as `content`, so it must look like the whole file.
    let mut is_whole = false;
    for Operation { action, .. } in &mut operations {
        if let (Action::Write(text), false) = (&mut *action, overwrites) {
            (*action, is_whole) = (Action::Show(std::mem::take(text)), true);
        }
    }
    let first = operations.first().and_then(|first| bench.permitted(&first.path).ok());
    let is_one_file = operations.windows(2).all(|pair| matches!(pair, [a, b] if a.path == b.path));
    let edits_only = operations.iter().all(|operation| operation.action.hunk().is_some());
    let is_lone = operations.len() == 1;
    bench.apply(operations, call).map_err(|error| {
        let error = if is_lone { error.reworded(without_hunk_number) } else { error };
        let Some(name) = first.filter(|_| is_one_file && error.cause() == Some("file")) else {
            return error;
        };
        let exists = bench.root.path().join(&name).exists();
        if edits_only && !exists {
            unchanged(Error::refused(bench.missing(&name).to_string()).because("missing"))
        } else if is_whole && bench.root.read_text(&name).is_ok() {
            // jig-edit's own advice is to send `content`, which is what was just sent.
            let (form, whole) = (form(bench.view), "create_file with overwrite");
            let message =
                format!("this does not look like the whole of {name}. Give {form}, or use {whole}");
            unchanged(Error::refused(message).because("excerpt"))
        } else {
            error
        }
    })
}

/// A model that sent one edit has never heard of hunks. Later lines quote the file, and stay.
fn without_hunk_number(why: &str) -> String {
    let (first, quoted) = why.split_at(why.find(['`', '\n']).unwrap_or(why.len()));
    first.replacen(" (hunk 1)", "", 1).replacen(" hunk 1 ", " the edit ", 1) + quoted
}

pub(super) fn patch(
    bench: &Workbench,
    PatchArguments { patch, path }: PatchArguments,
    call: &Call,
) -> Result<String, Error> {
    let reply = Reply::parse(&patch).map_err(|error| bench.refusal(&error))?;
    let operations = reply.assume_path(&path.unwrap_or_default()).operations().to_vec();
    if operations.iter().any(|operation| operation.path.trim().is_empty()) {
        let message = "an edit names no file. Name it in the patch, or give `path`";
        return Err(unchanged(Error::malformed(message).because("malformed")));
    }
    let without_options = |why: &str| why.strip_suffix(WAYS_TO_CHOOSE).unwrap_or(why).to_owned();
    bench.apply(operations, call).map_err(|error| error.reworded(without_options))
}

fn form(view: View) -> &'static str {
    match view {
        View::Plain => "path, old_string and new_string",
        View::Indents => "path, old and new",
    }
}

fn no_edit(view: View) -> Error {
    let message = format!("give {}; or a diff as `patch`", form(view));
    unchanged(Error::malformed(message).because("no_edit"))
}

pub(super) fn create(
    bench: &Workbench,
    CreateArguments { path, content, overwrite }: CreateArguments,
    call: &Call,
) -> Result<String, Error> {
    let name = bench.permitted(&path).map_err(unchanged)?;
    if overwrite == Some(true) {
        return bench.apply(vec![Operation::new(path, Action::Write(content))], call);
    }
    let is_taken = |old: &str| !old.trim().is_empty() && old != content;
    if bench.root.read_text(&name).is_ok_and(|old| is_taken(old.as_str())) {
        let advice = "Use edit_file, or set overwrite to replace all of it";
        return Err(unchanged(
            Error::refused(format!("{name} exists. {advice}")).because("exists"),
        ));
    }
    bench.apply(vec![Operation::new(path, Action::Create(content))], call)
}

/// This does not go through jig-edit, which reads a file as text before it deletes it.
pub(super) fn delete(
    bench: &Workbench,
    DeleteArguments { path }: DeleteArguments,
    call: &Call,
) -> Result<String, Error> {
    let target = bench.permitted(&path).map_err(unchanged)?;
    let (path, mut files) = (bench.spelled(&path), bench.root.transaction());
    let failed = |error| match error {
        jig_files::Error::NotFound { .. } => unchanged(bench.missing(&target)),
        other => unchanged(file_error(other)),
    };
    let name = files.read_link(&path).map_err(failed)?.map_or(target.clone(), |link| link.path);
    bench.access.check(&name).map_err(unchanged)?;
    files.remove(&path).map_err(failed)?;
    if let Some(drift) = bench.drift(&name) {
        return Err(bench.stale(&name, &drift));
    }
    bench.commit([name.as_str()].into_iter(), call, || files.commit())?;
    lock(&bench.seen).forget(&name);
    Ok(format!("Deleted {name}."))
}
