use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use futures::future::join_all;

use super::connection::Connection;
use super::secrets::Lookup;
use super::{Config, Error, Problem, names, tool};
use crate::parts::one_line;
use crate::{Registry, Tool};

const MOST_TOOLS: usize = 512;

/// A connected server.
///
/// It needs the tokio runtime in which it connected, with IO and time enabled. A child process is
/// killed, with its process group, when this and all its tools have been dropped.
#[derive(Clone)]
pub struct Server {
    name: String,
    connection: Arc<Connection>,
    tools: Registry,
}

impl Server {
    /// Starts or reaches the server, and lists its tools.
    ///
    /// Reads the variables that `config` names, and the few that a child process needs.
    pub async fn connect_from_env(name: &str, config: &Config) -> Result<Self, Error> {
        Self::connect(name, config, |variable| std::env::var_os(variable)).await
    }

    /// Like [`connect_from_env`](Self::connect_from_env), with `variable` as the environment.
    pub async fn connect(
        name: &str,
        config: &Config,
        variable: impl Fn(&str) -> Option<OsString> + Sync,
    ) -> Result<Self, Error> {
        let connected = Self::open(name, config, &variable).await;
        connected.map_err(|problem| Error { server: name.to_owned(), problem })
    }

    async fn open(name: &str, config: &Config, lookup: Lookup<'_>) -> Result<Self, Problem> {
        if !names::is_server_name(name) {
            return Err(Problem::Config(names::SERVER_RULE.into()));
        }
        let (connection, mut offered) = Connection::open(config, lookup).await?;
        let connection = Arc::new(connection);
        // A server's order may vary, and the prompt must not.
        offered.sort_by(|a, b| a.name.cmp(&b.name));
        let names: Vec<&str> = offered.iter().map(|tool| &*tool.name).collect();
        let mut named = config.tools.iter().flatten().chain(&config.read_only);
        if let Some(unknown) = named.find(|wanted| !names.contains(&wanted.as_str())) {
            let names = one_line(&names.join(", "), 2000);
            return Err(Problem::Config(format!("it has no tool `{unknown}`; it has: {names}")));
        }
        let among = |list: &[String], name: &str| list.iter().any(|each| each == name);
        offered.retain(|tool| config.tools.as_ref().is_none_or(|only| among(only, &tool.name)));
        if offered.len() > MOST_TOOLS {
            let count = offered.len();
            let why = format!("it has {count} tools; choose at most {MOST_TOOLS} with `tools`");
            return Err(Problem::Config(why));
        }
        let mut by_name = BTreeMap::new();
        for tool in &offered {
            let tool = tool::adapt(&connection, name, tool, among(&config.read_only, &tool.name));
            by_name.entry(tool.name().to_owned()).or_insert(tool);
        }
        let tools = by_name.into_values().fold(Registry::new(), Registry::with);
        Ok(Self { name: name.to_owned(), connection, tools })
    }

    /// Its name in the settings.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tools as they were when it connected, sorted, each named `SERVER__TOOL`.
    ///
    /// A registry with a role offers them only once its policy grants them.
    pub fn tools(&self) -> Registry {
        self.tools.clone()
    }

    /// Ends the session, and gives a child process two seconds to end before it is killed.
    pub async fn close(&self) {
        self.connection.close().await;
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut server = f.debug_struct("Server");
        server.field("name", &self.name).field("tools", &self.tools).finish_non_exhaustive()
    }
}

/// All configured servers. One that fails does not keep the others from being used.
#[derive(Clone, Debug, Default)]
pub struct Servers {
    connected: Vec<Server>,
    failures: Vec<Error>,
}

impl Servers {
    /// Connects to all of them at once, as [`Server::connect_from_env`] does.
    pub async fn connect_from_env(configs: &BTreeMap<String, Config>) -> Self {
        let mut connecting = Vec::new();
        for (name, config) in configs {
            connecting.push(Server::connect_from_env(name, config));
        }
        let mut servers = Self::default();
        for outcome in join_all(connecting).await {
            match outcome {
                Ok(server) => servers.connected.push(server),
                Err(error) => servers.failures.push(error),
            }
        }
        servers
    }

    /// Those that could be reached, sorted by name.
    pub fn connected(&self) -> &[Server] {
        &self.connected
    }

    /// Why the others could not.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }

    /// The tools of all of them.
    pub fn tools(&self) -> Registry {
        self.connected.iter().map(Server::tools).fold(Registry::new(), Registry::merge)
    }

    /// Closes all of them at once.
    pub async fn close(&self) {
        join_all(self.connected.iter().map(Server::close)).await;
    }
}
