#![doc = include_str!("../README.md")]

mod approval;
mod arguments;
mod call;
#[cfg(feature = "coding")]
mod coding;
mod error;
#[cfg(feature = "mcp")]
pub mod mcp;
mod names;
#[cfg(any(feature = "mcp", feature = "web"))]
mod net;
#[cfg(any(feature = "mcp", feature = "skills", feature = "web"))]
mod parts;
mod policy;
mod registry;
mod schema;
#[cfg(feature = "skills")]
pub mod skills;
mod tool;
mod turn;
mod typed;
#[cfg(any(feature = "mcp", feature = "web"))]
mod variables;
#[cfg(feature = "web")]
pub mod web;

pub use approval::{Approval, Approver};
/// The attribute that an `impl` of this crate's async traits needs.
pub use async_trait::async_trait;
pub use call::Call;
#[cfg(feature = "coding")]
pub use coding::{View, Workbench};
pub use error::{Error, ErrorKind};
pub use policy::{Permission, Policy, Role};
pub use registry::Registry;
pub use tool::{Effect, Output, Tool};
pub use turn::Update;
pub use typed::{FnTool, tool, tool_on, tool_with};
