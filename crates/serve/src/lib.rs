#![doc = include_str!("../README.md")]

#[doc(hidden)]
pub mod mcp;
#[doc(hidden)]
pub mod ui;
