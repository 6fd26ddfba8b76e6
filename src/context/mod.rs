//! `jig context`.

mod lookup;
mod pack;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Args};
use jig_context::Index;
use jig_files::Root;
use serde_json::Value;

use self::lookup::look_up;
use self::pack::pack;
use crate::failure::{Failure, NO};
use crate::terminal::{PLAIN, Terminal, paint};
use crate::{folders, input};

const MAX_TASK_BYTES: usize = 1 << 20;
const MAX_WARNINGS: usize = 10;

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("question").required(true))]
pub(crate) struct ContextArguments {
    /// What is to be done; its first line counts as its title
    #[arg(group = "question")]
    task: Option<String>,
    /// Read the task from a file, or from standard input if it is -
    #[arg(long, value_name = "FILE", group = "question")]
    task_file: Option<PathBuf>,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// The most tokens to print, as o200k counts them
    #[arg(long, value_name = "N", default_value_t = 8_000)]
    budget: usize,
    /// Say why each item is there, instead of printing it
    #[arg(long, conflicts_with_all = LOOKUPS)]
    explain: bool,
    /// Number every line, which leaves room for less code
    #[arg(long, conflicts_with_all = LOOKUPS)]
    numbered: bool,
    /// Neither read nor write the stored index
    #[arg(long)]
    no_cache: bool,
    /// Print the project's layout and main definitions, within the budget
    #[arg(long, group = "question", help_heading = "Lookups")]
    map: bool,
    /// List a file's definitions
    #[arg(long, value_name = "PATH", group = "question", help_heading = "Lookups")]
    outline: Option<String>,
    /// Find where a name, such as add or Cart.add, is defined
    #[arg(long, value_name = "NAME", group = "question", help_heading = "Lookups")]
    definition: Option<String>,
    /// Find the first 1,000 lines that use a name
    #[arg(long, value_name = "NAME", group = "question", help_heading = "Lookups")]
    references: Option<String>,
}

const LOOKUPS: [&str; 4] = ["map", "outline", "definition", "references"];

/// One result, in both of its forms.
struct Answer {
    json: Value,
    text: String,
}

pub(crate) fn context(
    arguments: ContextArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let task =
        arguments.task_file.as_deref().map(read_task).transpose()?.or(arguments.task.clone());
    if task.as_ref().is_some_and(|task| task.trim().is_empty()) {
        return Err(Failure::usage("the task is empty"));
    }
    let index = open(&arguments, terminal)?;
    let answer = match &task {
        Some(task) => pack(&index, task, &arguments, terminal),
        None => look_up(&index, &arguments)?,
    };
    if terminal.is_json() {
        terminal.print_json(&answer.json);
    } else {
        terminal.print(&paint(PLAIN, &answer.text));
    }
    let is_search = arguments.definition.is_some() || arguments.references.is_some();
    if is_search && answer.text.is_empty() {
        terminal.say(PLAIN, "nothing was found");
        return Ok(NO.into());
    }
    Ok(ExitCode::SUCCESS)
}

fn read_task(path: &Path) -> Result<String, Failure> {
    input::text(path, MAX_TASK_BYTES).map_err(|cause| {
        Failure::usage(format!("cannot read the task in {}: {cause}", input::name(path)))
    })
}

fn open(arguments: &ContextArguments, terminal: &Terminal) -> Result<Index, Failure> {
    let root = Root::new(&arguments.root).map_err(Failure::usage)?;
    fs::read_dir(root.path()).map_err(|cause| {
        Failure::usage(format!("cannot list `{}`: {cause}", arguments.root.display()))
    })?;
    let index = if arguments.no_cache {
        Index::build(&root)
    } else {
        Index::cached(&root, folders::cache()?.join("index"))
    };
    if let Some(error) = index.cache_error() {
        terminal
            .warn(&format!("the index could not be stored, so it will be built again: {error}"));
    }
    let mut notable = index.skipped().iter().filter(|skipped| skipped.reason.is_notable());
    for skipped in notable.by_ref().take(MAX_WARNINGS) {
        terminal.warn(&format!("skipped `{}`: {}", skipped.path, skipped.reason));
    }
    if let more @ 1.. = notable.count() {
        terminal.warn(&format!("skipped {more} more; --json lists them"));
    }
    Ok(index)
}
