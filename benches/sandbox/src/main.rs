//! Times the scratch tree beside `cp -r` and `git status`, and confinement beside bubblewrap.
//!
//! `cargo run --release --manifest-path benches/sandbox/Cargo.toml [-- FOLDER]` uses a copy of
//! FOLDER, or else 7,000 generated files. Each figure is a median, and peers take turns.

mod commands;
mod tree;

use std::{
    error::Error,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let project = folder.path().canonicalize()?.join("project");
    match std::env::args_os().nth(1) {
        Some(source) => run(Command::new("cp").arg("-r").arg(source).arg(&project))?,
        None => tree::generate(&project)?,
    }
    tree::measure(&project)?;
    commands::measure(&project)
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status()?;
    if status.success() { Ok(()) } else { Err(format!("{command:?}: {status}").into()) }
}

fn beside(project: &Path, name: &str) -> std::path::PathBuf {
    project.with_file_name(name)
}

/// Timings in milliseconds.
#[derive(Default, Clone)]
struct Times(Vec<f64>);

impl Times {
    fn add<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.push(started.elapsed().as_secs_f64() * 1e3);
        result
    }

    fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    }
}

fn report(name: &str, ours: f64, peer: &str, theirs: f64) {
    println!("{name:34} {ours:7.2} ms   {peer:12} {theirs:7.2} ms   {:.2}x", ours / theirs);
}
