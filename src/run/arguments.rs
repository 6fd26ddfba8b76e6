//! What a run is to do, as the command line says it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::Args;
use jig_orchestrate::internal::{MOST_GOAL_BYTES, checked_text};

use super::RunFlags;
use crate::failure::Failure;
use crate::input;

#[derive(Debug, Args)]
pub(crate) struct RunArguments {
    /// What to do, or a question about the project
    #[arg(required_unless_present_any = ["goal_file", "resume"])]
    goal: Option<String>,
    /// Read the goal from this file, or with - from standard input
    #[arg(long, value_name = "FILE", conflicts_with = "goal")]
    goal_file: Option<PathBuf>,
    /// The project's folder [default: the current one, or that of the run to resume]
    #[arg(long, value_name = "DIR")]
    pub(super) root: Option<PathBuf>,
    /// Write the patch to the project without asking, if the run succeeds
    #[arg(long)]
    pub(super) apply: bool,
    /// Where to write the trace [default: a new folder under $XDG_STATE_HOME/jig/runs]
    #[arg(long, value_name = "FILE")]
    pub(super) trace: Option<PathBuf>,
    /// Go on with a killed or stopped run: an id from `jig trace`, or a trace file [default: --trace, or the project's latest]
    #[arg(long, value_name = "RUN")]
    pub(super) resume: Option<Option<String>>,
    /// With --resume, start from a finished run's patch and say what else it needs
    #[arg(long, value_name = "TEXT", requires = "resume")]
    pub(super) feedback: Option<String>,
    #[command(flatten)]
    pub(super) flags: RunFlags,
}

impl RunArguments {
    /// `None` if there is none, as there need not be when resuming.
    pub(super) fn goal(&self) -> Result<Option<String>, Failure> {
        let from_file = self.goal_file.as_deref().map(read).transpose()?;
        let goal = from_file.as_ref().or(self.goal.as_ref());
        Ok(goal.map(|goal| checked_text("goal", goal)).transpose()?)
    }
}

fn read(path: &Path) -> Result<String, Failure> {
    // UTF-16 can take twice the room.
    input::text(path, 2 * MOST_GOAL_BYTES + 2).map_err(|error| {
        Failure::usage(match error.kind() {
            ErrorKind::FileTooLarge => format!("the goal is longer than {MOST_GOAL_BYTES} bytes"),
            _ => format!("cannot read the goal from {}: {error}", input::name(path)),
        })
    })
}
