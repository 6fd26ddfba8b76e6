//! `jig eval generate`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, value_parser};
use jig_eval::{Generator, TaskKind};
use jig_orchestrate::Error;
use jig_orchestrate::settings::Layers;
use jig_sandbox::{Allowlisted, Sandbox};

use crate::config::{Config, Flags, SetIfGiven};
use crate::failure::Failure;
use crate::folders;
use crate::run::flags::sandboxes;
use crate::run::signals;
use crate::terminal::{PLAIN, Terminal};

#[derive(Debug, Args)]
pub(super) struct GenerateArguments {
    /// The project, which is only read
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// The suite's file, which must not exist yet [default: under the state folder]
    #[arg(long, short, alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,
    /// A command that runs the tests; may be repeated [default: the project's usual test command]
    #[arg(long = "check", value_name = "CMD")]
    checks: Vec<String>,
    /// How long one run of a check may take [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..=86_400))]
    check_timeout: Option<u32>,
    /// Any of history, line, hunks and gutted, which take turns [default: all]
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    kinds: Vec<TaskKind>,
    /// The most tasks to make
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    count: u32,
    /// Chooses the bugs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many of the latest commits to look at
    #[arg(long, value_name = "N", default_value_t = 200)]
    commits: usize,
    /// Pass over commits that add and remove more lines of code
    #[arg(long, value_name = "N", default_value_t = 200)]
    max_lines: usize,
    /// Let the agent see a commit's tests, which are otherwise hidden
    #[arg(long)]
    visible_tests: bool,
    /// How the tests are confined, as for `jig run`; other permissions come from the settings
    #[arg(long, value_name = "KIND", value_parser = sandboxes())]
    sandbox: Option<String>,
    /// Let the tests use the network
    #[arg(long)]
    allow_network: bool,
}

impl Flags for GenerateArguments {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        layers
            .set_given("checks.commands", Some(&self.checks).filter(|it| !it.is_empty()))?
            .set_given("checks.timeout", self.check_timeout)?
            .set_given("sandbox.kind", self.sandbox.as_ref())?
            .set_given("sandbox.allow_network", self.allow_network.then_some(true))
    }
}

pub(super) async fn generate(
    arguments: GenerateArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    folders::check_root(&arguments.root)?;
    if let Some(path) = arguments.out.as_ref().filter(|path| path.exists()) {
        return Err(Failure::usage(format!("{} exists, and is never overwritten", path.display())));
    }
    let settings = Config::load(Some(&arguments.root), &arguments, terminal)?.settings;
    let sandbox: Arc<dyn Sandbox> = match super::run::confined(&settings, terminal)? {
        Some(sandbox) => Arc::new(sandbox.grants(settings.grants()).map_err(Failure::usage)?),
        None => Arc::new(Allowlisted::new(settings.grants()).map_err(Failure::usage)?),
    };
    let (shown, count) = (terminal.clone(), arguments.count);
    let generator = Generator::new(&arguments.root, sandbox)
        .checks(settings.checks.commands.clone())
        .check_timeout(Duration::from_secs(settings.checks.timeout))
        .kinds(if arguments.kinds.is_empty() { TaskKind::ALL.into() } else { arguments.kinds })
        .max_tasks(count as usize)
        .seed(arguments.seed)
        .max_commits(arguments.commits)
        .max_lines(arguments.max_lines)
        .visible_tests(arguments.visible_tests)
        .scratch(folders::cache()?.join("scratch"))
        .progress(move |progress| {
            let (made, task) = (progress.made, progress.task);
            task.inspect(|task| shown.say(PLAIN, &format!("[{made}/{count}] {}", task.name)));
            shown.bar("running the tests on each candidate", made as u64, count.into());
        });
    let suite = tokio::select! {
        suite = generator.generate() => suite?,
        () = signals::received() => return Err(Failure::no("interrupted")),
    };
    if suite.tasks.is_empty() {
        return Err(Failure::no(format!("made no task: {}", suite.warnings.join("; "))));
    }

    let path = match arguments.out {
        Some(path) => path,
        None => {
            let folder = folders::state()?.join("suites");
            let mut paths =
                (1..).map(|number| folder.join(format!("{}-{number}.json", suite.name)));
            paths.find(|path| !path.exists()).unwrap_or_default()
        }
    };
    super::show::save(&suite, &path, terminal)?;
    Ok(ExitCode::SUCCESS)
}
