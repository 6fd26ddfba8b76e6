use jig_context::Accounting;
use jig_llm::Usage;
use jig_sandbox::Patch;
use jig_verify::{Assessment, Location, Outcome};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ChatEvent, ContextUse, Status};

/// A step of a [`Run`](crate::Run). Progress displays and traces read the same events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The run begins.
    #[non_exhaustive]
    Started {
        /// What was asked for.
        goal: String,
        /// The project's folder.
        root: String,
        /// The strategy's name.
        strategy: String,
        /// The sandbox's name.
        sandbox: String,
        /// The checks' names.
        checks: Vec<String>,
        /// The fingerprint of the project's files.
        tree: String,
        /// The caller's [settings](crate::Run::settings).
        #[serde(default, skip_serializing_if = "Value::is_null")]
        settings: Value,
        /// The earlier work that this run goes on from, if there is any.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        follows: Option<FollowUp>,
    },
    /// Another process takes the run up. What follows is new work.
    #[non_exhaustive]
    Resumed {
        /// The caller's settings from here on.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        settings: Value,
    },
    /// There is something that the user should know before trusting the result.
    #[non_exhaustive]
    Warned {
        /// What it is.
        message: String,
    },
    /// A step has ended whose result a resume [reuses](crate::Job::recorded).
    #[non_exhaustive]
    Recorded {
        /// The step's name.
        name: String,
        /// Its result.
        value: Value,
    },
    /// A stretch of work begins.
    #[non_exhaustive]
    Stage {
        /// What it is, for people.
        doing: String,
    },
    /// A check has run on the original tree.
    #[non_exhaustive]
    Baseline {
        /// The check's name.
        check: String,
        /// Its result.
        outcome: Outcome,
        /// How many tests it has.
        tests: usize,
        /// The ids of those that fail.
        failing: Vec<String>,
    },
    /// Code has been packed for a prompt.
    #[non_exhaustive]
    Assembled {
        /// What was included, windowed, dropped and deduplicated.
        accounting: Accounting,
    },
    /// The lines that may be behind a failure have been ranked.
    #[non_exhaustive]
    Suspected {
        /// The most suspect ones, in order.
        lines: Vec<Location>,
    },
    /// A model has scored or completed raw text.
    #[non_exhaustive]
    Consulted {
        /// The model's name.
        model: String,
        /// The code that it was asked about.
        about: Location,
        /// What that took.
        usage: Usage,
    },
    /// A small edit has been screened against the failing tests.
    #[non_exhaustive]
    Tried {
        /// Where it starts.
        at: Location,
        /// The lines that it puts there.
        text: String,
        /// Whether the tests passed.
        passed: bool,
    },
    /// The checks have judged the tree.
    #[non_exhaustive]
    Assessed {
        /// The tree's fingerprint.
        tree: String,
        /// What they say.
        assessment: Assessment,
    },
    /// A veto or a model-written check has changed the tree's assessment.
    #[non_exhaustive]
    Amended {
        /// The new one.
        assessment: Assessment,
    },
    /// The run is over.
    #[non_exhaustive]
    Finished {
        /// How it ended.
        status: Status,
        /// Why.
        reason: String,
        /// The patch, as `git apply` takes it.
        patch: String,
        /// The same with whole files, which tell whether the project has changed meanwhile.
        changes: Patch,
        /// What the checks say of that patch, unless the run ended before they could.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        assessment: Option<Box<Assessment>>,
        /// What the strategy has to say.
        summary: String,
        /// What the models took in all.
        usage: Usage,
        /// How well the code for prompts was chosen.
        context: ContextUse,
    },
    /// A step of an agent within the run.
    #[serde(untagged)]
    Agent(jig_agent::Event),
    /// A step that only a [`Chat`](crate::Chat) has.
    #[serde(untagged)]
    Chat(ChatEvent),
}

/// What a run [follows up](crate::Run::follow_up).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FollowUp {
    /// The earlier run's patch.
    pub patch: Patch,
    /// What it had to say.
    pub summary: String,
    /// What the user said of that run and of those before it, oldest first.
    pub feedback: Vec<String>,
}
