//! What a host's model is told.
//!
//! Jig's own agents get a line for each tool, and a prompt. This model gets no prompt of Jig's, and
//! has rival tools, so each description also says when the tool is the one to use.

use jig_tools::{Role, Tool, View};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use super::Server;

pub(super) fn instructions(server: &Server) -> String {
    let mut text = format!(
        "Jig works on the project in {:?}. Paths are relative to that folder, or absolute within \
         it. To find where a task belongs, start with find_context; for a name that you know, use \
         find_symbol. Every call sees the files as they are now, whatever changed them.",
        server.folder
    );
    if server.role == Role::Implementer {
        text += " Prefer edit_file and apply_patch for changing code: they mend slips of white \
                 space, refuse an edit that is ambiguous or breaks the syntax, and show the result, \
                 so there is no need to read a file again. Edits are written at once. A refusal \
                 changes nothing, and says what to send instead.";
    }
    text
}

pub(super) fn tools(server: &Server) -> Vec<model::Tool> {
    server.tools().iter().map(|tool| entry(tool, server.view)).collect()
}

fn entry(tool: &dyn Tool, view: View) -> model::Tool {
    let (name, reads) = (tool.name(), tool.effect().is_read_only());
    let mut title = name.replace('_', " ");
    title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    let annotations = ToolAnnotations::with_title(&title)
        .read_only(reads)
        .destructive(!reads)
        .idempotent(reads)
        .open_world(false);
    let description = format!("{} {}", tool.description(), advice(name));
    model::Tool::new(name.to_owned(), description, schema(tool, view))
        .with_title(title)
        .with_annotations(annotations)
}

fn advice(tool: &str) -> &'static str {
    match tool {
        "find_context" => {
            "It ranks the whole project by the task's words, names and tracebacks, and returns the \
             best definitions as numbered lines. Use it first when you do not know where to look."
        }
        "find_symbol" => {
            "It parses the code, so comments and strings do not count. Gives the definition's \
             body, and the lines that use the name."
        }
        "outline_file" => "Cheaper than reading a long file.",
        "read_file" => "Up to 300 lines at a time. Longer code comes as its start and an outline.",
        "list_files" => "Leaves out what the project ignores.",
        "search_text" => "Gives up to 50, and says which files hold the rest.",
        "edit_file" => {
            "The old text must fit one place. Slips of indentation and spacing are mended, and an \
             edit that breaks the syntax is refused. Returns the changed lines. For several edits \
             at once, use apply_patch."
        }
        "apply_patch" => {
            "Takes a unified diff, whose line numbers may be wrong or missing; a `*** Begin Patch` \
             envelope; or SEARCH/REPLACE blocks, each under its file's path. Prose around them is \
             skipped. It can also create, delete and rename files. Returns the changed lines."
        }
        "create_file" => "Makes its folders too. Code with a syntax error is refused.",
        "delete_file" => "One file, not a folder. Jig keeps no copy.",
        _ => "",
    }
}

/// The tool's own schema, with each argument described.
fn schema(tool: &dyn Tool, view: View) -> JsonObject {
    let Value::Object(mut schema) = tool.parameters() else { return JsonObject::new() };
    let Some(Value::Object(fields)) = schema.get_mut("properties") else { return schema };
    if tool.name() == "edit_file" {
        // Refusals suggest these, and a strict host lets through only what is declared.
        fields.insert("line".into(), json!({"type": "integer"}));
        fields.insert("replace_all".into(), json!({"type": "boolean"}));
    }
    for (name, field) in fields {
        if let (Some(meaning), Value::Object(field)) = (meaning(tool.name(), name, view), field) {
            field.entry("description").or_insert(meaning.into());
        }
    }
    schema
}

fn meaning(tool: &str, argument: &str, view: View) -> Option<&'static str> {
    Some(match (tool, argument) {
        ("list_files" | "search_text", "path") => {
            "A folder, a file, or a glob such as src/**/*.py. The whole project unless given."
        }
        (_, "path") => "The file, relative to the project's folder.",
        (_, "start_line") => "The first line, from 1. A negative one counts from the end.",
        (_, "end_line") => "The last line to show.",
        (_, "pattern") => "One line of text, or a regular expression.",
        (_, "name") => "A name such as total, or with its owner, Cart.total.",
        (_, "old_string") => "The text to replace, with enough around it to be unique.",
        (_, "new_string") => "The text to put in its place.",
        (_, "old") => "The lines to replace, each as it was shown: LINE:INDENT|text.",
        (_, "new") => "The lines to put in their place, each as INDENT|text.",
        (_, "line") => "Only if the old text is in several places: the line of the one meant.",
        (_, "replace_all") => "Replace the old text in every place.",
        (_, "content") if view == View::Indents => "The whole file as plain text, with no INDENT|.",
        (_, "content") => "The whole text of the file.",
        (_, "overwrite") => "Replace the file if it exists.",
        (_, "patch") => "The edits, as text.",
        _ => return None,
    })
}
