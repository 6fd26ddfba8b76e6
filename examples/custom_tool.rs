//! An agent with one tool of its own, built from jig-llm, jig-tools and jig-agent.
//!
//! It runs on a scripted model. Give `PROVIDER/MODEL` as the argument to use a real one.
#![expect(clippy::print_stdout, reason = "the answer is the output")]

use jig_agent::Agent;
use jig_llm::{HttpModel, Scripted};
use jig_tools::{Effect, Registry, tool};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Count {
    word: String,
    /// The letter to look for.
    letter: char,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = tool("count", "Counts a letter in a word.", |it: Count| async move {
        Ok(it.word.matches(it.letter).count().to_string())
    });
    // Saying that it only reads lets its calls run together, and lets any role have it.
    let tools = Registry::new().with(count.with_effect(Effect::Read));
    let mut agent = match std::env::args().nth(1) {
        Some(name) => Agent::new(HttpModel::builder(name).api_key_from_env().build()?, tools),
        None => {
            let arguments = serde_json::json!({"word": "strawberry", "letter": "r"});
            Agent::new(Scripted::new().call("count", arguments).say("Three (scripted)."), tools)
        }
    };
    println!("{}", agent.run("How many r's are in strawberry?").await?.text);
    Ok(())
}
