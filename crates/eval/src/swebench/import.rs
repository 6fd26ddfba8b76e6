use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::list::list;
use crate::{Changes, Error, Suite, Task, json};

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

/// Makes a suite from instances.
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    clones: PathBuf,
    checks: Vec<String>,
}

impl Import {
    /// The tasks are on the clones in `clones/OWNER/NAME`. They have no oracle, so the benchmark's
    /// own harness judges the [`predictions`](super::predictions).
    pub fn new(clones: impl Into<PathBuf>) -> Self {
        Self { clones: clones.into(), checks: Vec::new() }
    }

    /// Names the commands that run the tests here. With any, each task gets its hidden tests and
    /// test ids.
    pub fn checks(self, checks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { checks: checks.into_iter().map(Into::into).collect(), ..self }
    }

    /// Reads instances, one a line or in a JSON array.
    pub fn load(&self, instances: impl AsRef<Path>) -> Result<Suite, Error> {
        let instances = instances.as_ref();
        let rows = json::documents(&json::text(instances)?).map_err(|it| it.within(instances))?;
        let name = instances.file_stem().unwrap_or_default().to_string_lossy();
        let (mut suite, mut seen) = (Suite::new(name, Vec::new()), HashSet::new());
        for (place, row) in json::rows(rows) {
            let task =
                task(&place, row, &self.clones, &self.checks).map_err(|it| it.within(instances))?;
            if !seen.insert(task.name.clone()) {
                return Err(Error::at(place, format!("duplicate instance `{}`", task.name))
                    .within(instances));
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
}

fn task(place: &str, row: Value, clones: &Path, checks: &[String]) -> Result<Task, Error> {
    let ids = |name: &str| {
        let value = row.get(name.to_uppercase()).or(row.get(name)).unwrap_or(&Value::Null);
        list(value).ok_or_else(|| {
            Error::at(format!("{place}, field `{name}`"), "expected a list of tests")
        })
    };
    let (fail_to_pass, pass_to_pass) = (ids("fail_to_pass")?, ids("pass_to_pass")?);
    let instance: Instance = json::typed(place, row)?;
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
    for (field, text) in [("instance_id", &instance.instance_id), ("problem_statement", &goal)] {
        if text.trim().is_empty() {
            return Err(Error::at(format!("{place}, field `{field}`"), "it is empty"));
        }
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
