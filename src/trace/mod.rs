//! `jig trace`.

use std::process::ExitCode;

use crate::failure::Failure;
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct TraceArguments {}

pub(crate) fn trace(_: TraceArguments, _: &Terminal) -> Result<ExitCode, Failure> {
    Err(Failure::usage("not built yet"))
}
