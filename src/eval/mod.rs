//! `jig eval`.

mod agent;
mod arguments;
mod command;
mod compare;
mod exchange;
mod generate;
mod run;
mod show;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, Subcommand};

use crate::failure::Failure;
use crate::help;
use crate::terminal::Terminal;

#[derive(Debug, Args)]
pub(crate) struct EvalArguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Give each task of a suite to an agent, and have an oracle judge its patch
    #[command(after_help = help::EVAL_RUN)]
    Run(Box<arguments::RunArguments>),
    /// Say whether one report is better than another, or within noise of it
    #[command(after_help = help::EVAL_COMPARE)]
    Compare(compare::CompareArguments),
    /// Make a suite from a repository's history, and by putting bugs in
    #[command(after_help = help::EVAL_GENERATE)]
    Generate(generate::GenerateArguments),
    /// Join the reports of a suite's shards
    #[command(after_help = help::EVAL_MERGE)]
    Merge(compare::MergeArguments),
    /// Make a suite from instances of SWE-bench or SWE-bench Pro
    #[command(after_help = help::EVAL_IMPORT)]
    Import(exchange::ImportArguments),
    /// Write a report as a page, JUnit XML or predictions, or a trace as ATIF
    #[command(after_help = help::EVAL_EXPORT)]
    Export(exchange::ExportArguments),
    /// What --command runs inside the sandbox, to reach the proxy
    #[command(hide = true)]
    Relay { arguments: Vec<OsString> },
}

pub(crate) async fn eval(
    arguments: EvalArguments,
    terminal: &Terminal,
) -> Result<ExitCode, Failure> {
    match arguments.command {
        Command::Run(arguments) => run::run(*arguments, terminal).await,
        Command::Generate(arguments) => generate::generate(arguments, terminal).await,
        Command::Compare(arguments) => compare::compare(&arguments, terminal),
        Command::Merge(arguments) => compare::merge(&arguments, terminal),
        Command::Import(arguments) => exchange::import(&arguments, terminal),
        Command::Export(arguments) => exchange::export(&arguments, terminal),
        Command::Relay { arguments } => Ok(command::relay(&arguments, terminal).await),
    }
}

impl From<jig_eval::Error> for Failure {
    fn from(error: jig_eval::Error) -> Self {
        Self::usage(error)
    }
}
