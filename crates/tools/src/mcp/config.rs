use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Problem;

/// One server: a `command` to start, or a `url` to connect to.
///
/// It starts programs and sends secrets, so take it only from the user, never from a repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The program, by its path or its name on `PATH`. No shell is involved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The program's arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// The folder to start it in, if not this process's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// Variables to set for it. Not for secrets.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// The names of variables to pass on to it, beyond the few that any program needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pass_env: Vec<String>,
    /// The endpoint of a streamable HTTP server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The variable that holds its bearer token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bearer_env: Option<String>,
    /// More headers, each with the variable that holds its value.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub header_env: BTreeMap<String, String>,
    /// The only tools to take, by the server's names for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
    /// The tools that the user knows to change nothing. The server's own word does not count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read_only: Vec<String>,
    /// How long a call may go without an answer or a report of progress. Reports extend a call to
    /// at most ten times this. In a file it is `timeout`.
    #[serde(rename = "timeout")]
    pub timeout_seconds: u64,
    /// The time to start, shake hands and list the tools. In a file it is `startup_timeout`.
    #[serde(rename = "startup_timeout")]
    pub startup_seconds: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            command: None,
            args: Vec::new(),
            cwd: None,
            env: BTreeMap::new(),
            pass_env: Vec::new(),
            url: None,
            bearer_env: None,
            header_env: BTreeMap::new(),
            tools: None,
            read_only: Vec::new(),
            timeout_seconds: 60,
            startup_seconds: 30,
        }
    }
}

pub(super) enum Target<'a> {
    Command(&'a str),
    Url(&'a str),
}

impl Config {
    /// A server that is started as a child process.
    pub fn stdio(
        command: impl Into<String>,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        Self { command: Some(command.into()), args, ..Self::default() }
    }

    /// A server at a streamable HTTP endpoint.
    pub fn http(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    pub(super) fn target(&self) -> Result<Target<'_>, Problem> {
        let for_command =
            !(self.args.is_empty() && self.env.is_empty() && self.pass_env.is_empty())
                || self.cwd.is_some();
        let for_url = self.bearer_env.is_some() || !self.header_env.is_empty();
        let in_range = |seconds| (1..=86_400).contains(&seconds);
        let why = match (&self.command, &self.url) {
            _ if !in_range(self.timeout_seconds) => "timeout must be from 1 to 86400 seconds",
            _ if !in_range(self.startup_seconds) => {
                "startup_timeout must be from 1 to 86400 seconds"
            }
            (Some(_), Some(_)) | (None, None) => "give either `command` or `url`",
            (Some(_), None) if for_url => "bearer_env and header_env go with `url`; use pass_env",
            (None, Some(_)) if for_command => "args, cwd, env and pass_env go with `command`",
            (Some(command), None) => return Ok(Target::Command(command)),
            (None, Some(url)) => return Ok(Target::Url(url)),
        };
        Err(Problem::Config(why.into()))
    }
}
