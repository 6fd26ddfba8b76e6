//! The flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::apply::ApplyArguments;
use crate::ask::AskArguments;
use crate::context::ContextArguments;
use crate::doctor::DoctorArguments;
use crate::models::ModelArguments;
use crate::review::ReviewArguments;
use crate::skills::SkillsArguments;
use crate::trace::TraceArguments;

/// A coding agent for cheap models: a goal and a repository in, a verified patch out.
#[derive(Debug, Parser)]
#[command(name = "jig", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON document on standard output, on failure too
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Work on a copy of a project until its checks pass, and offer the patch
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<RunArguments>),
    /// Make one model call
    Ask(Box<AskArguments>),
    /// Apply the edits in a model's reply: all of them, or none
    Apply(ApplyArguments),
    /// Find the code that a task needs, and fit it to a budget
    Context(ContextArguments),
    /// Review a change, locally or on GitHub
    Review(Box<ReviewArguments>),
    /// List skills, and approve or reject those that a model proposed
    Skills(SkillsArguments),
    /// List earlier runs, or show one
    Trace(TraceArguments),
    /// Say which keys, local servers and sandbox features work
    Doctor(DoctorArguments),
}

const RUN_EXAMPLES: &str = "\
Examples:
  jig run 'Fix the failing test'
  jig run --model deepseek --check 'cargo test' --apply 'Reject negative amounts'
  jig run --model custom/qwen3 --base-url http://localhost:8000/v1 'Why is the cache never hit?'

Exit status: 0 verified, unverified or answered; 1 failed or stopped; 2 bad usage or environment.";

#[derive(Debug, Args)]
pub(crate) struct RunArguments {
    /// What to do, or a question about the project
    pub(crate) goal: String,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(crate) root: PathBuf,
    /// A command that judges the work, run without a shell; may be repeated [default: the project's usual test command]
    #[arg(long = "check", value_name = "CMD")]
    pub(crate) checks: Vec<String>,
    /// Run no check, so that the patch is unverified at best
    #[arg(long, conflicts_with = "checks")]
    pub(crate) no_check: bool,
    /// How long one run of a check may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub(crate) check_timeout: u64,
    /// How to work [default: pinpoint with the embedded model or none, else direct]
    #[arg(long, value_name = "NAME")]
    pub(crate) strategy: Option<StrategyName>,
    /// Write the patch to the project without asking, if the run succeeds
    #[arg(long)]
    pub(crate) apply: bool,
    /// Where to write the trace [default: a new folder under $XDG_STATE_HOME/jig/runs]
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
    /// How commands are confined
    #[arg(long, value_name = "KIND", default_value = "auto")]
    pub(crate) sandbox: SandboxName,
    #[command(flatten)]
    pub(crate) model: ModelArguments,
    /// Use pinpoint's rules alone, with nothing to download
    #[arg(long, conflicts_with_all = ["model", "base_url", "api"], help_heading = "Model")]
    pub(crate) no_model: bool,
    /// Use pinpoint's model alone, to see what it adds to the rules
    #[arg(long, conflicts_with = "no_model", help_heading = "Model")]
    pub(crate) no_rules: bool,
    #[command(flatten)]
    pub(crate) limits: LimitArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitArguments {
    /// The most steps: model calls for direct [default: 40], edits tried for pinpoint [default: 1500]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) max_steps: Option<u32>,
    /// The spending cap in US dollars, where the model's price is known
    #[arg(long, value_name = "USD", default_value_t = 1.0, value_parser = dollars)]
    pub(crate) max_cost: f64,
    /// The most tokens, input and output together
    #[arg(long, value_name = "N", default_value_t = 2_000_000, value_parser = clap::value_parser!(u64).range(1..))]
    pub(crate) max_tokens: u64,
    /// The most time for the whole run [default: none, but pinpoint searches for 300]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    pub(crate) max_time: Option<u64>,
    /// The most tokens of code in direct's first prompt
    #[arg(long, value_name = "N", default_value_t = 3_000)]
    pub(crate) context_tokens: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum StrategyName {
    /// One model works with tools; failing checks go back to it
    Direct,
    /// Jig searches for a small edit that makes a failing test pass
    Pinpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum SandboxName {
    /// No network, and no writes outside the copy
    Auto,
    /// No confinement: commands can do all that you can
    None,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount > 0.0).ok_or("expected an amount above 0")
}
