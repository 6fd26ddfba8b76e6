//! `jig trace`.

pub(crate) mod describe;
mod show;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jig_orchestrate::internal::{HomeExt, Record};
use jig_orchestrate::{Recording, Status};
use serde_json::json;

use self::describe::Detail;
use crate::failure::Failure;
use crate::folders;
use crate::help;
use crate::terminal::{DIM, GREEN, Terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct TraceArguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The run to show: an id from the list, or a trace file
    run: Option<String>,
    /// The project whose runs are meant [default: this folder, or every project in a list]
    #[arg(long, value_name = "DIR", global = true)]
    root: Option<PathBuf>,
    /// Show prompts, arguments and results in full
    #[arg(long, global = true)]
    full: bool,
    /// The most runs to list
    #[arg(long, value_name = "N", default_value_t = 20, global = true)]
    limit: usize,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the latest runs
    #[command(after_help = help::TRACE_LIST)]
    List,
    /// Show a run's steps and its patch
    #[command(after_help = help::TRACE_SHOW)]
    Show(Which),
    /// Write a finished run's patch to the project, unless its files have changed meanwhile
    #[command(after_help = help::TRACE_APPLY)]
    Apply {
        #[command(flatten)]
        which: Which,
        /// Apply it even though the run failed or was stopped
        #[arg(long)]
        force: bool,
    },
    /// Take a finished run's steps again with no model, and check that they give the same patch
    #[command(after_help = help::TRACE_REPLAY)]
    Replay(Which),
}

#[derive(Debug, clap::Args)]
struct Which {
    /// An id from the list, or a trace file [default: the project's latest run]
    run: Option<String>,
}

pub(crate) async fn trace(
    arguments: TraceArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let TraceArguments { action, run, root, full, limit } = arguments;
    let here = root.as_deref().unwrap_or(Path::new("."));
    let action = match (action, run) {
        (Some(_), Some(run)) => {
            return Err(Failure::usage(format!("`{run}` belongs after the action")));
        }
        (Some(action), None) => action,
        (None, None) => Action::List,
        (None, run) => Action::Show(Which { run }),
    };
    let (runs, chats) = (folders::home().runs()?, folders::home().chats()?);
    if let Action::Show(which) | Action::Apply { which, .. } | Action::Replay(which) = &action
        && let Some(id) = which.run.as_deref().filter(|id| chats.get(id).is_some())
    {
        return Err(Failure::usage(format!("`{id}` is a chat: see jig chat --resume {id}")));
    }
    match action {
        Action::List => {
            show::list(&runs, root.as_deref(), limit, terminal);
            if !chats.all().is_empty() {
                terminal.say(DIM, "For a project's chats, see jig chat --list.");
            }
        }
        Action::Show(Which { run }) => {
            let detail = if full { Detail::Full } else { Detail::Steps };
            show::one(&runs.read(run.as_deref(), here)?, detail, terminal)?;
        }
        Action::Apply { which, force } => {
            let record = runs.read(which.run.as_deref(), here)?;
            let root = root.as_deref().or(record.own_root()).unwrap_or(here);
            apply(&record, root, force, terminal)?;
        }
        Action::Replay(Which { run }) => {
            let record = runs.read(run.as_deref(), here)?;
            let root = root.as_deref().or(record.own_root()).unwrap_or(here).to_owned();
            return crate::run::replay(record, &root, terminal).await;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn apply(record: &Record, root: &Path, force: bool, terminal: &Terminal) -> Result<(), Failure> {
    let (patch, status) = (record.patch()?, record.earlier().and_then(Recording::status));
    if patch.is_empty() {
        return Err(Failure::no("that run changed nothing, so there is no patch to apply"));
    }
    if let Some(status) = status.filter(|status| !force && !Status::is_success(*status)) {
        return Err(Failure::no(format!(
            "that run's status is `{status}`, so nothing was applied; --force applies it anyway"
        )));
    }
    record.apply(&patch, root).map_err(Failure::no)?;
    if terminal.is_json() {
        terminal
            .print_json(&json!({"applied": true, "status": status, "patch": patch.to_string()}));
    }
    terminal
        .say(GREEN, &format!("Applied to {} file(s) in {}.", patch.files().len(), root.display()));
    Ok(())
}
