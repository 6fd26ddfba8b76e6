//! `jig skills`.

use std::process::ExitCode;

use crate::failure::Failure;
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct SkillsArguments {}

pub(crate) fn skills(_: SkillsArguments, _: &Terminal) -> Result<ExitCode, Failure> {
    Err(Failure::usage("not built yet"))
}
