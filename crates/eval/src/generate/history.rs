//! Finds the commits whose tests fail before them and pass after.

use jig_sandbox::{Scratch, Snapshot};
use jig_verify::{Change, TestOutcome};

use super::{Found, Generator, broken};
use crate::oracle::Results;
use crate::trees::{is_product_code, put};
use crate::{Changes, Error, Task, git};

#[derive(Default)]
pub(super) struct History {
    /// Each with its parent, the oldest first.
    left: Option<Vec<(String, String)>>,
    trouble: Option<String>,
}

impl History {
    pub(super) async fn next(
        &mut self,
        options: &Generator,
        tell: &(dyn Fn() + Sync),
    ) -> Result<Found, Error> {
        if self.left.is_none() {
            if git::head(&options.root).is_none() {
                return Ok(Err("the project is not in a git repository".into()));
            }
            let most = format!("--max-count={}", options.max_commits.min(i32::MAX as usize));
            // Without --full-history, the path would have git rewrite the parents.
            let log = [
                "log",
                "--no-merges",
                "--full-history",
                "--reverse",
                "--format=%H",
                &most,
                "--",
                ".",
            ];
            let ids = git::read(&options.root, &log)?;
            let with_parent = |id: &str| {
                let parent =
                    git::read(&options.root, &["rev-parse", "--verify", &format!("{id}^")]);
                Some((id.to_owned(), parent.ok()?.trim().to_owned()))
            };
            self.left = Some(ids.lines().filter_map(with_parent).collect());
        }
        while let Some((commit, parent)) = self.left.as_mut().and_then(Vec::pop) {
            tell();
            match task(options, &commit, &parent).await {
                Ok(Some(task)) => return Ok(Ok(task)),
                // An old commit may lack the project's folder, or what the check needs.
                Err(
                    error @ (Error::Io { .. }
                    | Error::Invalid { .. }
                    | Error::Verify(jig_verify::Error::Unusable { .. })),
                ) => {
                    self.trouble
                        .get_or_insert_with(|| format!(", and some could not be tried: {error}"));
                }
                Ok(None) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Err(format!(
            "no other of the last {} commits changes at most {} lines of code and makes a failing test pass{}",
            options.max_commits,
            options.max_lines,
            self.trouble.as_deref().unwrap_or_default()
        )))
    }
}

async fn task(options: &Generator, commit: &str, parent: &str) -> Result<Option<Task>, Error> {
    if !(1..=options.max_lines).contains(&lines_of_code(options, commit, parent)?) {
        return Ok(None);
    }
    let scratch = Scratch::create_in(&options.root, &options.scratch)?;
    git::check_out(&scratch, parent)?;
    let scratch = scratch.detach()?;
    let before = scratch.original();
    git::check_out(&scratch, commit)?;
    let after = scratch.snapshot()?;
    let checks: Vec<&str> = options.checks.iter().map(String::as_str).collect();
    // The oracle's own rules say which part of the commit is tests.
    if jig_verify::internal::restore_tests(&scratch, &checks)?.doubt.is_some() {
        return Ok(None);
    }
    let (fixed, code) = (scratch.snapshot()?, scratch.patch()?);
    scratch.restore(&after)?;
    for (file, change) in code.files().iter().zip(Change::of_patch(&code)) {
        let new =
            scratch.root().read_text(file.path()).ok().filter(|_| is_product_code(&change.path));
        let old = change.before.as_deref();
        let tested = new
            .zip(old)
            .map(|(new, old)| jig_verify::internal::with_tests_of(&change.path, new.as_str(), old));
        let tested = tested.filter(|it| Some(it.as_str()) != old);
        put(&scratch, file.path(), tested.as_deref().map(str::as_bytes).or(file.before()))?;
    }
    let with_tests = scratch.snapshot()?;

    let run = async |tree: &Snapshot| -> Result<Results, Error> {
        scratch.restore(tree)?;
        options.run(&scratch, options.check_timeout).await
    };
    let bad = run(&with_tests).await?;
    if bad.all_pass() {
        return Ok(None);
    }
    let good = run(&after).await?;
    let Some(failing) = broken(&good, &bad) else { return Ok(None) };
    let passing = good.index();
    let breaks_others = bad.with(TestOutcome::Passed).any(|id| passing.passes(id) == Some(false));
    if breaks_others || broken(&good, &run(&with_tests).await?).as_ref() != Some(&failing) {
        return Ok(None);
    }

    let message = git::read(&options.root, &["log", "-1", "--format=%B", commit])?;
    let goal = Some(message.trim()).filter(|it| !it.is_empty()).unwrap_or("Make the tests pass.");
    let mut task = Task::new(commit.get(..10).unwrap_or(commit), goal);
    let diff = |from, to| {
        let patch = scratch.patch_between(from, to)?;
        Ok::<_, Error>((!patch.is_empty()).then(|| Changes::Diff(patch.to_string())))
    };
    if options.visible_tests {
        (task.setup, task.solution) = (diff(&before, &with_tests)?, diff(&with_tests, &after)?);
    } else {
        (task.hidden_tests, task.solution) = (diff(&before, &with_tests)?, diff(&before, &fixed)?);
    }
    (task.commit, task.fail_to_pass) = (Some(parent.into()), failing);
    Ok(Some(task))
}

fn lines_of_code(options: &Generator, commit: &str, parent: &str) -> Result<usize, Error> {
    let diff = ["diff-tree", "-r", "-z", "--numstat", "--no-renames", "--relative", parent, commit];
    let listing = git::read(&options.root, &diff)?;
    let counts = listing.split('\0').filter_map(|entry| {
        let [added, removed, path] = entry.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let count = added.parse::<usize>().ok()? + removed.parse::<usize>().ok()?;
        is_product_code(path).then_some(count)
    });
    Ok(counts.sum())
}
