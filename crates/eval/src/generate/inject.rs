//! Puts bugs in, and keeps those that a test catches.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jig_files::Text;
use jig_sandbox::{Scratch, Snapshot};
use jig_syntax::Language;
use jig_verify::TestOutcome;

use super::bugs::{self, Bug, GUTTED};
use super::{Found, Generator, TaskKind, broken};
use crate::error::At;
use crate::oracle::Results;
use crate::trees::is_product_code;
use crate::{Changes, Error, Task, git};

const GOAL: &str =
    "The tests fail because of a bug in the source. Fix it without changing the tests.";
const GOAL_OF_SEVERAL: &str =
    "The tests fail because of several bugs in the source. Fix them without changing the tests.";
/// A kind has run out once this many bugs in a row go unnoticed.
const MOST_MISSES: usize = 50;
/// Nearer than this, two bugs would share a hunk.
const HUNK_DISTANCE: usize = 8;
const MOST_FILES: usize = 2_000;
const NOT_PRODUCT: &[&str] =
    &["bench", "benches", "benchmarks", "doc", "docs", "examples", "vendor"];
/// Here a failing exit code is not a compiler's.
const INTERPRETED: &[&str] = &["bash", "javascript", "lua", "php", "python", "ruby"];

type Site = (usize, Bug);

pub(super) struct Injector<'a> {
    options: &'a Generator,
    scratch: &'a Scratch,
    good: Results,
    commit: Option<String>,
    timeout: Duration,
    files: Vec<(String, Text)>,
    /// By class, each in the seed's order. The classes take turns, or the commonest would be all.
    sites: BTreeMap<&'static str, Vec<Site>>,
    turn: usize,
    used: HashSet<(usize, usize)>,
    made: usize,
}

impl<'a> Injector<'a> {
    pub(super) async fn start(options: &'a Generator, scratch: &'a Scratch) -> Result<Self, Error> {
        let mut good = options.run(scratch, options.check_timeout).await?;
        scratch.restore(&scratch.original())?;
        if !good.all_pass() && good.with(TestOutcome::Passed).next().is_none() {
            let report = good.0.iter().map(|it| it.describe()).collect::<Vec<_>>().join("\n");
            return Err(Error::Unusable(format!(
                "no test passes, so none can catch a bug. {report}"
            )));
        }
        let again = options.run(scratch, options.check_timeout).await?;
        scratch.restore(&scratch.original())?;
        good.keep_steady(&again);
        let usual: Duration = good.0.iter().map(|report| report.duration).sum();
        let timeout = (usual * 5 + Duration::from_secs(15)).min(options.check_timeout);
        let rank = |key: String| crate::hash(format!("{}:{key}", options.seed));

        let mut paths = scratch.root().files();
        paths
            .retain(|it| is_product_code(it) && !it.split('/').any(|it| NOT_PRODUCT.contains(&it)));
        paths.sort_by_cached_key(|path| rank(path.clone()));
        let read = |path: String| scratch.root().read_text(&path).ok().map(|text| (path, text));
        let files: Vec<_> = paths.into_iter().take(MOST_FILES).filter_map(read).collect();
        let (has_tests, mut sites) = (good.tests().next().is_some(), BTreeMap::<_, Vec<_>>::new());
        for (at, (path, text)) in files.iter().enumerate() {
            let language = Language::for_path(path);
            let language = language.filter(|it| has_tests || INTERPRETED.contains(&it.name()));
            for bug in language.into_iter().flat_map(|it| bugs::in_file(it, text.as_str())) {
                sites.entry(bug.class).or_default().push((at, bug));
            }
        }
        for sites in sites.values_mut() {
            sites.sort_by_cached_key(|(file, bug)| rank(format!("{file}:{:?}", bug.bytes)));
        }
        // Pinned if it can be, so that the suite outlives later work on the project.
        let commit = git::head(&options.root).filter(|id| {
            let is_same = git::check_out(scratch, id).is_ok()
                && scratch.patch().is_ok_and(|it| it.is_empty());
            scratch.restore(&scratch.original()).is_ok() && is_same
        });
        let (turn, used, made) = Default::default();
        Ok(Self { options, scratch, good, commit, timeout, files, sites, turn, used, made })
    }

    pub(super) async fn next(
        &mut self,
        kind: TaskKind,
        tell: &(dyn Fn() + Sync),
    ) -> Result<Found, Error> {
        let wanted = if kind == TaskKind::Hunks { 2 + self.made % 2 } else { 1 };
        let mut chosen: Vec<Site> = Vec::new();
        for _ in 0..MOST_MISSES {
            let site = self.take(kind, &chosen);
            let is_last = site.is_none();
            if let Some(site) = site {
                tell();
                if self.caught(std::slice::from_ref(&site)).await?.is_none() {
                    continue;
                }
                chosen.push(site);
            }
            if chosen.len() == wanted || is_last && chosen.len() > 1 {
                // A second run, which also weeds out tests that failed by chance.
                match self.caught(&chosen).await? {
                    Some((failing, bad)) => return self.task(kind, &chosen, failing, &bad).map(Ok),
                    None => chosen.clear(),
                }
            }
            if is_last {
                return Ok(Err("every place for one has been tried".into()));
            }
        }
        Ok(Err(format!("the tests caught too few of the last {MOST_MISSES} bugs")))
    }

    fn take(&mut self, kind: TaskKind, beside: &[Site]) -> Option<Site> {
        let is_free = |(file, bug): &Site| {
            let is_near =
                |(other, it): &Site| other == file && it.line.abs_diff(bug.line) < HUNK_DISTANCE;
            (bug.class == GUTTED || !self.used.contains(&(*file, bug.line)))
                && !beside.iter().any(is_near)
        };
        let fitting = self
            .sites
            .iter_mut()
            .filter(|(class, _)| (**class == GUTTED) == (kind == TaskKind::Gutted));
        let open = fitting.filter_map(|(_, sites)| Some((sites.iter().rposition(is_free)?, sites)));
        let open: Vec<_> = open.collect();
        let turn = (self.turn + self.options.seed as usize % 7).checked_rem(open.len())?;
        self.turn += usize::from(kind != TaskKind::Gutted);
        open.into_iter().nth(turn).map(|(at, sites)| sites.remove(at))
    }

    /// The tests that these bugs break, and the tree that has them.
    async fn caught(&self, sites: &[Site]) -> Result<Option<(Vec<String>, Snapshot)>, Error> {
        self.scratch.restore(&self.scratch.original())?;
        for (at, (path, text)) in self.files.iter().enumerate() {
            let mut bugs: Vec<&Bug> =
                sites.iter().filter(|it| it.0 == at).map(|it| &it.1).collect();
            if bugs.is_empty() {
                continue;
            }
            bugs.sort_by_key(|bug| std::cmp::Reverse(bug.bytes.start));
            let mut new = text.as_str().to_owned();
            bugs.iter().for_each(|bug| new.replace_range(bug.bytes.clone(), &bug.text));
            let errors = |text| Some(Language::for_path(path)?.parse(text)?.errors().len());
            if errors(&new) > errors(text.as_str()) {
                return Ok(None);
            }
            self.scratch.root().write_text(path, &text.with_content(new)).at(path)?;
        }
        let tree = self.scratch.snapshot()?;
        // The oracle would undo the fix of a bug in a script that is behind a check.
        let checks: Vec<&str> = self.options.checks.iter().map(String::as_str).collect();
        if !jig_verify::internal::restore_tests(self.scratch, &checks)?.changed.is_empty() {
            return Ok(None);
        }
        let bad = match self.options.run(self.scratch, self.timeout).await {
            Err(Error::Verify(jig_verify::Error::Unusable { .. })) => return Ok(None),
            other => other?,
        };
        // Code that does not build or load breaks no test of its own.
        let failed: HashSet<&str> = bad.with(TestOutcome::Failed).collect();
        let is_real =
            |ids: &Vec<String>| ids.is_empty() || ids.iter().any(|it| failed.contains(&**it));
        Ok(broken(&self.good, &bad).filter(is_real).map(|ids| (ids, tree)))
    }

    fn task(
        &mut self,
        kind: TaskKind,
        sites: &[Site],
        failing: Vec<String>,
        bad: &Snapshot,
    ) -> Result<Task, Error> {
        self.made += 1;
        let lines = sites.iter().filter(|(_, bug)| bug.class != GUTTED);
        self.used.extend(lines.map(|(file, bug)| (*file, bug.line)));
        let place = sites.first().and_then(|(file, bug)| Some((&self.files.get(*file)?.0, bug)));
        let goal = match (kind, place) {
            (TaskKind::Gutted, Some((path, bug))) => {
                format!("Implement `{}` in {path}, without changing the tests.", bug.function)
            }
            (TaskKind::Hunks, _) => GOAL_OF_SEVERAL.into(),
            _ => GOAL.into(),
        };
        let (mut task, good) =
            (Task::new(format!("{:02}", self.made), goal), self.scratch.original());
        let diff = |from, to| {
            Ok::<_, Error>(Changes::Diff(self.scratch.patch_between(from, to)?.to_string()))
        };
        (task.setup, task.solution) = (Some(diff(&good, bad)?), Some(diff(bad, &good)?));
        (task.commit, task.fail_to_pass) = (self.commit.clone(), failing);
        task.tags = sites.iter().map(|(_, bug)| bug.class.to_owned()).collect();
        Ok(task)
    }
}
