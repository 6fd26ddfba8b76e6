//! The tables of the settings file.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use jig_llm::{Api, Effort};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

/// Keys that the defaults leave out, and that people are likely to put in the wrong table.
pub(super) const UNSET_BY_DEFAULT: &[&str] = &[
    "limits.steps",
    "limits.time",
    "model.base_url",
    "model.effort",
    "model.name",
    "roles.judge",
    "run.prompts",
    "run.strategy",
];
const MOST_CHECK_SECONDS: u64 = 86_400;
const MOST_REPEATS: u32 = 20;

/// `[model]`. The address, protocol, headers, body and pins apply only to the provider of `name`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in model.name = \"deepseek\"")]
#[non_exhaustive]
pub struct ModelSettings {
    /// `PROVIDER/MODEL`, or `PROVIDER` for its default model.
    pub name: Option<String>,
    /// The models to ask when it fails, in order.
    pub fallbacks: Vec<String>,
    /// How hard models think.
    pub effort: Option<Effort>,
    /// The most tokens in a reply.
    pub max_output_tokens: Option<NonZeroU32>,
    /// Whether tools are described in the prompt, for a server that ignores them.
    pub text_tools: bool,
    /// How often a transient failure is tried again.
    pub retries: Option<u32>,
    /// The most seconds that one call waits between tries, in all.
    pub max_wait: Option<u32>,
    /// How many seconds a server may send nothing.
    pub idle_timeout: Option<NonZeroU32>,
    /// Replaces the provider's address.
    pub base_url: Option<String>,
    /// Replaces the provider's protocol.
    pub api: Option<Api>,
    /// Extra fields of the request, each `NAME=VALUE` with JSON or plain text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub body: Vec<String>,
    /// The only OpenRouter hosts to use, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pin: Vec<String>,
    /// Extra headers. `${NAME}` in a value stands for that variable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
}

impl ModelSettings {
    pub(super) fn has_endpoint(&self) -> bool {
        let has_extras = !(self.headers.is_empty() && self.body.is_empty() && self.pin.is_empty());
        self.base_url.is_some() || self.api.is_some() || has_extras
    }
}

/// The address and headers may hold secrets.
impl std::fmt::Debug for ModelSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ModelSettings").field("name", &self.name).finish_non_exhaustive()
    }
}

/// `[roles]`. A role with no model here has the main one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RoleSettings {
    /// Reads the code before the work begins.
    pub explorer: Option<String>,
    /// Writes the plan. `deep` asks each of them, and `planned` the first.
    #[serde(deserialize_with = "one_or_many")]
    pub planner: Vec<String>,
    /// Makes one plan of several.
    pub merger: Option<String>,
    /// Changes the code.
    pub implementer: Option<String>,
    /// Reads the change and sends it back.
    pub reviewer: Option<String>,
    /// Writes checks where no test exists.
    pub checker: Option<String>,
    /// May veto the patch. There is no judge unless one is named, on a provider of its own.
    pub judge: Option<String>,
}

/// `[run]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RunSettings {
    /// By default `pinpoint` with the embedded model or none, and otherwise `direct`.
    pub strategy: Option<StrategyName>,
    /// What proposes `pinpoint`'s edits.
    pub pinpoint: Proposers,
    /// Whether a read-only exploration comes first.
    pub explore: bool,
    /// How many attempts are made from a clean tree.
    #[serde(deserialize_with = "repeats")]
    pub attempts: u32,
    /// Whether a model writes checks where no test exists.
    pub verify: bool,
    /// Whether unfinished work gets one more round at the cap.
    pub extra_round: bool,
    /// The most rounds of `planned`.
    #[serde(deserialize_with = "repeats")]
    pub rounds: u32,
    /// Whether `planned` keeps partial work between rounds.
    pub keep_partial: bool,
    /// What to try in turn until a patch is verified: `pinpoint` (its rules alone),
    /// `pinpoint:MODEL`, or a model, which takes the main one's place.
    pub escalate: Vec<String>,
    /// A folder of files that replace built-in prompts.
    pub prompts: Option<PathBuf>,
    /// A file of further reflexes.
    pub reflexes: Option<PathBuf>,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            strategy: None,
            pinpoint: Proposers::Both,
            explore: false,
            attempts: 1,
            verify: false,
            extra_round: false,
            rounds: 3,
            keep_partial: true,
            escalate: Vec::new(),
            prompts: None,
            reflexes: None,
        }
    }
}

/// A strategy that settings can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StrategyName {
    /// [`Direct`](crate::Direct).
    Direct,
    /// [`Planned`](crate::Planned).
    Planned,
    /// [`Deep`](crate::Deep).
    Deep,
    /// [`Pinpoint`](crate::Pinpoint).
    Pinpoint,
}

impl StrategyName {
    /// Each of them.
    pub const ALL: &[Self] = &[Self::Direct, Self::Planned, Self::Deep, Self::Pinpoint];

    /// What it does, in a line.
    pub fn description(self) -> &'static str {
        match self {
            Self::Direct => "One model works with tools; failing checks go back to it",
            Self::Planned => "A planner, then an implementer and a reviewer in rounds",
            Self::Deep => "Parallel plans, merged, done step by step and self-verified",
            Self::Pinpoint => "Jig searches for a small edit that makes a failing test pass",
        }
    }

    /// Its name in settings.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Planned => "planned",
            Self::Deep => "deep",
            Self::Pinpoint => "pinpoint",
        }
    }
}

impl std::fmt::Display for StrategyName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What proposes the edits of [`Pinpoint`](crate::Pinpoint). Anything but `Both` also selects it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Proposers {
    /// Its rules and the model.
    Both,
    /// Its rules alone.
    Rules,
    /// The model alone.
    Model,
}

/// `[checks]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckSettings {
    /// Command lines, each split into words and run without a shell.
    #[serde(deserialize_with = "one_or_many")]
    pub commands: Vec<String>,
    /// Whether, with none, the project's usual test command is looked for.
    pub guess: bool,
    /// How many seconds one run of a check may take.
    #[serde(deserialize_with = "check_seconds")]
    pub timeout: u64,
}

impl Default for CheckSettings {
    fn default() -> Self {
        Self { commands: Vec::new(), guess: true, timeout: 600 }
    }
}

/// `[limits]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LimitSettings {
    /// The most model calls, or edits tried by `pinpoint`. By default it suits the strategy.
    pub steps: Option<NonZeroU32>,
    /// The most US dollars.
    #[serde(deserialize_with = "dollars")]
    pub cost: f64,
    /// The most tokens, input and output together.
    pub tokens: NonZeroU64,
    /// The most seconds.
    pub time: Option<NonZeroU64>,
    /// The most tokens of code in a first prompt.
    pub context_tokens: usize,
}

impl Default for LimitSettings {
    fn default() -> Self {
        let tokens = const { NonZeroU64::new(2_000_000).unwrap() };
        Self { steps: None, cost: 1.0, tokens, time: None, context_tokens: 3_000 }
    }
}

/// `[sandbox]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in sandbox.kind = \"auto\"")]
#[non_exhaustive]
pub struct SandboxSettings {
    /// How commands are confined.
    pub kind: SandboxKind,
    /// Whether they may use the network.
    pub allow_network: bool,
    /// Where they may write, besides the scratch tree.
    pub allow_write: Vec<PathBuf>,
    /// What they may read, though it usually holds credentials.
    pub allow_read: Vec<PathBuf>,
    /// The variables that they get, though those look secret.
    pub allow_env: Vec<String>,
    /// The commands, or their first words, that run unasked when nothing confines them.
    pub allow_commands: Vec<String>,
    /// The most memory for each process, in MiB.
    pub memory: Option<NonZeroU64>,
}

/// How commands are confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SandboxKind {
    /// By the best backend that works here.
    #[default]
    Auto,
    /// By Linux namespaces.
    Namespaces,
    /// By the program `bwrap`.
    Bubblewrap,
    /// By Landlock and seccomp.
    Landlock,
    /// By macOS's `sandbox-exec`.
    Seatbelt,
    /// Not at all. Only allowed or approved commands run.
    None,
}

/// `[files]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FileSettings {
    /// The models that read files with indent counts and send numbered edits. A name that ends in
    /// `*` stands for all that start like it.
    pub numbered_for: Vec<String>,
    /// Patterns for files that usually hold secrets, and that models and commands may read.
    pub allow_secrets: Vec<String>,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Written {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::One(one) => vec![one],
        Written::Many(many) => many,
    })
}

fn dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let amount = Some(f64::deserialize(deserializer)?).filter(|it| it.is_finite() && *it > 0.0);
    amount.ok_or_else(|| D::Error::custom("expected an amount above 0"))
}

fn repeats<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let count = Some(u32::deserialize(deserializer)?).filter(|it| (1..=MOST_REPEATS).contains(it));
    count.ok_or_else(|| D::Error::custom(format!("expected 1 to {MOST_REPEATS}")))
}

fn check_seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let seconds = u64::deserialize(deserializer)?;
    let seconds = Some(seconds).filter(|it| (1..=MOST_CHECK_SECONDS).contains(it));
    seconds.ok_or_else(|| D::Error::custom(format!("expected 1 to {MOST_CHECK_SECONDS} seconds")))
}
