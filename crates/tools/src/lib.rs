//! Tools for language models. Knows nothing of models.
//!
//! [`tool`] makes a [`Tool`] from a struct of arguments and an async function, and a [`Registry`]
//! holds the tools that a model may call.
//!
//! ```
//! use jig_tools::{Registry, tool};
//! use serde_json::json;
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Word {
//!     /// The word to measure.
//!     word: String,
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), jig_tools::Error> {
//! let length = tool("length", "Counts the letters of a word.", |args: Word| async move {
//!     Ok(args.word.chars().count().to_string())
//! });
//! let tools = Registry::new().with(length);
//! assert_eq!(tools.call("length", json!({"word": "jig"})).await?.text(), "3");
//! # Ok(())
//! # }
//! ```
//!
//! The `coding` feature, off by default, adds `Workbench`: tools that read, edit and run a project.

#[cfg(feature = "coding")]
mod coding;
#[cfg(feature = "mcp")]
pub mod mcp;
mod registry;
#[cfg(feature = "skills")]
pub mod skills;
mod tool;
mod typed;
#[cfg(feature = "web")]
pub mod web;

#[cfg(feature = "coding")]
pub use coding::Workbench;
pub use registry::Registry;
pub use tool::{Error, Output, Tool};
pub use typed::tool;
