//! Instances of SWE-bench and SWE-bench Pro in, and prediction files out.

use std::collections::HashSet;
use std::path::{Component, Path};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::suite::read;
use crate::{Changes, Error, Report, Suite, Task, TaskRun, Verdict};

#[derive(Deserialize)]
struct Instance {
    instance_id: String,
    repo: String,
    base_commit: String,
    problem_statement: String,
    patch: Option<String>,
    test_patch: Option<String>,
    /// These two are Pro's, whose own prompt includes them.
    requirements: Option<String>,
    interface: Option<String>,
}

/// Reads instances, one a line or in a JSON array, as tasks on the clones in `clones/OWNER/NAME`.
///
/// With no `checks` the tasks have no oracle, and the benchmark's own harness judges the
/// [`predictions`]. With some, each task gets its hidden tests, test ids and true fix.
pub fn import(instances: &Path, clones: &Path, checks: &[String]) -> Result<Suite, Error> {
    let rows = read::documents(&read::text(instances)?).map_err(|it| it.within(instances))?;
    let name = instances.file_stem().unwrap_or_default().to_string_lossy();
    let (mut suite, mut seen) = (Suite::new(name, Vec::new()), HashSet::new());
    for (place, row) in read::rows(rows) {
        let task = task(&place, row, clones, checks).map_err(|it| it.within(instances))?;
        if !seen.insert(task.name.clone()) {
            return Err(
                Error::at(place, format!("duplicate instance `{}`", task.name)).within(instances)
            );
        }
        if let Some(dir) = task.dir.as_ref().filter(|dir| !dir.is_dir()) {
            let warning = format!("there is no clone at {} yet", dir.display());
            suite.warnings.extend(Some(warning).filter(|it| seen.insert(it.clone())));
        }
        suite.tasks.push(task);
    }
    match suite.tasks.is_empty() {
        true => Err(Error::at(instances.display(), "it holds no instance")),
        false => Ok(suite),
    }
}

fn task(place: &str, row: Value, clones: &Path, checks: &[String]) -> Result<Task, Error> {
    let ids = |name: &str| {
        let value = row.get(name.to_uppercase()).or(row.get(name)).unwrap_or(&Value::Null);
        list(value).ok_or_else(|| {
            Error::at(format!("{place}, field `{name}`"), "expected a list of tests")
        })
    };
    let (fail_to_pass, pass_to_pass) = (ids("fail_to_pass")?, ids("pass_to_pass")?);
    let instance: Instance = read::typed(place, row)?;
    let parts: Vec<_> = Path::new(&instance.repo).components().collect();
    if !matches!(parts[..], [Component::Normal(_), Component::Normal(_)]) {
        return Err(Error::at(format!("{place}, field `repo`"), "expected OWNER/NAME"));
    }
    // Some copies of Pro hold these as JSON inside the string.
    let plain = |text: String| serde_json::from_str::<String>(&text).unwrap_or(text);
    let mut goal = plain(instance.problem_statement);
    for (title, text) in
        [("Requirements", instance.requirements), ("New interfaces", instance.interface)]
    {
        let text = text.map(plain).filter(|it| !it.trim().is_empty());
        goal.extend(text.map(|text| format!("\n\n{title}:\n{text}")));
    }
    let mut task = Task::new(instance.instance_id, goal);
    (task.dir, task.commit) = (Some(clones.join(&instance.repo)), Some(instance.base_commit));
    (task.tags, task.solution) = (vec![instance.repo], instance.patch.map(Changes::Diff));
    if !checks.is_empty() {
        (task.fail_to_pass, task.pass_to_pass) = (fail_to_pass, pass_to_pass);
        (task.checks, task.hidden_tests) =
            (checks.to_vec(), instance.test_patch.map(Changes::Diff));
    }
    Ok(task)
}

/// A list, or a string that holds one as JSON or as Python writes it.
fn list(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(text) => serde_json::from_str(text).ok().or_else(|| python_list(text)),
        other => Vec::deserialize(other).ok(),
    }
}

fn python_list(text: &str) -> Option<Vec<String>> {
    let (mut rest, mut items) =
        (text.trim().strip_prefix('[')?.strip_suffix(']')?.chars(), Vec::new());
    while let Some(quote) = rest.find(|c| !c.is_whitespace() && *c != ',') {
        let (quote, mut item) = (Some(quote).filter(|it| ['"', '\''].contains(it))?, String::new());
        loop {
            item.push(match rest.next()? {
                c if c == quote => break,
                '\\' => match rest.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    kind @ ('x' | 'u' | 'U') => {
                        let digits = [('x', 2), ('u', 4)]
                            .iter()
                            .find(|it| it.0 == kind)
                            .map_or(8, |it| it.1);
                        let digits: String = rest.by_ref().take(digits).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    other => other,
                },
                c => c,
            });
        }
        items.push(item);
    }
    Some(items)
}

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
