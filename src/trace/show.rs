//! Earlier runs, for people and for scripts.

use std::path::Path;
use std::time::SystemTime;

use jig_agent::EventKind;
use jig_orchestrate::internal::{Folder, Record, Store, state_of};
use jig_orchestrate::{Event, Recording};
use serde_json::{Value, json};

use super::describe::{Detail, describe, one_line};
use crate::failure::Failure;
use crate::run::report::diff;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, YELLOW, paint};

const LONGEST_GOAL: usize = 60;
const LONGEST_PROJECT: usize = 16;

pub(super) fn list(store: &Store, root: Option<&Path>, limit: usize, terminal: &Terminal) {
    let root = root.map(|root| root.canonicalize().unwrap_or_else(|_| root.to_owned()));
    let folders = store.all().into_iter();
    let runs = folders.filter_map(|folder| Some((Recording::load(folder.trace()).ok()?, folder)));
    let runs =
        runs.filter(|(it, _)| root.as_ref().is_none_or(|root| it.root() == root)).take(limit);

    if terminal.is_json() {
        let runs: Vec<Value> = runs.map(|(it, folder)| summary(&it, Some(&folder))).collect();
        terminal.print_json(&json!({"runs": runs}));
        return;
    }
    let rows: String = runs.map(|(recording, folder)| row(&recording, &folder)).collect();
    if rows.is_empty() {
        terminal.say(PLAIN, "No runs yet.");
    } else {
        let head = format!(
            "{:8}{:12}{:12}{:10}{:18}GOAL",
            "RUN", "BEGAN", "STATUS", "STRATEGY", "PROJECT"
        );
        terminal.print(&format!("{}\n{rows}", paint(DIM, &head)));
    }
}

pub(super) fn one(record: &Record, detail: Detail, terminal: &Terminal) -> Result<(), Failure> {
    let recording = record.earlier().ok_or_else(|| Failure::usage("there is no run to show"))?;
    let patch = recording.patch().ok();
    if terminal.is_json() {
        let mut document = summary(recording, record.folder());
        document["patch"] = json!(patch.map(|patch| patch.to_string()));
        document["events"] = json!(recording.entries());
        terminal.print_json(&document);
        return Ok(());
    }

    let mut lines = vec![paint(BOLD, recording.goal().trim())];
    let place = format!("{} in {}", recording.strategy(), recording.root().display());
    lines.push(paint(DIM, &place));
    lines.extend(recording.feedback().iter().map(|it| paint(PLAIN, &format!("feedback: {it}"))));
    lines.push(String::new());
    for entry in recording.entries() {
        let time = paint(DIM, &format!("{:>7.1}s", entry.at_ms as f64 / 1000.0));
        for (style, line) in describe(&entry.event, detail) {
            lines.push(format!("{time} {}", paint(style, &line.replace('\n', "\n         "))));
        }
    }
    if let Some(patch) = patch.filter(|patch| !patch.is_empty()) {
        lines.push(format!("\n{}", diff(&format!("{patch:#}"))));
    }
    let (usage, state) = (recording.usage(), state_of(recording));
    let cost = usage.cost.map(|dollars| format!(", ${dollars:.4}")).unwrap_or_default();
    let (steps, input, output) = (steps(recording), usage.input, usage.output);
    let spent = format!("{state}; {steps} step(s), {input} tokens in, {output} out{cost}");
    lines.push(format!("\n{}\n", paint(DIM, &spent)));
    terminal.print(&lines.join("\n"));
    Ok(())
}

fn row(recording: &Recording, folder: &Folder) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let age = match now.saturating_sub(folder.started()).as_secs() {
        seconds @ ..60 => format!("{seconds} s ago"),
        seconds @ ..3_600 => format!("{} min ago", seconds / 60),
        seconds @ ..86_400 => format!("{} h ago", seconds / 3_600),
        seconds => format!("{} d ago", seconds / 86_400),
    };
    let style = if recording.status().is_some_and(|it| it.is_success()) { GREEN } else { YELLOW };
    let project = recording.root().file_name().unwrap_or_default().to_string_lossy();
    let what = format!(
        "{:9} {:17} {}",
        one_line(recording.strategy(), LONGEST_PROJECT),
        one_line(&project, LONGEST_PROJECT),
        one_line(recording.goal(), LONGEST_GOAL)
    );
    let (id, state) = (format!("{:8}", folder.id()), format!("{:12}", state_of(recording)));
    format!("{}{age:12}{}{}\n", paint(BOLD, &id), paint(style, &state), paint(PLAIN, &what))
}

fn summary(recording: &Recording, folder: Option<&Folder>) -> Value {
    json!({
        "id": folder.map(Folder::id),
        "started": folder.map(|folder| folder.started().as_secs()),
        "status": state_of(recording),
        "goal": recording.goal(),
        "root": recording.root().to_string_lossy(),
        "strategy": recording.strategy(),
        "steps": steps(recording),
        "usage": recording.usage(),
        "seconds": recording.duration().as_secs_f64(),
        "trace": recording.path().to_string_lossy(),
    })
}

fn steps(recording: &Recording) -> usize {
    let is_reply = |event: &Event| matches!(event, Event::Agent(it) if matches!(it.kind, EventKind::Replied { .. }));
    recording.entries().iter().filter(|entry| is_reply(&entry.event)).count()
}
