//! The `jig` command: flags, printing and wiring. The work is done by the `jig-*` crates.

mod apply;
mod ask;
mod chat;
mod cli;
mod completions;
mod config;
mod context;
mod doctor;
mod eval;
mod failure;
mod folders;
mod gates;
mod help;
mod input;
mod mcp;
mod models;
mod review;
mod run;
mod skills;
mod terminal;
mod trace;
mod ui;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::{Cli, Command};
use crate::failure::Failure;
use crate::terminal::Terminal;

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            let message = error.to_string();
            return Failure::usage(message.trim_start_matches("error: ").trim())
                .report(&Terminal::new(true));
        }
        Err(error) => error.exit(),
    };
    let terminal = Terminal::new(cli.json);
    let exit = execute(cli.command, &terminal).unwrap_or_else(|failure| failure.report(&terminal));
    let Some(error) = terminal.lost_output() else { return exit };
    let failure = Failure::usage(format!("cannot write to standard output: {error}"));
    terminal.error(&failure.message);
    failure.exit_code()
}

fn execute(command: Command, terminal: &Terminal) -> Result<ExitCode, Failure> {
    match command {
        Command::Run(arguments) => block_on(run::run(*arguments, terminal)),
        Command::Chat(arguments) => block_on(chat::chat(*arguments, terminal)),
        Command::Ask(arguments) => block_on(ask::ask(*arguments, terminal)),
        Command::Ui(arguments) => block_on(ui::ui(*arguments, terminal)),
        Command::Apply(arguments) => apply::apply(arguments, terminal),
        Command::Context(arguments) => context::context(arguments, terminal),
        Command::Eval(arguments) => block_on(eval::eval(*arguments, terminal)),
        Command::Review(arguments) => block_on(review::review(*arguments, terminal)),
        Command::Mcp(arguments) => block_on(mcp::mcp(arguments, terminal)),
        Command::Skills(arguments) => skills::skills(arguments, terminal),
        Command::Trace(arguments) => block_on(trace::trace(arguments, terminal)),
        Command::Config(arguments) => config::config(*arguments, terminal),
        Command::Doctor(arguments) => block_on(doctor::doctor(arguments, terminal)),
        Command::Completions(arguments) => Ok(completions::completions(&arguments, terminal)),
    }
}

/// Only the commands that wait for something pay for a runtime.
fn block_on(command: impl Future<Output = Result<ExitCode, Failure>>) -> Result<ExitCode, Failure> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let runtime = runtime.map_err(|error| Failure::usage(format!("cannot start: {error}")))?;
    let result = runtime.block_on(command);
    // A thread may still be reading an answer that will never be typed.
    runtime.shutdown_background();
    result
}
