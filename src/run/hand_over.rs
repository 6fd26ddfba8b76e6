//! The end of a run: its report, and the offer of its patch.

use std::path::Path;
use std::process::ExitCode;

use jig_orchestrate::internal::Record;
use jig_orchestrate::{Error, Outcome};

use super::{report, signals};
use crate::failure::{Failure, NO};
use crate::terminal::{DIM, GREEN, Terminal};

/// Whether a successful run's patch is written to the project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Apply {
    Yes,
    Ask,
    No,
}

/// Shows the outcome, applies the patch if that is wanted, and gives the exit status.
pub(super) async fn hand_over(
    outcome: &Outcome,
    root: &Path,
    apply: Apply,
    record: &Record,
    terminal: &Terminal,
) -> ExitCode {
    let mut failure =
        outcome.error.as_ref().filter(|it| !matches!(it, Error::Stopped(_))).map(Failure::from);
    if !terminal.is_json() && (failure.is_none() || !outcome.patch.is_empty()) {
        terminal.print(&report::for_people(outcome, record));
    }
    for warning in report::warnings(outcome) {
        terminal.warn(&warning);
    }

    let is_offered = outcome.status.is_success() && !outcome.patch.is_empty();
    let mut applied = false;
    let may_ask = apply == Apply::Ask && !terminal.is_json();
    if is_offered && (apply == Apply::Yes || may_ask && agrees_to_apply(terminal).await) {
        match record.apply(&outcome.patch, root) {
            Ok(()) => applied = true,
            Err(error) => failure = Some(Failure::no(error)),
        }
    }
    if applied {
        terminal.say(GREEN, "Applied.");
    } else if let Some(file) = record.patch_file() {
        terminal.say(
            DIM,
            &format!("Your files are unchanged. The patch, for `git apply`: {}", file.display()),
        );
    }

    if terminal.is_json() {
        terminal.print_json(&report::for_scripts(outcome, record, applied, failure.as_ref()));
    }
    match failure {
        Some(failure) => {
            terminal.error(&failure.message);
            failure.exit_code()
        }
        None if outcome.status.is_success() => ExitCode::SUCCESS,
        None => NO.into(),
    }
}

async fn agrees_to_apply(terminal: &Terminal) -> bool {
    tokio::select! {
        answer = terminal.confirm("Apply this patch?", false) => answer == Some(true),
        () = signals::received() => false,
    }
}
