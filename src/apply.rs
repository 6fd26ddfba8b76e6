//! `jig apply`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use jig_edit::gate::Objection;
use jig_edit::workspace::{FileError, Root, Workspace};
use jig_edit::{Error, FileEdit, Plan, Reason, Reply, limits};
use serde_json::{Value, json};

use crate::failure::{Failure, NO};
use crate::gates::GateFlags;
use crate::input::{self, STDIN};
use crate::terminal::{CYAN, DIM, GREEN, PLAIN, RED, Terminal, paint};

#[derive(Debug, Args)]
pub(crate) struct ApplyArguments {
    /// The reply, in any dialect [default: standard input]
    file: Option<PathBuf>,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The file for edits that name none
    #[arg(long, value_name = "PATH")]
    path: Option<String>,
    #[command(flatten)]
    gates: GateFlags,
}

pub(crate) fn apply(arguments: ApplyArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let root = Root::new(&arguments.root).map_err(Failure::usage)?;
    if let Some(cut) = root.recover().map_err(Failure::usage)? {
        let fate = if cut.is_completed { "completed" } else { "taken back" };
        terminal.warn(&format!("an earlier edit was cut off, and has been {fate}"));
        for path in &cut.changed {
            terminal.warn(&format!("`{path}` has changed since that edit, and stays as it is"));
        }
    }
    let workspace = Workspace::new(root).gates(arguments.gates.gates());
    let preview = read_reply(arguments.file.as_deref())?.and_then(|reply| {
        workspace.preview(&reply.assume_path(arguments.path.as_deref().unwrap_or("")))
    });
    let preview = match preview {
        Ok(preview) => preview,
        Err(error) => return Ok(refuse(&error, terminal)),
    };
    let (diff, plan) = (preview.diff(), preview.plan().clone());
    if !arguments.dry_run {
        match preview.commit() {
            Ok(_) => {}
            Err(FileError::Changed { path, .. }) => {
                let message = format!("`{path}` changed while the edit was being checked");
                return Ok(refuse(&Error::file(path, message), terminal));
            }
            Err(error) => return Err(Failure::usage(error)),
        }
    }
    report(&plan, &diff, arguments.dry_run, terminal);
    Ok(ExitCode::SUCCESS)
}

/// A reply that cannot be read is the user's to put right, and one that is refused is the model's.
fn read_reply(file: Option<&Path>) -> Result<Result<Reply, Error>, Failure> {
    let path = file.unwrap_or(Path::new(STDIN));
    if path == Path::new(STDIN) && io::stdin().is_terminal() {
        return Err(Failure::usage("name a file that holds the reply, or pipe it in"));
    }
    match input::exact_text(path, limits::MAX_REPLY_BYTES) {
        Ok(text) => Ok(Reply::parse(&text)),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            Ok(Err(Error::too_large("bytes in the reply", limits::MAX_REPLY_BYTES)))
        }
        Err(error) => Err(Failure::usage(format!("cannot read {}: {error}", input::name(path)))),
    }
}

fn refuse(error: &Error, terminal: &Terminal) -> ExitCode {
    let message = error.to_string();
    if terminal.is_json() {
        let mut details = json!({"message": message, "code": error.code(), "path": error.path()});
        if let Reason::Gate(objection) = error.reason() {
            details["gate"] = json!(objection.kind);
        }
        terminal.print_json(&json!({"applied": false, "diff": "", "error": details}));
    }
    terminal.error(&message);
    NO.into()
}

fn report(plan: &Plan, diff: &str, is_dry_run: bool, terminal: &Terminal) {
    if terminal.is_json() {
        let files: Vec<Value> = plan.files().iter().map(describe).collect();
        let message = plan.to_string();
        let document =
            json!({"applied": !is_dry_run, "diff": diff, "files": files, "message": message});
        return terminal.print_json(&document);
    } else if !is_dry_run {
        return terminal.print(&paint(PLAIN, &plan.to_string()));
    }
    let painted = diff.split_inclusive('\n').map(|line| match line.as_bytes().first() {
        Some(b'+') => paint(GREEN, line),
        Some(b'-') => paint(RED, line),
        Some(b'@') => paint(CYAN, line),
        _ => paint(PLAIN, line),
    });
    if io::stdout().is_terminal() {
        terminal.print(&painted.collect::<String>());
    } else {
        // A diff in a pipe is for `git apply`, which needs every byte as it is.
        terminal.print_exact(diff.as_bytes());
    }
    for file in plan.files() {
        file.notes().iter().for_each(|note| terminal.say(DIM, &format!("{}: {note}", file.path())));
        file.warnings
            .iter()
            .for_each(|warning| terminal.warn(&format!("{}: {warning}", file.path())));
    }
}

fn describe(file: &FileEdit) -> Value {
    let warning = |it: &Objection| json!({"gate": it.kind, "line": it.line, "message": it.message});
    json!({
        "old_path": file.old_path,
        "new_path": file.new_path,
        "recovered": file.recovered,
        "warnings": file.warnings.iter().map(warning).collect::<Vec<_>>(),
        "parsed": file.parsed,
    })
}
