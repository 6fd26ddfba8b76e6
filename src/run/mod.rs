//! `jig run`.

mod plan;
mod progress;
pub(crate) mod record;
pub(crate) mod report;
mod signals;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use jig_orchestrate::{Error, Outcome, Run};
use jig_sandbox::{Confined, Sandbox, Scratch, Unconfined};
use jig_verify::CommandCheck;

use self::plan::Plan;
use self::progress::Progress;
use self::record::Record;
use crate::cli::{RunArguments, SandboxName};
use crate::failure::{Failure, NO};
use crate::folders;
use crate::terminal::{DIM, GREEN, PLAIN, Terminal};

const MOST_GOAL_BYTES: usize = 100_000;

pub(crate) async fn run(arguments: RunArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    validate(&arguments)?;
    let given: Result<Vec<_>, _> =
        arguments.checks.iter().map(|line| check(line, &arguments)).collect();
    let given = given?;
    let plan = Plan::new(&arguments, terminal)?;
    let sandbox = sandbox(arguments.sandbox, terminal).await?;

    let budget = plan.budget();
    signals::interrupt(budget.clone());
    terminal.busy("copying the project");
    let scratch = Scratch::create(&arguments.root, &folders::cache()?.join("scratch"));
    let scratch = Arc::new(scratch.map_err(Failure::usage)?);
    let record = Record::create(arguments.trace.as_deref())?;
    let proposed = budget.within(propose_check(&arguments, &*sandbox, &scratch, terminal)).await;
    let proposed = proposed.unwrap_or(Ok(None))?;

    let execute = async |checks: Vec<CommandCheck>| {
        let run = Run::new(arguments.goal.trim(), Arc::clone(&scratch), Arc::clone(&sandbox))
            .budget(budget.clone())
            .events(Progress::new(terminal.clone()));
        let run = record.attach(run, &[]).map_err(|it| Error::Recording(it.message))?;
        checks.into_iter().fold(run, Run::check).execute(&*plan.strategy).await
    };
    let outcome = match execute(given.into_iter().chain(proposed.clone()).collect()).await {
        // A guess of Jig's own that does not work is no fault of the user's.
        Err(Error::Verify(error @ jig_verify::Error::Unusable { .. })) if proposed.is_some() => {
            terminal.warn(&format!("{error}. Going on with no check; name one with --check"));
            execute(Vec::new()).await
        }
        other => other,
    };
    let outcome = outcome.map_err(|error| Failure::from(&error))?;
    Ok(hand_over(&outcome, &arguments, &record, terminal).await)
}

/// Takes a finished run's steps again from its record.
pub(crate) async fn replay(record: Record, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let earlier = record.earlier().ok_or_else(|| Failure::usage("there is no run to replay"))?;
    let scratch = Scratch::create(earlier.root(), &folders::cache()?.join("scratch"));
    let sandbox = sandbox(SandboxName::Auto, terminal).await?;
    let mut run = Run::new(earlier.goal(), scratch.map_err(Failure::usage)?, sandbox)
        .events(Progress::new(terminal.clone()));
    for line in earlier.checks() {
        run = run.check(CommandCheck::parse(line).map_err(Failure::usage)?);
    }
    let strategy = jig_orchestrate::Direct::new(jig_llm::Scripted::new());
    let outcome = record.attach(run, &[])?.execute(&strategy).await;
    let outcome = outcome.map_err(|error| Failure::from(&error))?;
    match terminal.is_json() {
        true => terminal.print_json(&report::for_scripts(&outcome, &record, false, None)),
        false => terminal.print(&report::for_people(&outcome, &record)),
    }
    Ok(if outcome.status.is_success() { ExitCode::SUCCESS } else { NO.into() })
}

fn validate(arguments: &RunArguments) -> Result<(), Failure> {
    let root = arguments.root.display();
    let problem = match std::fs::metadata(&arguments.root) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            format!("the root `{root}` does not exist")
        }
        Err(error) => format!("the root `{root}` cannot be opened: {error}"),
        Ok(metadata) if !metadata.is_dir() => format!("the root `{root}` is not a folder"),
        Ok(_) if arguments.goal.trim().is_empty() => "the goal is empty".into(),
        Ok(_) if arguments.goal.len() > MOST_GOAL_BYTES => {
            format!("the goal is longer than {MOST_GOAL_BYTES} bytes")
        }
        Ok(_) => return Ok(()),
    };
    Err(Failure::usage(problem))
}

fn check(line: &str, arguments: &RunArguments) -> Result<CommandCheck, Failure> {
    let check = CommandCheck::parse(line).map_err(Failure::usage)?;
    Ok(check.timeout(Duration::from_secs(arguments.check_timeout)))
}

async fn sandbox(name: SandboxName, terminal: &Terminal) -> Result<Arc<dyn Sandbox>, Failure> {
    if name == SandboxName::Auto {
        let error = match Confined::new() {
            Ok(confined) => return Ok(Arc::new(confined)),
            Err(error) => error,
        };
        let question =
            format!("{error}. Let checks and the model's commands run with all your rights?");
        if terminal.confirm(&question, false).await != Some(true) {
            return Err(Failure::usage(format!(
                "{error}. To run them with all your rights, pass --sandbox none"
            )));
        }
    }
    terminal.warn(
        "commands run unconfined: they can reach the network and write anywhere that you can",
    );
    Ok(Arc::new(Unconfined))
}

async fn propose_check(
    arguments: &RunArguments,
    sandbox: &dyn Sandbox,
    scratch: &Scratch,
    terminal: &Terminal,
) -> Result<Option<CommandCheck>, Failure> {
    if !arguments.checks.is_empty() || arguments.no_check {
        return Ok(None);
    }
    let Some(line) = jig_verify::usual_check(sandbox, scratch).await else {
        terminal.warn("found no test command, so nothing can be verified; name one with --check");
        return Ok(None);
    };
    match terminal.confirm(&format!("Check the work with `{line}`?"), true).await {
        Some(false) => return Ok(None),
        Some(true) => {}
        None => terminal.say(
            PLAIN,
            &format!("Checking with `{line}`, the usual test command here; --check names another."),
        ),
    }
    check(&line, arguments).map(Some)
}

/// Shows the outcome, applies the patch if that is wanted, and gives the exit status.
async fn hand_over(
    outcome: &Outcome,
    arguments: &RunArguments,
    record: &Record,
    terminal: &Terminal,
) -> ExitCode {
    let patch_file = record.finish(&outcome.patch, terminal);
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
    if is_offered && (arguments.apply || !terminal.is_json() && agrees_to_apply(terminal).await) {
        match outcome.patch.apply(&arguments.root) {
            Ok(()) => applied = true,
            Err(error) => failure = Some(Failure::no(error)),
        }
    }
    if applied {
        terminal.say(GREEN, "Applied.");
    } else if let Some(file) = &patch_file {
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
        () = signals::received() => {
            terminal.say(PLAIN, "");
            false
        }
    }
}
