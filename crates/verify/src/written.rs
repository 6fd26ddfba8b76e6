//! Checks that a model wrote for a change that the project's own tests do not cover.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use jig_sandbox::{Scratch, excerpt};
use serde::{Deserialize, Serialize};

use crate::failure::{self, Novelties};
use crate::rollback::Rollback;
use crate::strays::Swept;
use crate::words::joined;
use crate::{Change, CommandCheck, Error, Outcome, Report, Scope, Test, TestOutcome, Verifier};

/// A written check gets this long, and as long again as the project's own checks took.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_REASON_BYTES: usize = 600;
/// A check that lacks all of these can only show that a name exists.
const ASSERTING: &[&str] =
    &["assert", "expect", "raise", "t.Error", "t.Fatal", "throw", "exit", "panic"];

/// A test that is no part of the patch. Its file is in the tree only while it runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WrittenCheck {
    /// Where the file goes, relative to the root. Nothing may be there, before or after the change.
    pub path: String,
    /// The file's text.
    pub content: String,
    /// The command that runs it, as for a [`CommandCheck`]. The sandbox treats it as a model's.
    pub command: String,
}

impl WrittenCheck {
    /// A file at `path` that holds `content`, and the `command` that runs it.
    pub fn new(
        path: impl Into<String>,
        content: impl Into<String>,
        command: impl Into<String>,
    ) -> Self {
        Self { path: path.into(), content: content.into(), command: command.into() }
    }
}

/// What a [`WrittenCheck`] shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trial {
    /// It fails on the original code for the right reason and passes now, twice each.
    #[non_exhaustive]
    Proves {
        /// The ids of the tests that do, or the command if it has no tests.
        tests: Vec<String>,
    },
    /// It fails on the original code for the right reason, and really fails now too.
    #[non_exhaustive]
    Refutes {
        /// The failure, for a model that is to repair it.
        feedback: String,
    },
    /// It shows nothing, and must not start a repair.
    #[non_exhaustive]
    Inconclusive {
        /// Why, in words that its writer can act on. It quotes none of the project's code.
        reason: String,
    },
}

impl Verifier {
    /// Runs `written` on the original tree and on `scratch` as it is now, which is left as it was.
    ///
    /// A failure is for the right reason if an assertion fails, if the project's code raises, or if
    /// it lacks a public name that the change adds.
    pub async fn try_written(
        &self,
        scratch: &Scratch,
        written: &WrittenCheck,
    ) -> Result<Trial, Error> {
        let trial = self.try_as_it_is(scratch, written).await?;
        if !matches!(trial, Trial::Proves { .. }) {
            return Ok(trial);
        }
        let Some(swept) = Swept::of(scratch)? else { return Ok(trial) };
        self.try_as_it_is(&swept.scratch, written).await
    }

    async fn try_as_it_is(
        &self,
        scratch: &Scratch,
        written: &WrittenCheck,
    ) -> Result<Trial, Error> {
        let inconclusive = |reason: String| Ok(Trial::Inconclusive { reason });
        let changes = Change::of_patch(&scratch.patch()?);
        let path = match scratch.root().relative(&written.path) {
            Ok(path) => path,
            Err(error) => return inconclusive(error.to_string()),
        };
        let is_taken = fs::symlink_metadata(scratch.root().path().join(&path)).is_ok()
            || changes.iter().any(|change| change.path == path);
        if is_taken || joined("", &written.path).is_none_or(|plain| plain != path) {
            return inconclusive(format!("`{}` is not a new file of the project's", written.path));
        }
        let hollow = crate::hollow::why(&written.content, &changes);
        let usual: Duration = self.baseline().iter().map(|report| report.duration).sum();
        let check = match CommandCheck::parse(&written.command) {
            Ok(check) => check.untrusted().timeout(PATIENCE.saturating_add(usual)),
            Err(error) => return inconclusive(error.to_string()),
        };

        let novelties = Novelties::of(&changes);
        let asserts = ASSERTING.iter().any(|word| written.content.contains(word));
        let mut trials = Vec::new();
        while trials.len() < 2 {
            let rollback = Rollback::from_original(scratch)?;
            let before = self.run_written(&check, scratch, &path, &written.content).await?;
            rollback.now()?;
            let is_right = |test: &Test| {
                failure::is_real(test, &path) || asserts && novelties.explain(&test.message)
            };
            let trial = match unfit(&before, &is_right) {
                Some(reason) => Trial::Inconclusive { reason },
                None => {
                    let after = self.run_written(&check, scratch, &path, &written.content).await?;
                    decide(&before, &after, &path, &is_right)
                }
            };
            if trials.is_empty() && matches!(trial, Trial::Inconclusive { .. }) {
                return Ok(trial);
            }
            if let Some(reason) = hollow {
                return inconclusive(reason.into());
            }
            trials.push(trial);
        }
        match (trials.pop(), trials.pop()) {
            (Some(Trial::Refutes { .. }), Some(first @ Trial::Refutes { .. })) => Ok(first),
            (Some(second), Some(first)) if first == second => Ok(first),
            _ => inconclusive("it is flaky: it did otherwise when it was run again".into()),
        }
    }

    /// A report on the written tests alone. A script that names none is one test.
    async fn run_written(
        &self,
        check: &CommandCheck,
        scratch: &Scratch,
        path: &str,
        content: &str,
    ) -> Result<Report, Error> {
        let placed = match Placed::new(scratch, path, content) {
            Ok(placed) => placed,
            Err(error) => {
                let outcome =
                    Outcome::Error(format!("`{path}` cannot be written: {}", error.kind()));
                return Ok(Report::new(path, outcome, ""));
            }
        };
        let mut report = self.run(check, scratch, &Scope::default()).await?;
        drop(placed);
        if report.tests.is_empty() && report.has_result() {
            let passed = report.outcome == Outcome::Passed;
            let mut test = Test::new(
                &report.check,
                if passed { TestOutcome::Passed } else { TestOutcome::Failed },
            );
            test.message.clone_from(&report.output);
            report.tests.push(test);
        } else {
            let known = || self.baseline().iter().flat_map(|report| &report.tests);
            report.tests.retain(|test| known().all(|old| old.id != test.id));
        }
        Ok(report)
    }
}

/// Why the run on the original code shows the check to be of no use, if it does.
fn unfit(before: &Report, is_right: &dyn Fn(&Test) -> bool) -> Option<String> {
    if before.outcome.inconclusive().is_some() {
        return Some(format!("on the original code it {}", before.outcome));
    }
    match before.failures().next() {
        None if before.tests.is_empty() => Some("the command runs no new test".into()),
        None => Some("it does not fail on the original code".into()),
        Some(_) if before.failures().any(is_right) => None,
        Some(first) => Some(broken("on the original code it fails for the wrong reason", first)),
    }
}

fn decide(before: &Report, after: &Report, path: &str, is_right: &dyn Fn(&Test) -> bool) -> Trial {
    let inconclusive = |reason| Trial::Inconclusive { reason };
    if after.outcome.inconclusive().is_some() {
        return inconclusive(format!("on the changed code it {}", after.outcome));
    }
    // A test that was not seen before is one of those that could not be built or loaded.
    let failed_rightly = |test: &&Test| match before.tests.iter().find(|old| old.id == test.id) {
        Some(old) => old.is_failure() && is_right(old),
        None => before
            .failures()
            .any(|old| old.outcome == TestOutcome::NotLoaded || old.id == before.check),
    };
    let real = after.failures().filter(failed_rightly).filter(|test| failure::is_real(test, path));
    let mut real = real.peekable();
    let passed = after.tests.iter().filter(|test| test.outcome == TestOutcome::Passed);
    if real.peek().is_some() {
        let sound: Vec<String> = real.chain(passed).map(|test| test.id.clone()).collect();
        return Trial::Refutes { feedback: after.restricted_to(&sound).describe() };
    }
    if let Some(first) = after.failures().next() {
        return inconclusive(broken(
            "on the changed code it fails, and may itself be at fault",
            first,
        ));
    }
    let tests: Vec<String> = passed.filter(failed_rightly).map(|test| test.id.clone()).collect();
    let is_lost = |old: &Test| {
        let is_test = old.outcome == TestOutcome::Failed && old.id != before.check;
        is_test && is_right(old) && !tests.contains(&old.id)
    };
    if tests.is_empty() || before.failures().any(is_lost) {
        return inconclusive("on the changed code its tests are skipped or not run".into());
    }
    Trial::Proves { tests }
}

/// Only the lines that state the error are kept: a traceback quotes code that the writer must not see.
fn broken(what: &str, test: &Test) -> String {
    let lines = test.message.lines().map(|line| line.strip_prefix("E   ").unwrap_or(line).trim());
    let errors: Vec<&str> = lines.filter(|line| failure::states_error(line)).collect();
    let said = if errors.is_empty() { String::new() } else { format!(":\n{}", errors.join("\n")) };
    format!("{what}{}", excerpt(&said, MOST_REASON_BYTES))
}

/// A file that is removed on drop, with the folders made for it. Snapshots would miss an ignored one.
struct Placed {
    file: PathBuf,
    /// Innermost first.
    folders: Vec<PathBuf>,
}

impl Placed {
    fn new(scratch: &Scratch, path: &str, content: &str) -> io::Result<Self> {
        let file = scratch.root().resolve(path).map_err(io::Error::other)?;
        let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists());
        let folders: Vec<PathBuf> = missing.map(PathBuf::from).collect();
        folders.iter().rev().try_for_each(fs::create_dir)?;
        let mut handle = fs::File::create_new(&file)?;
        let placed = Self { file, folders };
        io::Write::write_all(&mut handle, content.as_bytes())?;
        Ok(placed)
    }
}

impl Drop for Placed {
    fn drop(&mut self) {
        // What cannot be removed here shows in the patch, where the next assessment judges it.
        let _ = fs::remove_file(&self.file);
        let _ = self.folders.iter().try_for_each(fs::remove_dir);
    }
}
