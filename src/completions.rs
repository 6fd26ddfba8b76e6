//! `jig completions`.

use std::process::ExitCode;

use clap::{Arg, Args, Command, CommandFactory, ValueHint};
use clap_complete::Shell;
use serde_json::json;

use crate::cli::Cli;
use crate::terminal::Terminal;

#[derive(Debug, Args)]
pub(crate) struct CompletionsArguments {
    /// The shell to write the script for
    shell: Shell,
}

pub(crate) fn completions(arguments: &CompletionsArguments, terminal: &Terminal) -> ExitCode {
    let (mut jig, mut script) = (Cli::command(), Vec::new());
    // This adds the deferred flags.
    jig.build();
    clap_complete::generate(arguments.shell, &mut offered(&jig), "jig", &mut script);
    match terminal.is_json() {
        true => terminal.print_json(&json!({"text": String::from_utf8_lossy(&script)})),
        false => terminal.print_exact(&script),
    }
    ExitCode::SUCCESS
}

/// `command` as a shell should know it. The scripts would offer hidden subcommands, and zsh's would
/// take a subcommand for the optional argument that can stand in its place, as in `jig trace RUN`.
fn offered(command: &Command) -> Command {
    let arguments = command.get_arguments();
    let arguments = arguments.filter(|it| !(it.is_positional() && command.has_subcommands()));
    Command::new(&*command.get_name().to_owned().leak())
        .about(command.get_about().cloned().unwrap_or_default())
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_flag(true)
        .disable_version_flag(true)
        .disable_help_subcommand(true)
        .args(arguments.cloned().map(hinted))
        .subcommands(command.get_subcommands().filter(|it| !it.is_hide_set()).map(offered))
}

fn hinted(argument: Arg) -> Arg {
    match argument.get_value_names() {
        Some([name]) if name == "DIR" => argument.value_hint(ValueHint::DirPath),
        _ => argument,
    }
}
