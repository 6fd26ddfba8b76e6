//! Node's own test runner, read from either of its default reporters: TAP, and `spec`.
//!
//! Neither says which file a passing test is in, so an id is only the titles: `fees > rounds down`.
//! A file that crashes, or declares no tests, is itself reported as a test.

use jig_files::Root;

use super::{Results, explained, in_order};
use crate::TestOutcome;

/// A test or a suite, as printed.
struct Entry<'a> {
    titles: Vec<String>,
    outcome: TestOutcome,
    /// What was printed under it.
    details: Vec<&'a str>,
    /// What was printed since the entry before.
    preamble: Vec<&'a str>,
}

enum Line {
    Opens(String),
    Ends(String, TestOutcome),
}

pub(crate) fn read(output: &str, root: &Root) -> Results {
    let has = |start: &str| output.lines().any(|line| line.starts_with(start));
    let (mut entries, is_cut_short) = if has("TAP version 1") {
        (entries(output, tap_line), !has("1.."))
    } else if has("ℹ tests ") {
        (entries(output, spec_line), false)
    } else {
        return Results::default();
    };
    // tape has no subtests: it reports each assertion, after a comment that names their test.
    if !has("# Subtest: ") && !has("ℹ tests ") {
        let mut test = None;
        for entry in &mut entries {
            test = entry.preamble.iter().rev().find_map(|&line| line.strip_prefix("# ")).or(test);
            if let Some(test) = test {
                entry.titles = vec![format!("{test} > {}", entry.titles.concat())];
            }
        }
    }
    let tests = entries.iter().enumerate().filter_map(|(at, entry)| {
        // A suite follows its members, and matters only if it fails for a reason of its own.
        let is_member = |it: &&Entry<'_>| it.titles.len() > entry.titles.len();
        let mut members = entries.iter().take(at).rev().take_while(is_member).peekable();
        let is_suite = members.peek().is_some();
        let is_explained = members.any(|it| it.outcome == TestOutcome::Failed);
        if is_suite && (entry.outcome != TestOutcome::Failed || is_explained) {
            return None;
        }
        let id = entry.titles.join(" > ");
        let Ok(file) = root.read_text(&id) else {
            let outcome = if is_suite { TestOutcome::NotLoaded } else { entry.outcome };
            return Some(explained(id, outcome, &message(&entry.details)));
        };
        let outcome = match (entry.outcome, file.as_str().contains("node:test")) {
            (TestOutcome::Failed, true) => TestOutcome::NotLoaded,
            // It ended before it had declared its tests.
            (TestOutcome::Passed, true) => TestOutcome::Skipped,
            (outcome, _) => outcome,
        };
        let printed = entry.preamble.iter().map(|line| line.strip_prefix("# ").unwrap_or(line));
        Some(explained(id, outcome, &printed.collect::<Vec<_>>().join("\n")))
    });
    Results { tests: in_order(tests.collect()), is_cut_short }
}

fn entries(output: &str, parse: fn(&str) -> Option<Line>) -> Vec<Entry<'_>> {
    let (mut entries, mut preamble) = (Vec::<Entry<'_>>::new(), Vec::new());
    let mut open: Vec<(usize, String)> = Vec::new();
    // The indentation of the entry whose details may follow.
    let mut detailed = None;
    let mut is_recap = false;
    for line in output.lines() {
        // `spec` ends by listing the failures again. npm announces each further run with `> `.
        is_recap = line == "✖ failing tests:" || is_recap && !line.starts_with("> ");
        let bare = line.trim_start();
        let depth = line.len() - bare.len();
        // In TAP's details, which end with `...`, a message can look like a result.
        let last = entries.last_mut().filter(|_| detailed.is_some_and(|outer| depth > outer));
        let is_quoted = last.as_ref().is_some_and(|it| {
            it.details.first().is_some_and(|first| first.trim() == "---")
                && it.details.last().is_some_and(|last| last.trim() != "...")
        });
        match (parse(bare).filter(|_| !is_quoted), last) {
            _ if is_recap || bare.is_empty() => {}
            (Some(Line::Opens(title)), _) => {
                open.retain(|(outer, _)| *outer < depth);
                open.push((depth, title));
                detailed = None;
            }
            (Some(Line::Ends(title, outcome)), _) => {
                open.retain(|(outer, _)| *outer < depth);
                let titles = open.iter().map(|(_, title)| title.clone()).chain([title]).collect();
                let preamble = std::mem::take(&mut preamble);
                entries.push(Entry { titles, outcome, details: Vec::new(), preamble });
                detailed = Some(depth);
            }
            (None, Some(entry)) => entry.details.push(line),
            (None, None) => {
                preamble.extend((!line.starts_with("TAP version")).then_some(line));
                detailed = None;
            }
        }
    }
    entries
}

fn tap_line(line: &str) -> Option<Line> {
    let unescaped = |title: &str| title.replace("\\#", "#").replace("\\\\", "\\");
    if let Some(title) = line.strip_prefix("# Subtest: ") {
        return Some(Line::Opens(unescaped(title)));
    }
    let rest = line.strip_prefix("not ").unwrap_or(line).strip_prefix("ok ")?;
    let title = rest.strip_prefix(|c: char| c.is_ascii_digit())?;
    let title = title.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
    let title = title.strip_prefix("- ").unwrap_or(title);
    let (title, directive) = title.split_once(" # ").unwrap_or((title, ""));
    let directive = directive.to_ascii_uppercase();
    let outcome = match line.starts_with("ok") {
        _ if directive.starts_with("SKIP") || directive.starts_with("TODO") => TestOutcome::Skipped,
        true => TestOutcome::Passed,
        false => TestOutcome::Failed,
    };
    Some(Line::Ends(unescaped(title), outcome))
}

fn spec_line(line: &str) -> Option<Line> {
    let (mark, rest) = line.split_once(' ')?;
    let timed = rest.rsplit_once("ms)").and_then(|(start, directive)| {
        let (title, time) = start.rsplit_once(" (")?;
        time.parse::<f64>().is_ok().then_some((title, directive))
    });
    let (title, directive) = timed.unwrap_or((rest, ""));
    let outcome = match mark {
        "▶" if timed.is_none() => return Some(Line::Opens(title.to_owned())),
        "✔" | "✖" | "⚠" if directive.starts_with(" # ") => TestOutcome::Skipped,
        "﹣" => TestOutcome::Skipped,
        // Some versions close a suite with the mark that opened it.
        "✔" | "▶" if timed.is_some() => TestOutcome::Passed,
        "✖" => TestOutcome::Failed,
        _ => return None,
    };
    Some(Line::Ends(title.to_owned(), outcome))
}

/// The error and the stack among a failure's details.
fn message(details: &[&str]) -> String {
    const NOISE: &[&str] =
        &["---", "...", "duration_ms:", "failureType:", "generatedMessage:", "location:", "type:"];
    let margin = details.first().map_or(0, |line| line.len() - line.trim_start().len());
    let mut is_stack = false;
    let lines = details.iter().filter_map(|line| {
        let line = line.get(margin..).unwrap_or(line);
        is_stack = line == "stack: |-" || is_stack && line.starts_with(' ');
        let is_noise = NOISE.iter().any(|start| line.trim_start().starts_with(start));
        match is_stack {
            _ if is_noise || line.ends_with(": |-") => None,
            true => Some(format!("    at {}", line.trim_start())),
            false => Some(line.to_owned()),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}
