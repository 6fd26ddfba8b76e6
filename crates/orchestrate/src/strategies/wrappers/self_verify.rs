use std::cmp::Reverse;
use std::path::Path;

use async_trait::async_trait;
use jig_agent::Compaction;
use jig_sandbox::Snapshot;
use jig_syntax::Language;
use jig_tools::Registry;
use jig_verify::{Assessment, Change, Trial, Verdict, WrittenCheck, changed_signatures};

use super::Inner;
use crate::prompts::Prompt;
use crate::strategies::Seat;
use crate::strategies::consult::outlive;
use crate::strategies::implementer::{self, revise};
use crate::{Conclusion, Error, Job, Strategy, Team};

pub(in crate::strategies) const MOST_REPAIRS: u32 = 2;
const MOST_PATHS: usize = 40;
/// These name the package and its test runner, and hold no code.
const MANIFESTS: &[&str] = &["Cargo.toml", "go.mod", "package.json", "pyproject.toml"];
const EXAMPLE_LINES: usize = 25;
const MOST_EXAMPLE_BYTES: usize = 2_000;

/// Where the project's own tests do not prove a patch, a model writes a check for it, seeing the
/// goal and the changed signatures but never the bodies. The check stays out of the patch.
///
/// It counts only if it fails on the original code and passes now. A real failure goes back for
/// repair, and anything short of a proven improvement restores the earlier patch.
#[derive(Clone, Debug)]
#[must_use]
pub struct SelfVerify {
    inner: Inner,
    team: Team,
    repairs: u32,
}

impl SelfVerify {
    /// Wraps `inner`. A model, or a [`Team`]'s checker and implementer, checks and repairs.
    pub fn new(inner: impl Strategy + 'static, team: impl Into<Team>) -> Self {
        Self { inner: Inner::new(inner), team: team.into(), repairs: MOST_REPAIRS }
    }

    /// Sets the most repairs. The default is 2, which is also the limit.
    pub fn max_repairs(self, repairs: u32) -> Self {
        Self { repairs: repairs.min(MOST_REPAIRS), ..self }
    }
}

#[async_trait]
impl Strategy for SelfVerify {
    fn name(&self) -> &str {
        self.inner.name()
    }

    async fn work(&self, job: &Job) -> Result<Conclusion, Error> {
        let conclusion = self.inner.work(job).await?;
        self_verify(job, &self.team, self.repairs, conclusion).await
    }
}

pub(in crate::strategies) async fn self_verify(
    job: &Job,
    team: &Team,
    repairs: u32,
    mut conclusion: Conclusion,
) -> Result<Conclusion, Error> {
    if job.patch()?.is_empty() {
        return Ok(conclusion);
    }
    job.assess().await?;
    let is_open = |it: &Assessment| it.verdict != Verdict::Failed && it.evidence.fixed.is_empty();
    if !job.restore_best()?.is_some_and(|it| is_open(&it)) {
        return Ok(conclusion);
    }

    job.stage("writing a check for the change");
    let Some((check, trial)) = outlive(job, "the checker", write_check(job, team).await)? else {
        return Ok(conclusion);
    };
    match trial {
        Trial::Refutes { feedback, .. } => {
            let repair = Repair { job, team, check: &check, earlier: &job.assess().await? };
            match outlive(job, "the repair", repair.run(&feedback, repairs).await)?.flatten() {
                Some(summary) => conclusion.summary = format!("{}\n{summary}", conclusion.summary),
                None => job.warn(format!(
                    "the patch fails a model-written check, which may itself be wrong:\n{feedback}"
                )),
            }
        }
        Trial::Inconclusive { reason, .. } => {
            job.warn(format!("the model-written check proves nothing: {reason}"));
        }
        Trial::Proves { .. } => {}
    }
    Ok(conclusion)
}

/// A test file.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Submission {
    /// A file that does not exist yet.
    path: String,
    content: String,
    command: String,
}

/// A check and its trial. One that proves nothing may be rewritten once.
async fn write_check(job: &Job, team: &Team) -> Result<(WrittenCheck, Trial), Error> {
    let (seat, instructions) = (Seat::Checker, team.say(Prompt::Checker, &[]));
    // It has no tools, and none of the job's notes or memory, since those can show the bodies.
    let agent = team.agent_with(job, seat.name(), team.model(seat), Registry::new(), &instructions);
    let mut agent = agent.compaction(Compaction::new());
    let (mut message, mut is_last) = (checker_task(job, team)?, false);
    loop {
        let Submission { path, content, command } = agent.run_for(message).await?;
        let check = WrittenCheck::new(path, content, command);
        match job.try_written(&check).await? {
            Trial::Inconclusive { reason, .. } if !is_last => {
                (message, is_last) = (team.say(Prompt::CheckerAgain, &[("reason", &reason)]), true);
            }
            trial => return Ok((check, trial)),
        }
    }
}

fn checker_task(job: &Job, team: &Team) -> Result<String, Error> {
    let (root, changes) = (job.scratch().root(), Change::of_patch(&job.patch()?));
    let is_near = |path: &str| {
        let folder = Path::new(path).parent().unwrap_or(Path::new(""));
        changes.iter().any(|change| Path::new(&change.path).starts_with(folder))
    };
    let is_changed = |path: &str| changes.iter().any(|change| change.path == path);
    let is_manifest =
        |path: &str| path.rsplit('/').next().is_some_and(|it| MANIFESTS.contains(&it));
    let language =
        |path: &str| Language::for_path(path).filter(|it| it.is_code()).map(|it| it.name());
    let is_alike = |path: &str| changes.iter().any(|it| language(&it.path) == language(path));
    let depth_shared = |path: &str| {
        let shared = |it: &Change| {
            it.path.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count()
        };
        changes.iter().map(shared).max()
    };
    let is_namesake = |path: &str| {
        let stem = |it: &str| Some(Path::new(it).file_stem()?.to_str()?.to_lowercase());
        let own = stem(path).unwrap_or_default();
        changes.iter().filter_map(|it| stem(&it.path)).any(|changed| own.contains(&changed))
    };
    let mut paths = root.files();
    paths.retain(|it| {
        let is_hidden = it.split('/').any(|part| part.starts_with('.'));
        is_changed(it) || !is_hidden && (language(it).is_some() || is_manifest(it))
    });
    paths.sort_by_cached_key(|it| (!is_changed(it), Reverse(depth_shared(it)), !is_namesake(it)));
    let (tests, sources): (Vec<&str>, Vec<&str>) =
        paths.iter().map(String::as_str).partition(|it| jig_syntax::is_test_path(it));

    // A test shows the runner and how code is imported. One that the patch touches shows too much.
    let head = |path: &str| {
        let text = root.read_text(path).ok()?;
        let mut head = text.as_str().lines().take(EXAMPLE_LINES).collect::<Vec<_>>().join("\n");
        head.truncate(head.floor_char_boundary(MOST_EXAMPLE_BYTES));
        (!head.trim().is_empty()).then(|| format!("# The start of {path}\n{head}"))
    };
    let mut examples: Vec<&str> =
        tests.iter().copied().filter(|it| !is_changed(it) && is_alike(it)).collect();
    // Helpers and fixtures lie in the same folders, but are not named as tests.
    examples.sort_by_key(|it| {
        !it.rsplit('/').next().is_some_and(jig_syntax::is_test_path) || it.ends_with("conftest.py")
    });
    let manifests = sources.iter().copied().filter(|it| is_manifest(it) && is_near(it));
    let example = examples.into_iter().chain(manifests).find_map(head).unwrap_or_default();
    let shown = [sources, tests].into_iter().flat_map(|it| it.into_iter().take(MOST_PATHS / 2));
    let files = shown.collect::<Vec<_>>().join("\n");
    let checks: Vec<&str> = job.verifier().baseline().iter().map(|it| &*it.check).collect();
    let values = [
        ("files", &*files),
        ("example", &example),
        ("checks", &checks.join("\n")),
        ("signatures", &changed_signatures(&changes)),
        ("task", job.goal()),
    ];
    Ok(team.say(Prompt::CheckerTask, &values))
}

struct Repair<'a> {
    job: &'a Job,
    team: &'a Team,
    check: &'a WrittenCheck,
    earlier: &'a Assessment,
}

impl Repair<'_> {
    /// The summary of a repair that is proven. Otherwise the tree is left as it was.
    async fn run(&self, failure: &str, repairs: u32) -> Result<Option<String>, Error> {
        let Self { job, team, check, earlier } = *self;
        let mut undo = Undo { job, tree: Some(job.snapshot()?) };
        let mut failure = failure.to_owned();
        for number in 1..=repairs {
            job.stage(format!("repairing the change, {number} of {repairs}"));
            let before = job.snapshot()?;
            let note =
                team.say(Prompt::Refuted, &[("test", &check.content), ("failure", &failure)]);
            let revision = revise(job, team, note, implementer::Change::Optional).await?;
            if job.snapshot()? == before {
                break;
            }
            let trial = job.try_written(check).await?;
            let mut now = job.assess().await?;
            let is_no_worse = now.verdict >= earlier.verdict
                && now.hits.len() <= earlier.hits.len()
                && now.tests_changed.len() <= earlier.tests_changed.len();
            if is_no_worse && matches!(trial, Trial::Proves { .. }) {
                undo.tree = None;
                return Ok(Some(revision.summary));
            }
            failure = match trial {
                Trial::Refutes { feedback, .. } => feedback,
                _ => now.feedback.clone().or_else(|| now.objections()).unwrap_or(failure),
            };
            // Tests that the repair added itself must not make it the run's best patch.
            if now.evidence.fixed.is_empty() && now.verdict > earlier.verdict {
                now.verdict = earlier.verdict;
                now.reason = "the repair does not pass the model-written check".into();
                job.amend(now).await?;
            }
        }
        Ok(None)
    }
}

/// Puts the earlier patch back, even if the run is stopped in the middle of a repair.
struct Undo<'a> {
    job: &'a Job,
    tree: Option<Snapshot>,
}

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        if let Some(tree) = &self.tree {
            // Nobody is left to tell, and the next snapshot will meet the same fault.
            let _ = self.job.rollback(tree);
        }
    }
}
