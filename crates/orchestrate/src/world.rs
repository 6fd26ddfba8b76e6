//! Records what each tool call does to the scratch tree, and redoes it on a resume.

use jig_agent::{ToolOutcome, World};
use jig_sandbox::internal::{Delta, advance, delta};
use serde::Deserialize;
use serde_json::Value;

use crate::Job;
use crate::candidates::RUN_CHECKS;

/// The workbench notes what these have shown and written, to tell when an edit is stale.
const FILE_TOOLS: &[&str] =
    &["read_file", "search_text", "find_symbol", "edit_file", "create_file", "delete_file"];

pub(crate) struct Tree(pub(crate) Job);

impl World for Tree {
    fn watch(&self) -> Box<dyn FnOnce() -> Option<Value> + Send> {
        let (job, before) = (self.0.clone(), self.0.snapshot());
        // A strategy may have changed the tree since the last call.
        before.iter().for_each(|before| job.note_draft(before));
        Box::new(move || {
            let delta = before.and_then(|before| {
                let after = job.snapshot()?;
                job.note_draft(&after);
                Ok(delta(&before, &after)?)
            });
            match delta {
                Ok(delta) if delta.is_empty() => None,
                Ok(delta) => serde_json::to_value(delta).ok(),
                // Stored in place of the change, so that a resume stops here and says why.
                Err(error) => Some(error.to_string().into()),
            }
        })
    }

    fn redo(&self, change: &Value) -> Result<(), String> {
        if let Some(why) = change.as_str() {
            return Err(format!("a change was not recorded: {why}"));
        }
        let delta = Delta::deserialize(change).map_err(|error| error.to_string())?;
        let note_draft = || self.0.snapshot().iter().for_each(|it| self.0.note_draft(it));
        note_draft();
        advance(self.0.scratch(), &delta).map(|()| note_draft()).map_err(|error| match error {
            jig_sandbox::Error::Conflict { paths, .. } => {
                let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
                format!("a recorded change does not fit {}", paths.join(", "))
            }
            other => other.to_string(),
        })
    }

    fn is_repeated(&self, tool: &str, recorded: &ToolOutcome) -> bool {
        self.0.shared.journal.note_progress();
        let is_noted = recorded.failure.is_none() || recorded.cause.as_deref() == Some("stale");
        // The checks are not run again, but the tree that they judged becomes a candidate again.
        is_noted && (FILE_TOOLS.contains(&tool) || tool == RUN_CHECKS)
    }
}
