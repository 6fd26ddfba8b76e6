//! The MCP server and the web page of the `jig` command. Knows nothing of flags.
//!
//! This API is internal to that command, and may change in any release.

pub mod mcp;
pub mod ui;
