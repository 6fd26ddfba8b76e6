//! Tools for language models. Knows nothing of models.
//!
//! [`tool`] makes a [`Tool`] from a struct of arguments and an async function, and a [`Registry`]
//! holds the tools that a model may call. It mends harmless slips, applies a [`Policy`], and sees
//! that a tool which panics or hangs costs one call.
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
//! | Feature, off by default | Adds |
//! | --- | --- |
//! | `coding` | `Workbench`: tools that read, edit and run a project |
//! | `mcp` | The tools of MCP servers |
//! | `skills` | Skills, and the tools that read and write them |
//! | `web` | Fetching pages and searching the web |

mod arguments;
mod call;
#[cfg(feature = "coding")]
mod coding;
mod error;
#[cfg(feature = "mcp")]
pub mod mcp;
mod names;
#[cfg(any(feature = "mcp", feature = "skills", feature = "web"))]
mod parts;
mod policy;
mod registry;
#[cfg(feature = "skills")]
pub mod skills;
mod tool;
mod turn;
mod typed;
#[cfg(any(feature = "mcp", feature = "web"))]
mod variables;
#[cfg(feature = "web")]
pub mod web;

pub use call::Call;
#[cfg(feature = "coding")]
pub use coding::{View, Workbench};
pub use error::{Error, ErrorKind};
pub use policy::{Approval, Approver, Permission, Policy, Role};
pub use registry::Registry;
pub use tool::{Effect, Output, Tool};
pub use turn::Update;
pub use typed::{FnTool, tool, tool_with};
