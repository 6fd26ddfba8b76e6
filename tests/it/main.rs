//! The `jig` binary, driven as scripts drive it, against a Chat Completions server on loopback.
#![cfg(test)]
#![cfg(unix)]

mod apply;
mod ask;
mod chat;
mod chat_terminal;
mod config;
mod context;
mod council;
mod doctor;
mod errors;
mod eval;
mod fixture;
mod help;
mod mcp;
mod models;
mod page;
mod projects;
mod resume;
mod review;
mod run;
mod skills;
mod ui;
