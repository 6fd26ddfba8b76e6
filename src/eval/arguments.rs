//! The flags of `jig eval run`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use jig_eval::Shard;

use crate::run::RunFlags;

#[derive(Debug, Args)]
#[command(mut_arg("record", |record| record.hide(true)))]
pub(super) struct RunArguments {
    /// The suite: a JSON document, or one task a line
    pub(super) suite: PathBuf,
    /// The project of tasks that name none
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(super) root: PathBuf,
    /// Where the report goes; results that are there already are kept [default: under the state folder]
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
    /// How many tasks run at a time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    pub(super) jobs: u16,
    /// Run only the first N tasks
    #[arg(long, value_name = "N")]
    pub(super) limit: Option<usize>,
    /// Run each task N times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    pub(super) reps: u32,
    /// Run only part I of N, counted from 1; `jig eval merge` joins the reports
    #[arg(long, value_name = "I/N")]
    pub(super) shard: Option<Shard>,
    /// Keep each run's trace in this folder
    #[arg(long, value_name = "DIR")]
    pub(super) traces: Option<PathBuf>,
    /// The spending cap of the whole suite in US dollars; --max-cost is for each task
    #[arg(long, value_name = "USD", value_parser = amount)]
    pub(super) max_total_cost: Option<f64>,
    /// The most tokens for the whole suite
    #[arg(long, value_name = "N")]
    pub(super) max_total_tokens: Option<u64>,
    /// What the score loses for each dollar that a task costs on average
    #[arg(long, value_name = "W", default_value_t = 0.0, value_parser = amount)]
    pub(super) cost_weight: f64,
    /// The agent under test
    #[arg(long, value_enum, default_value_t)]
    pub(super) agent: Agent,
    /// Test this shell line instead, which finds the task in $JIG_GOAL and reaches --model through a metering proxy
    #[arg(long, value_name = "LINE", conflicts_with = "agent", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) command: Option<String>,
    #[command(flatten)]
    pub(super) flags: RunFlags,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Agent {
    /// Jig, as `jig run` would work with these flags
    #[default]
    Jig,
    /// One that does nothing, and should score nothing
    Nothing,
    /// One that applies each task's solution, and should solve them all
    Solution,
}

pub(super) fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|it| it.is_finite() && *it >= 0.0).ok_or("expected a number, 0 or more")
}
