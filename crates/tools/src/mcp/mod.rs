//! A client for Model Context Protocol servers, over standard input and output or streamable HTTP.
//!
//! ```no_run
//! use jig_tools::mcp::{Config, Server};
//! use jig_tools::{Permission, Policy, Role};
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let config = Config::stdio("mcp-server-everything", ["stdio"]);
//! let server = Server::connect_from_env("demo", &config).await?;
//!
//! let policy = Policy::new().grant(Permission::Allow, "demo__*");
//! let tools = server.tools().role(Role::Implementer).policy(policy);
//! let sum = tools.call("demo__get-sum", json!({"a": 2, "b": 3})).await?;
//!
//! server.close().await;
//! # Ok(())
//! # }
//! ```

mod config;
mod connection;
mod content;
mod error;
mod http;
mod names;
mod process;
mod progress;
mod secrets;
mod server;
mod tool;

pub use config::Config;
pub use error::{Error, Problem};
pub use server::{Server, Servers};
