//! Each section prints a Markdown table, and panics if Jig gives a wrong result.
//!
//! ```sh
//! cargo run --release --manifest-path benches/edit/Cargo.toml -- process target/release/jig
//! cargo run --release --manifest-path benches/edit/Cargo.toml -- peer gates growth limits
//! ```

mod gates;
mod growth;
mod limits;
mod peer;
mod process;
mod sample;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use jig_edit::gate::Gates;
use jig_edit::{Error, Plan, Reply, plan};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let mut rest = &arguments[..];
    loop {
        match rest {
            ["process", jig, ..] => process::run(jig),
            ["peer", ..] => peer::run(),
            ["gates", ..] => gates::run(),
            ["python", paths, ..] => gates::run_on(paths),
            ["growth", ..] => growth::run(),
            ["limits", ..] => limits::run(),
            ["case", name, lines, ..] => growth::run_case(name, lines),
            [] if !arguments.is_empty() => return ExitCode::SUCCESS,
            _ => {
                eprintln!(
                    "usage: [process JIG] [peer] [gates] [python FILE,...] [growth] [limits] [case NAME LINES]"
                );
                return ExitCode::from(2);
            }
        }
        rest = match rest[0] {
            "process" | "python" => &rest[2..],
            "case" => &rest[3..],
            _ => &rest[1..],
        };
    }
}

/// The best time of each contestant in milliseconds. They take turns, so that noise hits all alike.
fn race<const N: usize>(mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    let (start, mut best) = (Instant::now(), [f64::MAX; N]);
    for round in 0.. {
        if round >= 5 && start.elapsed() > Duration::from_millis(700) {
            break;
        }
        for (contestant, best) in contestants.iter_mut().zip(&mut best) {
            // The allocator tidies up late: let the bill for the last contestant's memory fall here.
            contestant();
            *best = best.min(timed(*contestant));
        }
    }
    best
}

fn timed(work: &mut dyn FnMut()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// From the text of a reply to the new text of the one file that there is.
fn apply(reply: &str, path: &str, text: &str, gates: &Gates) -> Result<Plan, Error> {
    let mut files = BTreeMap::from([(path.to_owned(), text.to_owned())]);
    plan(&Reply::parse(reply)?, &mut files, gates)
}

fn new_text(plan: &Plan) -> &str {
    plan.files()[0].edit.new_text()
}

fn header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}
