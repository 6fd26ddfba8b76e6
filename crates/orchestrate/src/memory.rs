//! What an agent that works on code must not forget when its conversation is compacted.

use jig_agent::Compaction;
use jig_context::Index;
use jig_verify::{Outcome, Report};

use crate::Job;

/// The budget of which the stable part takes its share.
const STANDING_BUDGET: usize = 3_000;

impl Job {
    /// Keeps the goal and its notes, the project's rules, the present diff and the checks' last
    /// failure, and lets the model search the rest by the ranking that finds code.
    pub(crate) fn compaction(&self) -> Compaction {
        let failed = self.verifier().baseline().iter().filter(|it| it.outcome == Outcome::Failed);
        let at_first: Vec<String> = failed.map(Report::describe).collect();
        let at_first = section("Checks, before any change", &at_first.join("\n\n"));
        let job = self.clone();
        let notes = move || {
            let diff = match job.patch() {
                Ok(patch) if patch.is_empty() => "You have changed no file yet.".to_owned(),
                Ok(patch) => section("Your changes so far", &format!("{patch:#}")),
                // Whatever needs the tree next will report this properly.
                Err(_) => String::new(),
            };
            let failure = job.last_assessment().map(|last| last.feedback.unwrap_or_default());
            // With no task, what is packed is the stable part: AGENTS.md and the layout.
            let standing = Index::build(job.scratch().root()).pack("", STANDING_BUDGET).text;
            vec![standing.trim_end().to_owned(), diff, failure.unwrap_or_else(|| at_first.clone())]
        };
        let rank = |query: &str, passages: &[&str]| {
            jig_context::rank_texts(query, passages).iter().map(|it| it.index).collect()
        };
        let task = [self.notes(), &[section("Task", self.goal())]].concat().join("\n\n");
        Compaction::new().goal(task).notes(notes).recall(rank)
    }
}

fn section(heading: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("# {heading}\n{}", text.trim_end()) }
}
