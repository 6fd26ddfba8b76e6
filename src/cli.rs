//! The flags.

use clap::{Parser, Subcommand};

use crate::apply::ApplyArguments;
use crate::ask::AskArguments;
use crate::chat::ChatArguments;
use crate::config::ConfigArguments;
use crate::context::ContextArguments;
use crate::doctor::DoctorArguments;
use crate::eval::EvalArguments;
use crate::mcp::McpArguments;
use crate::review::ReviewArguments;
use crate::run::RunArguments;
use crate::skills::SkillsArguments;
use crate::trace::TraceArguments;
use crate::ui::UiArguments;

/// A coding agent for cheap models: a goal and a repository in, a verified patch out.
#[derive(Debug, Parser)]
#[command(name = "jig", version)]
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
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<RunArguments>),
    /// Talk about a project, and change it turn by turn
    Chat(Box<ChatArguments>),
    /// Make one model call
    Ask(Box<AskArguments>),
    /// Open a local web page to start, watch and apply runs and chats
    Ui(Box<UiArguments>),
    /// Apply the edits in a model's reply: all of them, or none
    Apply(ApplyArguments),
    /// Find the code that a task needs, and fit it to a budget
    Context(ContextArguments),
    /// Measure an agent on a suite of tasks, compare reports, or make a suite
    Eval(Box<EvalArguments>),
    /// Review a change, locally or on GitHub
    Review(Box<ReviewArguments>),
    /// Offer the edit engine and code lookups to another agent, as an MCP server
    Mcp(McpArguments),
    /// List skills, and approve or reject those that a model proposed
    Skills(SkillsArguments),
    /// List earlier runs, or show one
    Trace(TraceArguments),
    /// Print the settings in effect, or trust a project's
    Config(Box<ConfigArguments>),
    /// Say which keys, local servers and sandbox features work
    Doctor(DoctorArguments),
}

const RUN_EXAMPLES: &str = "\
Examples:
  jig run 'Fix the failing test'
  jig run --model deepseek --check 'cargo test' --apply 'Reject negative amounts'
  jig run --strategy deep --role planner=deepseek --role planner=gemini --goal-file task.md
  jig run --resume --feedback 'Keep the old name as an alias'
  jig run --model custom/qwen3 --base-url http://localhost:8000/v1 'Why is the cache never hit?'

Exit status: 0 verified, unverified or answered; 1 failed or stopped; 2 bad usage or environment.";
