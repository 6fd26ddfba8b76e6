//! Whole runs on tiny projects, with a script for a model.
#![cfg(test)]

mod chat;
mod council;
mod pinpoint;
mod project;
mod runs;
mod settings;
mod stored;
mod strategies;
