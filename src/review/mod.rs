//! `jig review`.

use std::process::ExitCode;

use crate::failure::Failure;
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct ReviewArguments {}

pub(crate) async fn review(_: ReviewArguments, _: &Terminal) -> Result<ExitCode, Failure> {
    Err(Failure::usage("not built yet"))
}
