use serde_json::{Value, json};

use crate::{Report, TaskRun, Verdict};

/// Which benchmark's harness a prediction file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Harness {
    /// `instance_id`, `model_name_or_path` and `model_patch`.
    SweBench,
    /// `instance_id`, `patch` and `prefix`.
    SweBenchPro,
}

/// The patches of repetition `rep`, counted from 1. Blocked runs are left out, so that the harness
/// counts them as missing and not as wrong.
pub fn predictions(report: &Report, rep: u32, harness: Harness) -> Vec<Value> {
    let labels = &report.labels;
    // Both harnesses make this the name of a file.
    let name = ["jig", &labels.agent].into_iter().chain(labels.models.first().map(String::as_str));
    let name = name.collect::<Vec<_>>().join("-");
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    let row = |run: &TaskRun| match harness {
        Harness::SweBench => {
            json!({"instance_id": run.name, "model_name_or_path": name, "model_patch": run.patch})
        }
        Harness::SweBenchPro => {
            json!({"instance_id": run.name, "patch": run.patch, "prefix": name})
        }
    };
    report
        .tasks
        .iter()
        .filter(|it| it.rep == rep && it.verdict != Verdict::Blocked)
        .map(row)
        .collect()
}
