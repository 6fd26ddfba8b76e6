//! The flags of `jig review`.

use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use jig_orchestrate::Error;
use jig_orchestrate::settings::Layers;
use jig_review::Severity;

use crate::config::{Flags, SetIfGiven};
use crate::help;
use crate::models::ModelArguments;
use crate::run::flags::{dollars, sandboxes};

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct ReviewArguments {
    #[command(subcommand)]
    pub(super) mode: Option<Mode>,
    #[command(flatten)]
    pub(super) local: LocalArguments,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Debug, Subcommand)]
pub(super) enum Mode {
    /// Review a pull request, or answer a comment on it, from GitHub Actions
    #[command(after_help = help::REVIEW_GITHUB)]
    Github(GithubArguments),
    /// Measure precision and recall against labelled findings
    #[command(after_help = help::REVIEW_SCORE)]
    Score(ScoreArguments),
}

#[derive(Debug, Args)]
pub(super) struct LocalArguments {
    /// Review what has changed since the work left this revision
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    pub(super) base: String,
    /// Review up to this commit [default: the working tree]
    #[arg(long, value_name = "REV")]
    pub(super) head: Option<String>,
    /// Keep the findings here between runs, and review only what is new
    #[arg(long, value_name = "FILE")]
    pub(super) state: Option<PathBuf>,
    /// Close a finding for good, in place of reviewing; may be repeated
    #[arg(long, value_name = "ID", requires = "state")]
    pub(super) dismiss: Vec<String>,
}

#[derive(Debug, Args)]
pub(super) struct GithubArguments {
    /// Write nothing to GitHub
    #[arg(long)]
    pub(super) dry_run: bool,
    /// The word that addresses Jig in plain words
    #[arg(long, value_name = "WORD", default_value = "@jig", value_parser = NonEmptyStringValueParser::new())]
    pub(super) mention: String,
    /// A command that a fix must pass; may be repeated [default: those in .jig/review.toml, else the usual one]
    #[arg(long = "check", value_name = "CMD", help_heading = "Fixes")]
    checks: Vec<String>,
    /// How a fix is made [default: direct]
    #[arg(long, value_name = "NAME", value_parser = ["direct", "planned", "deep"], help_heading = "Fixes")]
    strategy: Option<String>,
    /// How its commands are confined, as for `jig run` [default: auto]
    #[arg(long, value_name = "KIND", value_parser = sandboxes(), help_heading = "Fixes")]
    sandbox: Option<String>,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Debug, Args)]
pub(super) struct ScoreArguments {
    /// The cases and their labelled findings, as JSON
    pub(super) labels: PathBuf,
    /// How many lines a finding may be from its label
    #[arg(long, value_name = "N", default_value_t = 3)]
    pub(super) slack: usize,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Debug, Args)]
pub(super) struct Common {
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".", help_heading = "Review")]
    pub(super) root: PathBuf,
    /// Exit with 1 if a finding this severe is open
    #[arg(long, value_name = "SEVERITY", value_parser = severity(), help_heading = "Review")]
    pub(super) fail_on: Option<Severity>,
    /// Drop findings below this [default: as in .jig/review.toml, else low]
    #[arg(long, value_name = "SEVERITY", value_parser = severity(), help_heading = "Review")]
    pub(super) floor: Option<Severity>,
    /// Use the syntax and whole-patch gates alone
    #[arg(long, conflicts_with_all = ["model", "base_url", "api"], help_heading = "Review")]
    pub(super) no_model: bool,
    /// The most model calls [default: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    max_steps: Option<u32>,
    /// The spending cap in US dollars, where the model's price is known [default: 1]
    #[arg(long, value_name = "USD", value_parser = dollars, help_heading = "Limits")]
    max_cost: Option<f64>,
    /// The most tokens, input and output together [default: 2000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(1..), help_heading = "Limits")]
    max_tokens: Option<i64>,
    #[command(flatten)]
    pub(super) model: ModelArguments,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(["info", "low", "medium", "high", "critical"])
        .try_map(|it| it.parse::<Severity>())
}

impl Flags for Common {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        self.model
            .lay_over(layers)?
            .set_given("limits.steps", self.max_steps)?
            .set_given("limits.cost", self.max_cost)?
            .set_given("limits.tokens", self.max_tokens)
    }
}

impl Flags for GithubArguments {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        self.common
            .lay_over(layers)?
            .set_given("checks.commands", Some(&self.checks).filter(|it| !it.is_empty()))?
            .set_given("run.strategy", self.strategy.as_ref())?
            .set_given("sandbox.kind", self.sandbox.as_ref())
    }
}
