//! An agent as another's tool.

use std::sync::Arc;
use std::time::Duration;

use jig_llm::Message;
use jig_tools::{Effect, FnTool, Tool, tool};

use crate::Agent;

/// Its budget ends an agent's work, so the registry's timeout must not.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Task {
    /// What to do, with all that is needed to do it: nothing else of this conversation is passed on.
    task: String,
}

impl Agent {
    /// Makes this agent a tool that takes a `task` and returns the answer.
    ///
    /// Each call is a conversation of its own, whose events are named `NAME/1`, `NAME/2` and so on
    /// after this agent. Give it the caller's [budget](Self::budget) to hold both to one limit. If
    /// all its tools only read, so does it, and several calls run together.
    ///
    /// ```
    /// use jig_agent::Agent;
    /// use jig_llm::Scripted;
    /// use jig_tools::Registry;
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), jig_agent::Error> {
    /// let poet = Agent::new(Scripted::new().say("Snow on snow."), Registry::new()).named("poet");
    /// let tools = Registry::new().with(poet.into_tool("poet", "Writes a line of verse."));
    /// let model = Scripted::new().call("poet", serde_json::json!({"task": "Winter"})).say("Done.");
    /// Agent::new(model, tools).run("Write a card.").await?;
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_tool(self, name: impl Into<String>, description: impl Into<String>) -> FnTool {
        let effects: Vec<Effect> = self.setup.tools.iter().map(Tool::effect).collect();
        let widest_first =
            [Effect::External, Effect::Run, Effect::Write, Effect::Check, Effect::Network];
        let effect =
            widest_first.into_iter().find(|it| effects.contains(it)).unwrap_or(Effect::Read);
        let template = Arc::new(self);
        let run = move |Task { task }| {
            let mut agent = template.for_task(&task);
            async move { Ok(agent.run(task).await?.text) }
        };
        tool(name, description, run).with_effect(effect).with_timeout(NO_TIMEOUT)
    }

    fn for_task(&self, task: &str) -> Self {
        let mut setup = self.setup.clone();
        setup.name = setup.journal.name_call(&setup.name, &Message::user(task));
        setup.budget.count_delegation();
        // What the user says is meant for the caller, whose cancellation ends this call too.
        setup.handle = Default::default();
        let agent = Self::assemble(setup, self.request.clone(), self.compactor.fresh());
        Self { unsent: self.unsent.clone(), inherited: self.inherited.clone(), ..agent }
    }
}
