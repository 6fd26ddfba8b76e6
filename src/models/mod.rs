//! Gives the library's models what only the command has: recordings, a cache and a terminal.

pub(crate) mod embedded;
mod flags;

use jig_llm::ErrorKind;
use jig_llm::layers::{Attempt, Outcome, Replay};
use jig_orchestrate::internal::ModelsExt;
use jig_orchestrate::settings::{Models, Settings};

pub(crate) use self::flags::ModelArguments;
use crate::failure::Failure;
use crate::terminal::{Terminal, YELLOW};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// One call, for which somebody is waiting.
    Ask,
    /// A long conversation, which it would be a pity to lose.
    Run,
}

/// The models, with their keys from the environment or else from those that the user has stored.
pub(crate) fn with_keys(settings: &Settings) -> Result<Models, Failure> {
    with_stored_keys(Models::from_env(settings))
}

fn with_stored_keys(models: Models) -> Result<Models, Failure> {
    let home = crate::folders::home();
    Ok(if home.config().is_ok() { models.stored(home.keys()?) } else { models })
}

pub(crate) fn open(
    settings: &Settings,
    arguments: &ModelArguments,
    purpose: Purpose,
    terminal: &Terminal,
) -> Result<Models, Failure> {
    equip(Models::from_env(settings), settings, arguments, purpose, terminal)
}

/// As [`open`], for `models` whose variables are not simply the environment's.
pub(crate) fn equip(
    models: Models,
    settings: &Settings,
    arguments: &ModelArguments,
    purpose: Purpose,
    terminal: &Terminal,
) -> Result<Models, Failure> {
    let shown = terminal.clone();
    let mut models = with_stored_keys(models)?.embedded(move |it| embedded::embedded(it, &shown));
    if purpose == Purpose::Ask {
        models = models.awaited();
    }
    if let Some(path) = &arguments.replay {
        let replay = Replay::load(path).map_err(|error| Failure::from(&error))?;
        // What a run's commands print is never quite the same twice.
        models = models.replay(replay.lenient(purpose == Purpose::Run));
    } else if let Some(path) = &arguments.record {
        models = models.record(path);
    }

    let main = settings.provider(models.main()).ok().filter(|_| settings.model.name.is_some());
    let is_named = |name: &str| main.as_ref().is_some_and(|main| main.name() == name);
    let mut pooled = settings.providers();
    pooled.retain(|provider| models.keys(provider, is_named(provider.name())).len() > 1);
    let terminal = terminal.clone();
    models.ledger().watch(move |attempt| {
        let provider = jig_orchestrate::internal::provider_of(&attempt.model);
        report(attempt, pooled.iter().any(|it| it.name() == provider), &terminal);
    });
    Ok(models)
}

/// Says why a call is taking longer. The last failure is told in full by whoever gets it.
fn report(attempt: &Attempt, has_spare_keys: bool, terminal: &Terminal) {
    let Outcome::Failed(error) = &attempt.outcome else { return };
    let what = match error.kind() {
        ErrorKind::Transient => "an attempt failed",
        ErrorKind::Auth if has_spare_keys => "one of the keys was rejected",
        ErrorKind::Quota if has_spare_keys => "one of the keys is spent",
        _ => return,
    };
    // A stall has no status, and a reply that broke off has 200.
    let status = error.status().filter(|status| *status >= 300);
    let why = status.map_or_else(|| format!(": {error}"), |status| format!(" (HTTP {status})"));
    terminal.say(YELLOW, &format!("  {}: {what}{why}", attempt.model));
}
