use std::future::ready;

use schemars::JsonSchema;
use serde::Deserialize;

use super::format::FILE;
use super::{Change, Error, Skills, Writes, Written, briefing};
use crate::{Effect, Registry, parts, tool};

const PAGE_BYTES: usize = 24_000;
const READ: &str = "Read a skill's instructions, or one of its files.";
const WRITE: &str = "Save or correct a procedure for later tasks.";

#[derive(Deserialize, JsonSchema)]
struct ReadArguments {
    name: String,
    /// A path inside the skill.
    file: Option<String>,
    page: Option<usize>,
}

// The schema is sent with every request, so it describes no field: a refusal names what is missing.
#[derive(Deserialize, JsonSchema)]
struct WriteArguments {
    action: Action,
    name: String,
    description: Option<String>,
    content: Option<String>,
    file: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Patch,
    AddFile,
    Delete,
}

impl Skills {
    /// `read_skill` if there is a skill or could be one, and `write_skill` unless read-only.
    pub fn tools(&self) -> Registry {
        let mut tools = Registry::new();
        if self.config.writes == Writes::Direct || !self.catalog().skills.is_empty() {
            let skills = self.clone();
            let run = move |arguments| ready(read(&skills, arguments));
            tools = tools.with(tool("read_skill", READ, run).with_effect(Effect::Read));
        }
        if self.config.writes != Writes::Readonly {
            let skills = self.clone();
            let run = move |arguments| ready(write(&skills, arguments));
            tools = tools.with(tool("write_skill", WRITE, run).with_effect(Effect::Write));
        }
        tools
    }
}

fn read(skills: &Skills, arguments: ReadArguments) -> Result<String, crate::Error> {
    let catalog = skills.catalog();
    let skill = catalog.get(&arguments.name).map_err(for_model)?;
    let text = match arguments.file.filter(|file| !file.is_empty()) {
        None => briefing::show(skill),
        Some(file) => match skill.read(&file) {
            Err(error @ Error::File(jig_files::Error::NotFound { .. })) => {
                let files = parts::one_line(&skill.files().join(", "), 2000);
                return Err(crate::Error::new(format!("{error}. The skill has: {FILE} {files}")));
            }
            text => text.map_err(for_model)?.replace("\r\n", "\n"),
        },
    };
    parts::show(&parts::split(&text, PAGE_BYTES), arguments.page.unwrap_or(1).max(1))
}

fn write(skills: &Skills, arguments: WriteArguments) -> Result<String, crate::Error> {
    let name = arguments.name.trim().to_owned();
    Ok(match skills.write(&name, change(&name, arguments)?).map_err(for_model)? {
        Written::Applied => format!("Saved the change to the skill {name}."),
        Written::Proposed(_) => format!(
            "Proposed the change to the skill {name}. It takes effect once the user approves it, \
             so go on without it."
        ),
        Written::Withdrawn => format!("Withdrew the proposal for the skill {name}."),
    })
}

fn change(name: &str, arguments: WriteArguments) -> Result<Change, crate::Error> {
    let WriteArguments { action, description, content, file, old_string, new_string, .. } =
        arguments;
    let needed = |value: Option<String>, field: &str| {
        value.ok_or_else(|| crate::Error::malformed(format!("this action needs `{field}`")))
    };
    let file = file.filter(|file| !file.is_empty());
    Ok(match action {
        Action::Create if file.as_ref().is_some_and(|file| file != FILE) => {
            return Err(crate::Error::malformed("create makes a skill; for a file, use add_file"));
        }
        Action::Create => {
            let content = needed(content, "content")?;
            if content.trim_start().starts_with("---") {
                return Ok(Change::Create { content: content.trim_start().to_owned() });
            }
            // JSON strings are YAML too, so nothing that the model wrote can become a field.
            let [name, description] =
                [name, &needed(description, "description")?].map(serde_json::Value::from);
            let body = content.trim_end();
            let content = format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n");
            Change::Create { content }
        }
        Action::Patch => Change::Patch {
            file: file.unwrap_or_else(|| FILE.to_owned()),
            old: needed(old_string, "old_string")?,
            new: needed(new_string, "new_string")?,
        },
        Action::AddFile => {
            Change::AddFile { file: needed(file, "file")?, content: needed(content, "content")? }
        }
        Action::Delete => file.map_or(Change::Delete, |file| Change::DeleteFile { file }),
    })
}

fn for_model(error: Error) -> crate::Error {
    let cause = match error {
        Error::NoSkill { .. } | Error::NoProposal { .. } => "not_found",
        Error::ReadOnly(_) => "read_only",
        Error::Invalid(_) => "invalid",
        Error::Stale { .. } => "stale",
        Error::File(_) | Error::Io { .. } => return error.into(),
    };
    crate::Error::refused(error.to_string()).because(cause)
}
