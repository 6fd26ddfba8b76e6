//! Runs the real test runners on tiny projects.
#![cfg(test)]

mod blocked;
mod cargo;
mod changed_tests;
mod cheats;
mod command;
mod custom;
mod evidence;
mod gates;
mod project;
mod python;
mod reruns;
mod runners;
mod stored;
mod suite;
mod suspects;
mod usual;
mod verdicts;
mod written;
