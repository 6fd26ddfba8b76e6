//! `jig review github`.

use std::io::Write;
use std::process::ExitCode;

use jig_review::github::{Client, Event, Route};
use jig_review::{Fixer, Outcome, Status, Trigger};

use super::arguments::GithubArguments;
use super::{Setup, finish};
use crate::failure::Failure;
use crate::terminal::Terminal;

pub(super) async fn github(
    arguments: GithubArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let (event, client, common) = (Event::from_env()?, Client::from_env()?, &arguments.common);
    // An event that needs no review needs no key either, and a fork's has none.
    let outcome = match event.route(&client).await? {
        Route::Skip(why) => Outcome::new(Status::Skipped, why),
        Route::Handle(forge, trigger) => {
            let setup = Setup::new(common, &arguments, terminal)?;
            let reviewer =
                setup.reviewer(common)?.dry_run(arguments.dry_run).mention(&arguments.mention);
            let mut reviewer =
                reviewer.secrets([std::env::var("GITHUB_TOKEN").unwrap_or_default().trim()]);
            if matches!(trigger, Trigger::Comment(_)) {
                match fixer(&setup) {
                    Ok(Some(fixer)) => reviewer = reviewer.fixer(fixer.workspace(&common.root)),
                    Ok(None) => {}
                    Err(failure) => terminal.warn(&format!("fixes are off: {}", failure.message)),
                }
            }
            reviewer.handle(&forge.workspace(&common.root), &trigger).await?
        }
        _ => Outcome::new(Status::Skipped, "the event calls for nothing that this Jig knows"),
    };
    if let Err(error) = summarise(&outcome) {
        terminal.warn(&format!("cannot write the job summary: {error}"));
    }
    let fail_on = common.fail_on.filter(|_| outcome.status != Status::Superseded);
    Ok(finish(&outcome, fail_on, terminal))
}

fn fixer(Setup { settings, models }: &Setup) -> Result<Option<Fixer>, Failure> {
    let Some(models) = models else { return Ok(None) };
    settings.checks()?;
    // A workflow has nobody to approve a command.
    let sandbox = settings.sandbox(|_: &str| false).map_err(Failure::usage)?;
    let fixer = Fixer::new(settings.strategy(models)?, sandbox);
    Ok(Some(settings.checks.commands.iter().fold(fixer, Fixer::check)))
}

fn summarise(outcome: &Outcome) -> std::io::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    let text = outcome.projection.as_ref().map_or(&outcome.message, |it| &it.summary);
    writeln!(std::fs::File::options().append(true).create(true).open(path)?, "{text}")
}
