//! The `jig` binary, driven as scripts drive it, against a Chat Completions server on loopback.
#![cfg(test)]
#![cfg(unix)]

mod apply;
mod ask;
mod chat;
mod chat_terminal;
mod colour;
mod completions;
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
mod pipes;
mod projects;
mod resume;
mod review;
mod run;
mod skills;
mod tmux;
mod ui;
