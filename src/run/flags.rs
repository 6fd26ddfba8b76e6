//! The flags that are settings of a run.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser};
use jig_orchestrate::Error;
use jig_orchestrate::settings::{Layers, StrategyName};

use crate::config::{Flags, SetIfGiven};
use crate::models::ModelArguments;

const ROLES: [&str; 7] =
    ["explorer", "planner", "merger", "implementer", "reviewer", "checker", "judge"];

#[derive(Debug, Args)]
pub(crate) struct RunFlags {
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    pub(crate) model: ModelArguments,
    #[command(flatten)]
    permissions: PermissionFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Debug, Args)]
pub(crate) struct CheckFlags {
    /// A command that judges the work, run without a shell; may be repeated [default: the project's usual test command]
    #[arg(long = "check", value_name = "CMD")]
    checks: Vec<String>,
    /// Run no check, so that the patch is unverified at best
    #[arg(long, conflicts_with = "checks")]
    no_check: bool,
    /// How long one run of a check may take [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    check_timeout: Option<u32>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Strategy")]
struct StrategyFlags {
    /// How to work [default: pinpoint with the embedded model or none, else direct]
    #[arg(long, value_name = "NAME", value_parser = strategies())]
    strategy: Option<String>,
    /// Have a model write checks where no test exists
    #[arg(long)]
    verify: bool,
    /// Look through the code, read-only, before working
    #[arg(long)]
    explore: bool,
    /// Work N times from a clean tree, and keep the cheapest verified patch
    #[arg(long, value_name = "N")]
    attempts: Option<u32>,
    /// Try these in turn until a patch is verified: pinpoint, pinpoint:MODEL or a model
    #[arg(long, value_name = "RUNG,...", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    escalate: Vec<String>,
    /// A model on another provider that may veto the patch
    #[arg(long, value_name = "MODEL", value_parser = NonEmptyStringValueParser::new())]
    judge: Option<String>,
    /// Give unfinished work one more round at the cap
    #[arg(long)]
    extra_round: bool,
    /// The most rounds of planned [default: 3]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// A model for explorer, planner, merger, implementer, reviewer or checker; may be repeated, and deep asks each planner
    #[arg(long = "role", value_name = "ROLE=MODEL", value_parser = role)]
    roles: Vec<(String, String)>,
    /// A folder of files that replace built-in prompts; `jig config prompts` writes them
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// Show every model indent counts, and take numbered edits from it
    #[arg(long)]
    numbered: bool,
    /// Use pinpoint's rules alone, with nothing to download
    #[arg(long, conflicts_with_all = ["model", "base_url", "api", "escalate"])]
    no_model: bool,
    /// Use pinpoint's model alone, to see what it adds to the rules
    #[arg(long, conflicts_with = "no_model")]
    no_rules: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Permissions")]
pub(crate) struct PermissionFlags {
    /// How commands are confined [default: auto]
    #[arg(long, value_name = "KIND", value_parser = sandboxes())]
    sandbox: Option<String>,
    /// Let commands use the network
    #[arg(long)]
    allow_network: bool,
    /// Let commands write here, as to a package cache; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_write: Vec<PathBuf>,
    /// Let commands read this, though it usually holds credentials; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Pass this variable to commands, though it looks secret; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_env: Vec<String>,
    /// With --sandbox none, run commands that start with these words unasked; may be repeated
    #[arg(long, value_name = "PREFIX")]
    allow_command: Vec<String>,
    /// Let the model fetch pages from this host, or *.host; may be repeated
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Let the model and commands read this file, though it usually holds secrets; may be repeated
    #[arg(long, value_name = "PATTERN")]
    allow_secret: Vec<String>,
    /// Let the model call this tool, or PREFIX*, such as an MCP server's; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_tool: Vec<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitFlags {
    /// The most model calls [default: 40 for direct, 80 for planned, 150 for deep], or edits tried by pinpoint [default: 1500]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_steps: Option<u32>,
    /// The spending cap in US dollars, where the model's price is known [default: 1]
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// The most tokens, input and output together [default: 2000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    max_tokens: Option<i64>,
    /// The most time for the whole run [default: none, but pinpoint searches for 300]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(i64).range(1..))]
    max_time: Option<i64>,
    /// The most tokens of code in a first prompt [default: 3000]
    #[arg(long, value_name = "N")]
    context_tokens: Option<u32>,
}

impl Flags for RunFlags {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        let groups: [&dyn Flags; 5] =
            [&self.checks, &self.strategy, &self.model, &self.permissions, &self.limits];
        groups.into_iter().try_fold(layers, |layers, group| group.lay_over(layers))
    }
}

impl Flags for CheckFlags {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        let has_checks = self.no_check || !self.checks.is_empty();
        layers
            .set_given("checks.commands", has_checks.then_some(&self.checks))?
            .set_given("checks.guess", self.no_check.then_some(false))?
            .set_given("checks.timeout", self.check_timeout)
    }
}

impl Flags for StrategyFlags {
    fn lay_over(&self, mut layers: Layers) -> Result<Layers, Error> {
        for role in ROLES {
            let named = self.roles.iter().filter(|(it, _)| it == role).map(|(_, model)| model);
            let (key, named) = (format!("roles.{role}"), named.collect::<Vec<_>>());
            layers = match role {
                "planner" => layers.set_given(&key, Some(&named).filter(|it| !it.is_empty()))?,
                _ => layers.set_given(&key, named.last())?,
            };
        }
        let proposers = self.no_model.then_some("rules").or(self.no_rules.then_some("model"));
        // A flag that asks for pinpoint outranks a file's strategy, but not another flag.
        let strategy = self.strategy.as_deref().or(proposers.and(Some("pinpoint")));
        let sets_ladder = !self.escalate.is_empty() || self.no_model;
        layers
            .set_given("run.strategy", strategy)?
            .set_given("run.pinpoint", proposers)?
            .set_given("run.verify", self.verify.then_some(true))?
            .set_given("run.explore", self.explore.then_some(true))?
            .set_given("run.attempts", self.attempts)?
            .set_given("run.escalate", sets_ladder.then_some(&self.escalate))?
            .set_given("run.extra_round", self.extra_round.then_some(true))?
            .set_given("run.rounds", self.rounds)?
            .set_given("run.prompts", self.prompts.as_ref())?
            .set_given("roles.judge", self.judge.as_ref())?
            .set_given("files.numbered_for", self.numbered.then_some(["*"]))
    }
}

impl Flags for PermissionFlags {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        let mut layers = layers
            .set_given("sandbox.kind", self.sandbox.as_ref())?
            .set_given("sandbox.allow_network", self.allow_network.then_some(true))?;
        let paths =
            [("sandbox.allow_write", &self.allow_write), ("sandbox.allow_read", &self.allow_read)];
        for (key, paths) in paths {
            layers = paths.iter().try_fold(layers, |layers, path| layers.push(key, path))?;
        }
        let names = [
            ("sandbox.allow_env", &self.allow_env),
            ("sandbox.allow_commands", &self.allow_command),
            ("web.allow", &self.allow_host),
            ("files.allow_secrets", &self.allow_secret),
            ("tools.allow", &self.allow_tool),
        ];
        for (key, names) in names {
            layers = names.iter().try_fold(layers, |layers, name| layers.push(key, name))?;
        }
        Ok(layers)
    }
}

impl Flags for LimitFlags {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        layers
            .set_given("limits.steps", self.max_steps)?
            .set_given("limits.cost", self.max_cost)?
            .set_given("limits.tokens", self.max_tokens)?
            .set_given("limits.time", self.max_time)?
            .set_given("limits.context_tokens", self.context_tokens)
    }
}

fn strategies() -> PossibleValuesParser {
    StrategyName::ALL.iter().map(|it| PossibleValue::new(it.as_str()).help(it.description())).into()
}

pub(crate) fn sandboxes() -> PossibleValuesParser {
    described([
        ("auto", "The best of the next four that works here"),
        ("namespaces", "Linux namespaces"),
        ("bubblewrap", "The program bwrap"),
        ("landlock", "Landlock and seccomp"),
        ("seatbelt", "macOS's sandbox"),
        ("none", "No confinement; only checks and allowed or approved commands run"),
    ])
}

fn described<const N: usize>(values: [(&'static str, &'static str); N]) -> PossibleValuesParser {
    values.map(|(name, help)| PossibleValue::new(name).help(help)).into()
}

fn role(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(role, it)| ROLES.contains(role) && !it.is_empty());
    let expected = || format!("expected ROLE=MODEL, with one of {}", ROLES.join(", "));
    pair.map(|(role, model)| (role.into(), model.into())).ok_or_else(expected)
}

pub(crate) fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount > 0.0).ok_or("expected an amount above 0")
}
