//! A report as text for a model.

use std::collections::HashSet;

use jig_sandbox::excerpt;

use crate::{Outcome, Report, Test, TestOutcome};

const MOST_FAILURES_SHOWN: usize = 3;
const MOST_FAILURES_NAMED: usize = 6;
const MOST_LINE_CHARACTERS: usize = 240;
const MOST_MESSAGE_BYTES: usize = 1_200;

impl Report {
    /// The result in a few lines for a model, with the first failing assertions.
    pub fn describe(&self) -> String {
        self.describe_some(&[], &[])
    }

    /// As [`describe`](Self::describe), but the failures in `first` lead, and those in `unshown`
    /// are only counted.
    pub(crate) fn describe_some(&self, first: &[String], unshown: &[&str]) -> String {
        let check = &self.check;
        let mut failures: Vec<&Test> = self.failures().collect();
        match &self.outcome {
            Outcome::Failed if failures.is_empty() => {
                return format!("`{check}` fails:\n{}", self.output);
            }
            Outcome::Failed => failures.sort_by_key(|test| !first.contains(&test.id)),
            outcome => return format!("`{check}` {outcome}."),
        }
        let mut text = format!("`{check}` fails {} of {} tests.", failures.len(), self.tests.len());
        // The model would count more failures in a run of its own, and chase them.
        let blocked = self.tests.iter().filter(|test| test.blocked.is_some()).count();
        if blocked > 0 {
            text += &format!(" {blocked} more cannot run here, and are not counted.");
        }
        let unshown: HashSet<&str> = unshown.iter().copied().collect();
        failures.retain(|test| !unshown.contains(&*test.id));
        // Failures that say the same are shown once. Modules fail alike if their last lines do.
        let mut groups: Vec<(&str, Vec<&Test>)> = Vec::new();
        let mut rest = Vec::new();
        for test in failures {
            let gist = match test.outcome {
                TestOutcome::NotLoaded => test.message.lines().rfind(|it| it.contains("Error")),
                _ => None,
            };
            let gist = gist.unwrap_or(&test.message);
            match groups.iter().position(|(known, _)| *known == gist && !gist.is_empty()) {
                Some(at) => groups[at].1.push(test),
                None if groups.len() < MOST_FAILURES_SHOWN => groups.push((gist, vec![test])),
                None => rest.push(test.id.as_str()),
            }
        }
        for (_, tests) in &groups {
            let [test, others @ ..] = &tests[..] else { continue };
            let lines: Vec<String> = test.message.lines().map(shortened).collect();
            let message = lines.join("\n");
            text += &format!("\n\nFAILED {}\n{}", test.id, excerpt(&message, MOST_MESSAGE_BYTES));
            if !others.is_empty() {
                let ids: Vec<&str> = others.iter().map(|test| test.id.as_str()).collect();
                text += &format!("\nAnd {} more the same: {}", others.len(), listed(&ids));
            }
        }
        if !rest.is_empty() {
            text += &format!("\n\nAlso failing: {}", listed(&rest));
        }
        text
    }
}

/// The first few of `ids`. Those that a runner numbered or left without words say nothing.
pub(crate) fn listed(ids: &[&str]) -> String {
    let is_telling = |id: &&&str| {
        let is_repeat = id.rsplit_once(" #").is_some_and(|(first, _)| ids.contains(&first));
        !is_repeat && id.contains(char::is_alphabetic)
    };
    let named = ids.iter().filter(is_telling).take(MOST_FAILURES_NAMED);
    let mut named: Vec<String> = named.map(|id| shortened(id)).collect();
    if named.len() < ids.len() {
        named.push(format!("{} more", ids.len() - named.len()));
    }
    named.join(", ")
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MOST_LINE_CHARACTERS) {
        Some((end, _)) => format!("{} [...]", crate::words::before(line, end)),
        None => line.to_owned(),
    }
}
