//! `jig eval`.

use std::process::ExitCode;

use crate::failure::Failure;
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct EvalArguments {}

pub(crate) async fn eval(_: EvalArguments, _: &Terminal) -> Result<ExitCode, Failure> {
    Err(Failure::usage("not built yet"))
}
