//! The servers, driven over their own protocols.
#![cfg(test)]

mod mcp;
mod ui;
