//! The flags.

use clap::{Parser, Subcommand};

use crate::apply::ApplyArguments;
use crate::ask::AskArguments;
use crate::chat::ChatArguments;
use crate::completions::CompletionsArguments;
use crate::config::ConfigArguments;
use crate::context::ContextArguments;
use crate::doctor::DoctorArguments;
use crate::eval::EvalArguments;
use crate::help;
use crate::mcp::McpArguments;
use crate::review::ReviewArguments;
use crate::run::RunArguments;
use crate::skills::SkillsArguments;
use crate::trace::TraceArguments;
use crate::ui::UiArguments;

/// A coding agent for cheap models: a goal and a repository in, a verified patch out.
#[derive(Debug, Parser)]
#[command(name = "jig", version, after_help = help::JIG)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON document on standard output, on failure too
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

// Deferred, so that a quick command such as `apply` does not pay for building every other's flags.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Work on a copy of a project until its checks pass, and offer the patch
    #[command(after_help = help::RUN)]
    Run(Box<RunArguments>),
    /// Talk about a project, and change it turn by turn
    #[command(after_help = help::CHAT)]
    Chat(Box<ChatArguments>),
    /// Make one model call
    #[command(after_help = help::ASK)]
    Ask(Box<AskArguments>),
    /// Open a local web page to start, watch and apply runs and chats
    #[command(after_help = help::UI)]
    Ui(Box<UiArguments>),
    /// Apply the edits in a model's reply: all of them, or none
    #[command(after_help = help::APPLY)]
    Apply(ApplyArguments),
    /// Find the code that a task needs, and fit it to a budget
    #[command(after_help = help::CONTEXT)]
    Context(ContextArguments),
    /// Measure an agent on a suite of tasks, compare reports, or make a suite
    #[command(after_help = help::EVAL)]
    Eval(Box<EvalArguments>),
    /// Review a change, locally or on GitHub
    #[command(after_help = help::REVIEW)]
    Review(Box<ReviewArguments>),
    /// Offer the edit engine and code lookups to another agent, as an MCP server
    #[command(after_help = help::MCP)]
    Mcp(McpArguments),
    /// List skills, and approve or reject those that a model proposed
    #[command(after_help = help::SKILLS)]
    Skills(SkillsArguments),
    /// List earlier runs, or show one
    #[command(after_help = help::TRACE)]
    Trace(TraceArguments),
    /// Print the settings in effect, or trust a project's
    #[command(after_help = help::CONFIG)]
    Config(Box<ConfigArguments>),
    /// Say which keys, local servers and sandbox features work
    #[command(after_help = help::DOCTOR)]
    Doctor(DoctorArguments),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = help::COMPLETIONS)]
    Completions(CompletionsArguments),
}
