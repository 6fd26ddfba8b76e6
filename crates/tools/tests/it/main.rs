//! Tools are called as a model calls them: by name, with JSON.
#![cfg(test)]

#[cfg(all(feature = "coding", unix))]
mod coding;
#[cfg(feature = "mcp")]
mod mcp;
mod policy;
mod registry;
#[cfg(feature = "skills")]
mod skills;
#[cfg(feature = "skills")]
mod stored;
mod turn;
#[cfg(feature = "web")]
mod web;
