//! A coding agent from the bare loop: the built-in tools on a scratch copy, a budget and a listener.
//!
//! It runs on a scripted model. Give `PROVIDER/MODEL` as the argument to use a real one.
#![expect(clippy::print_stdout, reason = "the output is the demonstration")]

use std::sync::Arc;

use jig_agent::{Agent, Event, EventKind, Limits};
use jig_llm::{HttpModel, Model, Scripted};
use jig_sandbox::{Confined, Scratch};
use jig_tools::{Role, Workbench};
use serde_json::json;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/checkout");

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model: Arc<dyn Model> = match std::env::args().nth(1) {
        Some(name) => Arc::new(HttpModel::builder(name).api_key_from_env().build()?),
        None => Arc::new(script()),
    };
    let scratch = Arc::new(Scratch::create(SAMPLE)?);
    let workbench = Workbench::new(Arc::clone(&scratch), Confined::new()?);

    let mut agent = Agent::new(model, workbench.tools_for(Role::Implementer))
        .budget(Limits::default().steps(10))
        .events(|event: &Event| {
            if let EventKind::ToolStarted { call, .. } = &event.kind {
                println!("> {} {}", call.name, call.arguments);
            }
        });
    let answer = agent.run("In src/lib.rs, lower the shipping charge to 399 cents.").await?;

    // What changed is what the tree shows, whatever the model says. The sample itself is untouched.
    let patch = scratch.patch()?;
    println!("{}\n{patch}", answer.text);
    assert!(patch.to_string().contains("399"));
    Ok(())
}

fn script() -> Scripted {
    Scripted::new()
        .call("search_text", json!({"pattern": "const SHIPPING"}))
        .call("edit_file", json!({"path": "src/lib.rs", "old_string": "499", "new_string": "399"}))
        .call("finish", json!({"summary": "Shipping is now 399 cents (scripted)."}))
}
