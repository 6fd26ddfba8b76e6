//! Any program as the agent under test.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use jig_agent::{Budget, EventSink, Limits, Stop};
use jig_orchestrate::{Status, internal};
use jig_sandbox::{Command, Exit, Grant, excerpt};
use jig_verify::Check;

use super::relay::{Bridge, NEEDS_NETWORK};
use super::{Assignment, Attempt, Blocked, Identity, NO_REPLY, Solver};
use crate::lock;
use crate::proxy::{Proxy, Upstream};

/// The system refuses a variable that is much longer.
const MOST_GOAL_BYTES: usize = 100_000;
const MOST_OUTPUT_BYTES: usize = 3_000;
/// The variables from which clients take a server's address, each with the path that they expect.
const ADDRESSES: &[(&str, &str)] = &[
    ("JIG_BASE_URL", "/v1"),
    ("OPENAI_BASE_URL", "/v1"),
    ("OPENAI_API_BASE", "/v1"),
    ("ANTHROPIC_BASE_URL", ""),
    ("ANTHROPIC_API_BASE", ""),
    ("GEMINI_API_BASE", "/v1beta"),
    ("GOOGLE_GEMINI_BASE_URL", ""),
];
const KEYS: &[&str] = &["JIG_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"];
const OWN_FOLDERS: &[&str] = &["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

/// Runs a shell line in each task's copy, inside the sandbox.
///
/// The line finds the task in `JIG_GOAL`, `JIG_GOAL_FILE` and `JIG_CHECKS`. With an
/// [upstream](Self::upstream), the usual variables of OpenAI's, Anthropic's and Gemini's clients lead
/// to a proxy on loopback, which meters each call.
#[derive(Clone, Debug)]
#[must_use]
pub struct WithCommand {
    line: String,
    upstream: Option<Upstream>,
    limits: Limits,
    timeout: Duration,
    relay: Option<(PathBuf, Vec<OsString>)>,
}

impl WithCommand {
    /// With no model, and half an hour for each task.
    pub fn new(line: impl Into<String>) -> Self {
        let timeout = Duration::from_secs(1_800);
        Self { line: line.into(), upstream: None, limits: Limits::none(), timeout, relay: None }
    }

    /// Gives the command a model, whose name it finds in `JIG_MODEL`.
    pub fn upstream(self, upstream: Upstream) -> Self {
        Self { upstream: Some(upstream), ..self }
    }

    /// Sets what one run may spend through the proxy. The next call after that ends the command.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets how long one run may take.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Names a program that passes the arguments after these to [`relay`](crate::relay). Through it,
    /// a command with no network reaches the proxy, and nothing else.
    pub fn relayed_by(
        self,
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self {
            relay: Some((program.into(), arguments.into_iter().map(Into::into).collect())),
            ..self
        }
    }

    /// The command, and its bridge to the proxy if it needs one.
    fn command(
        &self,
        assignment: &Assignment,
        proxy: Option<&Proxy>,
    ) -> io::Result<(Command, Option<Bridge>)> {
        let (temp, goal) = (assignment.scratch().temp_dir(), assignment.goal());
        let (mut command, bridge) =
            match (proxy.filter(|_| !assignment.isolation.has_network()), &self.relay) {
                (None, _) => (Command::shell(&self.line), None),
                #[cfg(target_os = "linux")]
                (Some(proxy), Some((program, arguments))) => {
                    let port = proxy.port.to_string();
                    let own: [&OsStr; 3] = [temp.as_ref(), port.as_ref(), self.line.as_ref()];
                    let bridge = crate::proxy::bridge::outside(temp, proxy.port)?;
                    (Command::new(program).with_args(arguments).with_args(own), Some(bridge))
                }
                (Some(_), _) => return Err(io::Error::other(NEEDS_NETWORK)),
            };
        std::fs::write(temp.join("goal.txt"), goal)?;
        let checks: Vec<&str> = assignment.checks().iter().map(Check::name).collect();
        command = command
            .with_env("JIG_GOAL", excerpt(&goal.replace('\0', ""), MOST_GOAL_BYTES))
            .with_env("JIG_GOAL_FILE", temp.join("goal.txt"))
            .with_env("JIG_CHECKS", checks.join("\n"));
        command = OWN_FOLDERS
            .iter()
            .fold(command, |command, name| command.with_env(name, temp.join("home")));
        if let Some((proxy, upstream)) = proxy.zip(self.upstream.as_ref()) {
            for (name, path) in ADDRESSES {
                command = command.with_env(name, format!("http://127.0.0.1:{}{path}", proxy.port));
            }
            command = KEYS
                .iter()
                .fold(command, |command, name| command.with_env(name, &proxy.meter.token));
            command = command
                .with_env("JIG_MODEL", upstream.model())
                .with_env("NO_PROXY", "127.0.0.1")
                .with_env("no_proxy", "127.0.0.1");
        }
        Ok((command.trusted().with_timeout(self.timeout), bridge))
    }
}

#[async_trait]
impl Solver for WithCommand {
    fn identity(&self) -> Identity {
        let settings = [
            ("command", self.line.clone()),
            ("timeout", self.timeout.as_secs().to_string()),
            ("base_url", self.upstream.as_ref().map(Upstream::place).unwrap_or_default()),
        ];
        let mut identity = Identity {
            name: "command".into(),
            models: self.upstream.iter().map(|it| it.model().to_owned()).collect(),
            settings: settings.map(|(key, value)| (key.to_owned(), value)).into(),
        };
        identity.note_limits(self.limits);
        identity
    }

    async fn work(&self, assignment: &Assignment) -> Result<Attempt, Blocked> {
        let limits = assignment.max_tokens().map_or(self.limits, |it| self.limits.tokens(it.get()));
        let (budget, scratch) = (Budget::new(limits), assignment.scratch());
        assignment.tap.emit(&internal::started(
            assignment.goal().into(),
            scratch.origin().to_string_lossy().into_owned(),
            "command".into(),
            assignment.sandbox().name().into(),
            assignment.checks().iter().map(|it| it.name().to_owned()).collect(),
            scratch.original().fingerprint(),
            serde_json::Value::Null,
        ));
        let mut proxy = None;
        if let Some(upstream) = self.upstream.clone() {
            let tap = assignment.tap.clone();
            proxy =
                Some(Proxy::start(upstream, budget.clone(), tap).await.map_err(Blocked::because)?);
        }
        let (command, _bridge) =
            self.command(assignment, proxy.as_ref()).map_err(Blocked::because)?;
        let program = self.relay.iter().map(|(program, _)| Grant::Read(program.clone()));
        let sandbox = assignment.isolation.sandbox(program).map_err(Blocked::because)?;
        let ran = budget.within(sandbox.run(scratch, &command)).await;
        // Ends any call that the command has left behind.
        budget.interrupt();

        let stop = proxy.as_ref().and_then(|it| *lock(&it.meter.stop));
        if let Some(fault) = proxy.and_then(|it| lock(&it.meter.fault).take()) {
            return Err(Blocked(format!("the endpoint failed: {fault}")));
        }
        let is_late = match &ran {
            Ok(output) => output.as_ref().is_ok_and(|it| matches!(it.exit, Exit::TimedOut)),
            Err(stop) => *stop == Stop::Time,
        };
        if is_late && assignment.tap.is_unanswered() {
            return Err(Blocked::because(NO_REPLY));
        }
        let changes = scratch.patch().unwrap_or_default();
        let (status, reason, summary) = match (stop, ran) {
            (Some(stop), _) | (None, Err(stop)) => {
                (Status::Stopped, stop.to_string(), String::new())
            }
            (None, Ok(output)) => {
                let output = output.map_err(Blocked::because)?;
                let text = excerpt(output.text.trim(), MOST_OUTPUT_BYTES);
                match output.exit {
                    Exit::Code(126 | 127) if budget.steps() == 0 && changes.is_empty() => {
                        return Err(Blocked(format!("the command could not start: {text}")));
                    }
                    Exit::TimedOut => (Status::Stopped, Stop::Time.to_string(), text),
                    Exit::Code(0) => (Status::Unverified, output.exit.to_string(), text),
                    exit => (Status::Failed, exit.to_string(), text),
                }
            }
        };
        let trouble = (status != Status::Unverified).then(|| reason.clone());
        let finished = internal::finished(status, reason, changes, summary.clone(), budget.usage());
        assignment.tap.emit(&finished);
        Ok(Attempt { claim: Some(status), summary, trouble })
    }
}
