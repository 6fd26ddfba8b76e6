//! The flags of `jig chat`.

use std::path::PathBuf;

use clap::Args;
use jig_orchestrate::Error;
use jig_orchestrate::settings::Layers;

use crate::config::Flags;
use crate::models::ModelArguments;
use crate::run::flags::{CheckFlags, LimitFlags, PermissionFlags};

#[derive(Debug, Args)]
#[command(mut_arg("max_steps", |it| it.help("The most model calls in a turn [default: 40]")))]
#[command(mut_arg("max_time", |it| it.help("The most time for a turn [default: none]")))]
#[command(mut_arg("max_tokens", |it| it.help("The most tokens in a turn [default: 2000000]")))]
pub(crate) struct ChatArguments {
    /// The project's folder [default: the current one, or that of the chat to resume]
    #[arg(long, value_name = "DIR")]
    pub(super) root: Option<PathBuf>,
    /// Start by coding, not talking
    #[arg(long)]
    pub(super) code: bool,
    /// Go on with an earlier chat: an id from --list [default: the project's latest]
    #[arg(long, value_name = "CHAT")]
    pub(super) resume: Option<Option<String>>,
    /// List the project's earlier chats
    #[arg(long, conflicts_with_all = ["resume", "code"])]
    pub(super) list: bool,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    pub(super) model: ModelArguments,
    #[command(flatten)]
    permissions: PermissionFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

impl ChatArguments {
    pub(super) fn names_a_model(&self) -> bool {
        let settings = self.model.lay_over(Layers::new()).and_then(|layers| layers.settings());
        settings.is_ok_and(|settings| settings.model.name.is_some())
    }
}

impl Flags for ChatArguments {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        let groups: [&dyn Flags; 4] = [&self.checks, &self.model, &self.permissions, &self.limits];
        groups.into_iter().try_fold(layers, |layers, group| group.lay_over(layers))
    }
}
