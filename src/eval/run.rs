//! `jig eval run`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use jig_agent::{Budget, Limits, Stop};
use jig_eval::{Isolation, Labels, Nothing, Report, Runner, Shard, Solver, Suite, TrueFix};
use jig_orchestrate::settings::{SandboxKind, Settings};
use jig_sandbox::{Allowlisted, Confined};

use super::agent::Jig;
use super::arguments::{Agent, RunArguments};
use super::show;
use crate::config::Config;
use crate::failure::{Failure, NO};
use crate::folders;
use crate::run::signals;
use crate::terminal::{DIM, PLAIN, Terminal};

pub(super) async fn run(arguments: RunArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let RunArguments { root, flags, .. } = &arguments;
    folders::check_root(root)?;
    let suite = Suite::load(&arguments.suite)?;
    suite.warnings.iter().for_each(|warning| terminal.warn(warning));
    let settings = Config::load(Some(root), flags, terminal)?.settings;
    settings.checks()?;
    let (mut secrets, mut unpriced) = (Vec::new(), None);
    let solver: Box<dyn Solver> = match (&arguments.command, arguments.agent) {
        (Some(line), _) => {
            let agent;
            (agent, unpriced) = super::command::agent(line, &settings)?;
            Box::new(agent)
        }
        (None, Agent::Nothing) => Box::new(Nothing),
        (None, Agent::Solution) => Box::new(TrueFix),
        (None, Agent::Jig) => {
            let jig = Jig::new(&settings, arguments.flags.model, terminal)?;
            (secrets, unpriced) = (jig.secrets.clone(), jig.unpriced.clone());
            Box::new(jig)
        }
    };

    let mut cap = arguments.max_total_tokens.into_iter().fold(Limits::none(), Limits::tokens);
    if let Some(dollars) = arguments.max_total_cost {
        if let Some(model) = unpriced {
            terminal.warn(&format!(
                "the price of {model} is not known, so --max-total-cost holds only if its server reports costs. Give a price in config.toml, or use --max-total-tokens"
            ));
        }
        cap = cap.cost(dollars);
    }
    let (budget, shown) = (Budget::new(cap), terminal.clone());
    let mut runner = Runner::new(suite, solver, isolation(&settings, terminal)?)
        .root(arguments.root)
        .checks(settings.checks.commands.clone())
        .check_timeout(Duration::from_secs(settings.checks.timeout))
        .jobs(arguments.jobs.into())
        .reps(arguments.reps)
        .max_tasks(arguments.limit.unwrap_or(usize::MAX))
        .shard(arguments.shard.unwrap_or(Shard::ALL))
        .budget(budget.clone())
        .cost_weight(arguments.cost_weight)
        .scratch(folders::cache()?.join("scratch"))
        .hide(folders::state()?)
        .progress(move |progress| show::progress(progress, &shown));
    if let Some(folder) = arguments.traces {
        runner = runner.traces(folder).secrets(secrets);
    }
    let labels = runner.labels();
    let path = match arguments.report {
        Some(path) => path,
        None => usual_path(&labels, arguments.shard)?,
    };
    let models = Some(labels.models.join(", ")).filter(|it| !it.is_empty());
    let models = models.map(|it| format!(" on {it}")).unwrap_or_default();
    terminal
        .say(DIM, &format!("Measuring {}{models} with the suite {}.", labels.agent, labels.suite));

    signals::interrupt(budget);
    let ending = runner.run(&path).await?;
    if ending.resumed > 0 {
        terminal
            .say(PLAIN, &format!("{} results were there already, and are kept.", ending.resumed));
    }
    match ending.stop {
        None => {}
        Some(Stop::Interrupted) => terminal.warn("interrupted. The same command runs the rest"),
        Some(stop) => {
            terminal.warn(&format!("{stop}. The same command with a higher cap runs the rest"))
        }
    }
    show::report(&path, &ending.summary, arguments.cost_weight, terminal)?;
    Ok(if ending.stop.is_some() { NO.into() } else { ExitCode::SUCCESS })
}

fn isolation(settings: &Settings, terminal: &Terminal) -> Result<Isolation, Failure> {
    Ok(match confined(settings, terminal)? {
        Some(sandbox) => Isolation::confined_with(sandbox, settings.grants()),
        None => {
            terminal.warn("the agent's commands can read the hidden tests and the answers");
            Isolation::custom(Allowlisted::new(settings.grants()).map_err(Failure::usage)?)
        }
    })
}

/// `None` if the user has asked for no confinement.
pub(super) fn confined(
    settings: &Settings,
    terminal: &Terminal,
) -> Result<Option<Confined>, Failure> {
    let named = |kind| serde_json::json!(kind).as_str().unwrap_or_default().parse();
    let sandbox = match settings.sandbox.kind {
        SandboxKind::None => {
            terminal.warn("commands run unconfined: they can reach the network and write anywhere that you can");
            return Ok(None);
        }
        SandboxKind::Auto => Confined::new(),
        kind => named(kind).and_then(Confined::with_backend),
    };
    let advice = "To run them with all your rights, pass --sandbox none";
    sandbox.map(Some).map_err(|error| Failure::usage(format!("{error}. {advice}")))
}

/// A new file, unless the last suite with these labels was cut short.
fn usual_path(labels: &Labels, shard: Option<Shard>) -> Result<PathBuf, Failure> {
    let folder = folders::state()?.join("evals");
    let name = labels.suite.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let name: String = name.chars().take(40).collect();
    let part = shard.map(|it| format!("-{it}").replace('/', "of")).unwrap_or_default();
    let paths =
        (1..).map(|number| folder.join(format!("{name}-{}{part}-{number}.json", labels.hash())));
    let is_open =
        |path: &PathBuf| !path.exists() || Report::load(path).is_ok_and(|it| !it.complete);
    Ok(paths.into_iter().find(is_open).unwrap_or_default())
}
