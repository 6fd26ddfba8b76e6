//! The tools as a model is told of them. Every word here is paid for in each request.

use std::future::ready;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    View, Workbench, Workshop, command, context, edit, list, outline, read, search, symbol,
};
use crate::{Call, Effect, Error, FnTool, Output, Registry, Role, tool, tool_on, tool_with};

/// The sandbox keeps a command's own limit. This much more allows for a user who is asked first.
const APPROVAL_TIME: Duration = Duration::from_secs(3600);

#[derive(Deserialize, JsonSchema)]
struct Finish {
    #[serde(default, alias = "answer", alias = "message", alias = "result")]
    #[schemars(with = "String", !default)]
    summary: Value,
}

impl Workbench {
    /// The tools of the implementer.
    pub fn tools(&self) -> Registry {
        self.tools_for(Role::Implementer)
    }

    /// A registry that has this role, and so offers only the tools that suit it.
    pub fn tools_for(&self, role: Role) -> Registry {
        let tools = self.file_tools().role(role);
        let Some(workshop) = &self.workshop else { return tools };
        let tools = tools.with(self.run_command(workshop));
        // The implementer can run anything, and its work is checked when it finishes.
        let needs_checks = role != Role::Implementer && !self.checks.is_empty();
        if needs_checks { tools.with(self.run_checks(workshop)) } else { tools }.with(finish())
    }

    /// `find_context`, `outline_file` and `apply_patch`, to [merge](Registry::merge) with a role's
    /// tools. They suit a model that was not handed its context, and can afford a longer menu.
    pub fn extra_tools(&self) -> Registry {
        use Effect::{Read, Write};
        let finding = "Show the code that a task is about, within a budget of tokens.";
        let outlining = "List a file's definitions, with their lines.";
        let patching = "Apply a diff or other edits to any number of files: all of them, or none.";
        Registry::new()
            .with(self.file_tool("find_context", finding, Read, context::find))
            .with(self.file_tool("outline_file", outlining, Read, outline::show))
            .with(self.file_tool("apply_patch", patching, Write, edit::patch))
    }

    fn file_tools(&self) -> Registry {
        use Effect::{Read, Write};
        let reading = match self.view {
            View::Plain => "Show a file as LINE|text.",
            View::Indents => "Show a file as LINE:INDENT|text. INDENT counts leading blanks.",
        };
        let editing = match self.view {
            View::Plain => {
                let how = "Replace old_string, copied from the file without LINE|, by new_string.";
                self.file_tool("edit_file", how, Write, edit::edit::<edit::Quoted>)
            }
            View::Indents => {
                let how = r#"Replace lines. old: as read, ["12:8|return 4"]. new: INDENT|text, ["8|return 0"]."#;
                self.file_tool("edit_file", how, Write, edit::edit::<edit::Numbered>)
            }
        };
        let finding = "Show where a function, class or other name is defined and used.";
        Registry::new()
            .with(self.file_tool("read_file", reading, Read, read::read))
            .with(self.file_tool("list_files", "List a folder or glob.", Read, list::list))
            .with(self.file_tool(
                "search_text",
                "Find lines by text or regex.",
                Read,
                search::search,
            ))
            .with(self.file_tool("find_symbol", finding, Read, symbol::find))
            .with(editing)
            .with(self.file_tool("create_file", "Write a new file.", Write, edit::create))
            .with(self.file_tool("delete_file", "Delete a file.", Write, edit::delete))
    }

    fn file_tool<A: DeserializeOwned + JsonSchema + 'static>(
        &self,
        name: &str,
        description: &str,
        effect: Effect,
        run: fn(&Self, A, &Call) -> Result<String, Error>,
    ) -> FnTool {
        let bench = self.clone();
        let run = move |arguments, call| {
            ready(run(&bench, arguments, &call).map_err(|error| bench.relativized(error)))
        };
        tool_with(name, description, run).with_effect(effect)
    }

    fn run_command(&self, workshop: &Workshop) -> FnTool {
        let description = if workshop.sandbox.has_shell() {
            "Run a shell command in the project's root."
        } else {
            "Run one program in the project's root. There is no shell: no pipes or &&."
        };
        let run = |(bench, workshop): (Self, Workshop), arguments| async move {
            let outcome = command::run(&bench, &workshop, arguments).await;
            outcome.map_err(|error| bench.relativized(error))
        };
        tool_on((self.clone(), workshop.clone()), "run_command", description, run)
            .with_effect(Effect::Run)
            .with_timeout(self.command_timeout.saturating_add(APPROVAL_TIME))
    }

    fn run_checks(&self, workshop: &Workshop) -> FnTool {
        let (bench, workshop) = (self.clone(), workshop.clone());
        let run = move |command::NoArguments {}, call| {
            let (bench, workshop) = (bench.clone(), workshop.clone());
            async move {
                let outcome = command::run_checks(&bench, &workshop, &call).await;
                outcome.map_err(|error| bench.relativized(error))
            }
        };
        let limits = self.checks.iter().map(jig_sandbox::Command::timeout);
        tool_with("run_checks", "Run the project's checks.", run)
            .with_effect(Effect::Check)
            .with_timeout(limits.fold(APPROVAL_TIME, Duration::saturating_add))
    }

    /// The scratch tree's name is random, and would make equal runs give different prompts.
    fn relativized(&self, error: Error) -> Error {
        let Some(Workshop { scratch, .. }) = &self.workshop else { return error };
        // Only that name: the project's own path may stand in text that the model must copy.
        let has_name = |text: &str| text.contains(&*self.root.path().to_string_lossy());
        error.reworded(|text| if has_name(text) { scratch.relativize(text) } else { text.into() })
    }
}

fn finish() -> FnTool {
    let run = |Finish { summary }| {
        ready(Ok(Output::finish(match summary {
            Value::Null => String::new(),
            Value::String(text) => text,
            // A plan or a verdict that was asked for as JSON.
            other => other.to_string(),
        })))
    };
    tool("finish", "End the task with your answer, or what you changed.", run)
        .with_effect(Effect::Read)
}
