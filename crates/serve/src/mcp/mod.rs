//! Jig's edits and lookups as tools for any MCP host.
