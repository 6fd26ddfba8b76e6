//! A budgeted tool loop for language models. Knows nothing of code or repositories.
//!
//! An [`Agent`] asks its model, runs the tools that the model calls, and repeats until there is an
//! [`Answer`] or the [`Budget`] is spent. Each step is an [`Event`], which a [`Trace`] can store.
//! A [`Hook`] has a say in the loop, a [`Handle`] reaches it from outside, and a [`Journal`] of
//! recorded events resumes it. A conversation that fills the model's context goes through
//! [`Compaction`].
//!
//! ```
//! use jig_agent::Agent;
//! use jig_llm::Scripted;
//! use jig_tools::{Registry, tool};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Place {
//!     city: String,
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), jig_agent::Error> {
//! let weather = tool("weather", "Today's weather in a city.", |place: Place| async move {
//!     Ok(format!("Snow in {}", place.city))
//! });
//! // A script stands in for a real model, such as `jig_llm::HttpModel`.
//! let model = Scripted::new().call("weather", serde_json::json!({"city": "Oslo"})).say("Boots.");
//!
//! let mut agent = Agent::new(model, Registry::new().with(weather));
//! assert_eq!(agent.run("What should I wear in Oslo?").await?.text, "Boots.");
//! # Ok(())
//! # }
//! ```

mod act;
mod agent;
mod budget;
mod compaction;
mod conversation;
mod delegate;
mod event;
mod handle;
mod hook;
mod journal;
mod limits;
mod patience;
mod stream;
mod trace;
mod turn;
mod typed;

pub use agent::{Agent, Answer, Error};
pub use budget::Budget;
pub use compaction::Compaction;
pub use conversation::Conversation;
pub use event::{Author, Delta, Event, EventKind, EventSink, ToolOutcome};
pub use handle::Handle;
pub use hook::{Hook, Next};
pub use journal::{Journal, World};
pub use limits::{Limits, Stop};
pub use patience::Patience;
pub use stream::{Update, channel};
pub use trace::{Entry, Trace};
