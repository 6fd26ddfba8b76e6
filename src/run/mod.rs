//! `jig run`.

mod arguments;
pub(crate) mod flags;
mod hand_over;
pub(crate) mod plan;
pub(crate) mod progress;
pub(crate) mod report;
pub(crate) mod signals;
pub(crate) mod user;

use std::path::Path;
use std::process::ExitCode;

use jig_agent::{Budget, Limits};
use jig_orchestrate::Recording;
use jig_orchestrate::internal::{HomeExt, ModelsExt, Record, Setup, checked_text, vague_goal};
use jig_orchestrate::settings::{Models, Settings};

pub(crate) use self::arguments::RunArguments;
pub(crate) use self::flags::RunFlags;
use self::hand_over::{Apply, hand_over};
use self::progress::Progress;
use self::user::AtTerminal;
use crate::config::{Config, Flags};
use crate::failure::Failure;
use crate::folders;
use crate::models::{self, Purpose};
use crate::terminal::Terminal;

pub(crate) async fn run(arguments: RunArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let (goal, flags) = (arguments.goal()?, &arguments.flags);
    let root = arguments.root.as_deref().unwrap_or(Path::new("."));
    folders::check_root(root)?;
    let record = reopen(&arguments, root)?;
    let earlier = record.as_ref().and_then(Record::earlier);
    let (root, goal, settings) = match (earlier, goal) {
        (Some(earlier), Some(goal)) if goal != earlier.goal() => {
            return Err(Failure::usage(
                "that run had another goal. Leave the goal out, and use --feedback to add to it",
            ));
        }
        (Some(earlier), _) => {
            let recorded = record.as_ref().and_then(Record::own_root);
            let root = arguments.root.as_deref().or(recorded).unwrap_or(root).to_owned();
            folders::check_root(&root)?;
            let settings = recorded_settings(earlier, &root, flags, terminal)?;
            (root, earlier.goal().to_owned(), settings)
        }
        (None, goal) => {
            let goal = goal.unwrap_or_default();
            vague_goal(&goal).inspect(|warning| terminal.warn(warning));
            (root.to_owned(), goal, Config::load(Some(root), flags, terminal)?.settings)
        }
    };

    settings.checks()?;
    let models = models::open(&settings, &flags.model, Purpose::Run, terminal)?;
    let strategy = plan::strategy(&goal, &settings, &models)?;
    plan::announce(&settings, &models, flags.model.replay.is_some(), terminal);

    let mut setup = set_up(&root, settings, &models, terminal).await?;
    setup.connect_from_env().await?;
    let record = match record {
        Some(record) => record,
        None => {
            setup.propose_check().await;
            folders::home().runs()?.record(arguments.trace.as_deref())?
        }
    };
    let outcome =
        setup.perform(&goal, &*strategy, &record, Progress::new(terminal.clone())).await?;
    let apply = if arguments.apply { Apply::Yes } else { Apply::Ask };
    Ok(hand_over(&outcome, &root, apply, &record, terminal).await)
}

/// Takes a finished run's steps again, with no model, key or server.
pub(crate) async fn replay(
    record: Record,
    root: &Path,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let earlier = record.earlier().ok_or_else(|| Failure::usage("there is no run to replay"))?;
    earlier.patch()?;
    folders::check_root(root)?;
    let settings = recorded_settings(earlier, root, &(), terminal)?;
    let models =
        Models::absent(&settings, earlier.settings()["model"].as_str().unwrap_or_default());
    let strategy = settings.strategy(&models)?;
    let setup = set_up(root, settings, &models, terminal).await?;
    let progress = Progress::new(terminal.clone());
    let outcome = setup.perform(earlier.goal(), &*strategy, &record, progress).await?;
    Ok(hand_over(&outcome, root, Apply::No, &record, terminal).await)
}

/// From here on a signal stops the work in good order.
async fn set_up(
    root: &Path,
    settings: Settings,
    models: &Models,
    terminal: &Terminal,
) -> Result<Setup, Failure> {
    // The run has no budget to interrupt until it is set up.
    let (home, signalled) = (folders::home(), Budget::new(Limits::none()));
    signals::interrupt(signalled.clone());
    let setup = Setup::new(&home, root, settings, models, AtTerminal::new(terminal));
    let setup = signalled.within(setup).await.map_err(Failure::no)??;
    let budget = setup.budget().clone();
    tokio::spawn(async move {
        signalled.stopped().await;
        budget.interrupt();
    });
    Ok(setup)
}

/// The record of the run that `--resume` names.
fn reopen(arguments: &RunArguments, root: &Path) -> Result<Option<Record>, Failure> {
    let Some(run) = &arguments.resume else { return Ok(None) };
    let (runs, trace) = (folders::home().runs()?, arguments.trace.as_deref());
    Ok(Some(match &arguments.feedback {
        Some(feedback) => {
            let feedback = checked_text("feedback", feedback)?;
            runs.read(run.as_deref(), root)?.follow_up(&feedback, &runs, trace)?
        }
        None if run.is_some() && trace.is_some() => {
            let why = "a resumed run goes on in its own trace, so leave out --trace";
            return Err(Failure::usage(why));
        }
        None => runs.resume(run.as_deref().or(trace.and_then(Path::to_str)), root)?,
    }))
}

fn recorded_settings(
    earlier: &Recording,
    root: &Path,
    flags: &impl Flags,
    terminal: &Terminal,
) -> Result<Settings, Failure> {
    let recorded = earlier.settings()["toml"].as_str().unwrap_or_default();
    Ok(Config::recorded(root, recorded, flags, terminal)?.settings)
}
