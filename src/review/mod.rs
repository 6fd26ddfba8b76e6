//! `jig review`.

mod arguments;
mod github;
mod report;
mod score;

use std::num::NonZeroU32;
use std::process::ExitCode;

use jig_orchestrate::internal::ModelsExt;
use jig_orchestrate::settings::{Models, Settings};
use jig_review::{Comment, Error, ErrorKind, Local, Outcome, Reviewer, Severity, Trigger};

pub(crate) use self::arguments::ReviewArguments;
use self::arguments::{Common, LocalArguments, Mode};
use crate::config::{Config, Flags};
use crate::failure::{Failure, NO};
use crate::models::{self, Purpose};
use crate::terminal::{DIM, Terminal};

/// Each part of a large diff is a conversation of its own, so a review needs more than a run.
const USUAL_STEPS: u32 = 200;

pub(crate) async fn review(
    arguments: ReviewArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    match arguments.mode {
        Some(Mode::Github(arguments)) => github::github(arguments, terminal).await,
        Some(Mode::Score(arguments)) => score::score(arguments, terminal).await,
        None => local(arguments.local, &arguments.common, terminal).await,
    }
}

async fn local(
    arguments: LocalArguments,
    common: &Common,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    let mut forge = Local::open(&common.root, &arguments.base)?;
    if let Some(revision) = &arguments.head {
        forge = forge.head(revision)?;
    }
    if let Some(file) = arguments.state {
        forge = forge.state(file)?;
    }
    let outcome = match arguments.dismiss.is_empty() {
        true => {
            let reviewer = Setup::new(common, common, terminal)?.reviewer(common)?;
            terminal.busy("reviewing");
            reviewer.review(&forge).await?
        }
        false => dismiss(&forge, &arguments.dismiss).await?,
    };
    Ok(finish(&outcome, common.fail_on, terminal))
}

async fn dismiss(forge: &Local, ids: &[String]) -> Result<Outcome, Failure> {
    let id = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string();
    let comment = Comment::new(id, "", format!("/jig dismiss {}", ids.join(" ")));
    let outcome = Reviewer::new().handle(forge, &Trigger::Comment(comment)).await?;
    match ids.iter().find(|id| outcome.closed.iter().all(|finding| finding.id != **id)) {
        Some(_) if outcome.closed.is_empty() => Err(Failure::usage(outcome.message)),
        Some(id) => {
            let dismissed: Vec<&str> = outcome.closed.iter().map(|it| it.id.as_str()).collect();
            let dismissed = dismissed.join(", ");
            Err(Failure::usage(format!("there is no finding `{id}`; dismissed only {dismissed}")))
        }
        None => Ok(outcome),
    }
}

/// The user's settings, and the models if there are to be any.
struct Setup {
    settings: Settings,
    models: Option<Models>,
}

impl Setup {
    fn new(common: &Common, flags: &impl Flags, terminal: &Terminal) -> Result<Self, Failure> {
        // No project file: the change under review may have written it.
        let mut settings = Config::load(None, flags, terminal)?.settings;
        settings.limits.steps = settings.limits.steps.or(NonZeroU32::new(USUAL_STEPS));
        if common.no_model {
            return Ok(Self { settings, models: None });
        }
        let models = models::open(&settings, &common.model, Purpose::Run, terminal)?;
        let name = settings.roles.reviewer.as_deref().unwrap_or(models.main());
        if !models.is_embedded(name) {
            terminal.say(DIM, &format!("Reviewing with the gates and {name}."));
            return Ok(Self { settings, models: Some(models) });
        }
        if settings.model.name.is_some() || settings.roles.reviewer.is_some() {
            return Err(Failure::usage(
                "the embedded model is too small to review. Name another with --model, or pass --no-model",
            ));
        }
        terminal.warn("no provider's key is set, so only the gates review. Name a model with --model, or pass --no-model");
        Ok(Self { settings, models: None })
    }

    fn reviewer(&self, common: &Common) -> Result<Reviewer, Failure> {
        let reviewer = Reviewer::new().floor(common.floor).fail_on(common.fail_on);
        let (settings, Some(models)) = (&self.settings, &self.models) else { return Ok(reviewer) };
        let model = models.chat(settings.roles.reviewer.as_deref().unwrap_or(models.main()))?;
        let reviewer = reviewer.secrets(models.secrets());
        let cap = settings.model.max_output_tokens.map(NonZeroU32::get);
        Ok(reviewer.model(model).budget(settings.budget(models)).max_output_tokens(cap))
    }
}

/// Shows the outcome, and gives the exit status.
fn finish(outcome: &Outcome, fail_on: Option<Severity>, terminal: &Terminal) -> ExitCode {
    if terminal.is_json() {
        terminal.print_json(&report::for_scripts(outcome));
    } else {
        terminal.print(&report::for_people(outcome));
    }
    outcome.warnings.iter().for_each(|warning| terminal.warn(warning));
    outcome.failure.iter().for_each(|failure| terminal.error(failure));
    let blocks = |least| outcome.findings.iter().any(|finding| finding.severity >= least);
    if outcome.failure.is_some() || fail_on.is_some_and(blocks) {
        NO.into()
    } else {
        ExitCode::SUCCESS
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Config | ErrorKind::Denied | ErrorKind::NotFound => Self::usage(error),
            _ => Self::no(error),
        }
    }
}
