//! The tools, skills and servers that settings give a run.

use std::collections::BTreeSet;
use std::path::Path;

use jig_tools::mcp::Servers;
use jig_tools::skills::Skills;
use jig_tools::{Approver, Permission, Policy, Registry, Role, Tool, View, web};

use super::Settings;
use crate::{Error, Run};

/// What a run gets beyond the built-in tools. Its MCP servers end when it is closed or dropped.
#[derive(Debug)]
pub struct Equipment {
    settings: Settings,
    tools: Registry,
    skills: Skills,
    closed: Option<String>,
    servers: Option<Servers>,
}

impl Equipment {
    /// For the project at `root`, with the user's skills in `store`. Nothing is started or contacted.
    pub fn new(settings: &Settings, root: impl AsRef<Path>, store: impl AsRef<Path>) -> Self {
        let root = root.as_ref();
        let skills = Skills::new(store.as_ref(), &settings.skills).project(root);
        let (tools, closed) = (skills.tools(), skills.closed_within(root));
        Self { settings: settings.clone(), tools, skills, closed, servers: None }
    }

    /// Adds the web tools and starts the MCP servers, with their keys from the environment.
    ///
    /// A server that does not start is left out, and is among the [warnings](Self::warnings).
    pub async fn connect_from_env(&mut self) -> Result<(), Error> {
        let web = web::tools_from_env(&self.settings.web).map_err(Error::setup)?;
        let servers = Servers::connect_from_env(&self.settings.mcp).await;
        self.tools = self.tools.clone().merge(web).merge(servers.tools());
        self.servers = Some(servers);
        Ok(())
    }

    /// Asks `approver` about the calls that the policy leaves to the user.
    #[must_use]
    pub fn approver(self, approver: impl Approver + 'static) -> Self {
        Self { tools: self.tools.approver(approver), ..self }
    }

    /// The user's skills and the project's.
    pub fn skills(&self) -> &Skills {
        &self.skills
    }

    /// The skills and servers that cannot be used, and why.
    pub fn warnings(&self) -> Vec<String> {
        let servers = self.servers.iter().flat_map(Servers::failures).map(ToString::to_string);
        let skills = self.skills.briefing("").problems;
        servers.chain(self.idle_servers()).chain(skills.iter().map(ToString::to_string)).collect()
    }

    fn idle_servers(&self) -> Vec<String> {
        let server_of = |tool: &dyn Tool| Some(tool.name().split_once("__")?.0.to_owned());
        let all = self.servers.as_ref().map(Servers::tools).unwrap_or_default();
        let mut idle: BTreeSet<String> = all.iter().filter_map(server_of).collect();
        for role in [Role::Explorer, Role::Planner, Role::Reviewer, Role::Implementer] {
            let offered = all.clone().role(role).policy(self.policy());
            offered.iter().filter_map(server_of).for_each(|server| _ = idle.remove(&server));
        }
        let warning = |server| {
            format!(
                "no tool of the MCP server `{server}` is granted: add \"{server}__*\" to tools.allow or tools.ask"
            )
        };
        idle.into_iter().map(warning).collect()
    }

    /// Gives all this to a run towards `goal`.
    pub fn equip(&self, run: Run, goal: &str) -> Run {
        let (briefing, files) = (self.skills.briefing(goal), &self.settings.files);
        let numbered_for = files.numbered_for.clone();
        let view = move |model: &str| match numbered_for.iter().any(|it| names(it, model)) {
            true => View::Indents,
            false => View::Plain,
        };
        let run = run
            .workbench(|bench| bench.allow_secrets(&files.allow_secrets))
            .workbench(|bench| self.closed.iter().fold(bench, |bench, path| bench.close(path)))
            .view(view)
            .tools(self.tools.clone())
            .policy(self.policy())
            .standing(briefing.index);
        if briefing.bodies.is_empty() { run } else { run.note(briefing.bodies) }
    }

    /// Allowing a host, or naming a search service, is the grant for the tool that uses it.
    fn policy(&self) -> Policy {
        let allow = |policy: Policy, tool| policy.grant(Permission::Allow, tool);
        ["fetch", "web_search"].into_iter().fold(self.settings.tools.clone(), allow)
    }

    /// Lets the MCP servers end in their own way.
    pub async fn close(self) {
        if let Some(servers) = self.servers {
            servers.close().await;
        }
    }
}

fn names(pattern: &str, model: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == model, |start| model.starts_with(start))
}
