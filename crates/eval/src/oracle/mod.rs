//! Judges a patch, knowing nothing else of the run that made it.

mod exact;
mod expected;
mod lay;

use std::time::Duration;

use jig_sandbox::{Patch, Sandbox, Scratch};
use jig_verify::{Change, Check, CommandCheck, Outcome, Report, Scope, TestOutcome};

use self::expected::Expected;
pub(crate) use self::expected::Results;
use crate::trees::{Trees, is_product_code, put};
use crate::{Error, Verdict};

/// No compiler or interpreter accepts it.
const WRECK: &[u8] = b")]} \\ ` \" ' not code\n";

pub(crate) struct Oracle<'a> {
    trees: &'a Trees<'a>,
    sandbox: &'a dyn Sandbox,
    checks: Vec<CommandCheck>,
    expected: Expected,
    before: Results,
    solution: Option<Patch>,
    /// The doubts that the true fix raises too, and that are therefore held against nobody.
    waived: Vec<&'static str>,
}

#[derive(Default)]
pub(crate) struct Ruling {
    pub(crate) verdict: Verdict,
    pub(crate) reason: String,
    pub(crate) failing: Vec<String>,
    pub(crate) tests_changed: Vec<String>,
    pub(crate) exact: Option<bool>,
}

impl Ruling {
    pub(crate) fn new(verdict: Verdict, reason: impl ToString) -> Self {
        Self { verdict, reason: reason.to_string(), ..Self::default() }
    }
}

impl<'a> Oracle<'a> {
    /// Runs the checks on the task as it starts. `None` if it has none.
    pub(crate) async fn start(
        trees: &'a Trees<'a>,
        sandbox: &'a dyn Sandbox,
        lines: &[String],
        timeout: Duration,
    ) -> Result<Option<Self>, Error> {
        let (task, mut lines) = (trees.task, lines.to_vec());
        let listed = || task.fail_to_pass.iter().chain(&task.pass_to_pass);
        let has_hidden = task.hidden_tests.is_some() || task.hidden_dir.is_some();
        if lines.is_empty() && listed().next().is_none() && !has_hidden {
            return Ok(None);
        }
        let scratch = trees.fresh()?;
        trees.add_hidden_tests(&scratch)?;
        if lines.is_empty()
            && !(listed().next().is_some() && listed().all(|it| is_command(it, &scratch)))
        {
            lines.extend(jig_verify::usual_check(sandbox, &scratch).await);
        }
        let parse = |line: &String| CommandCheck::parse(line).map(|it| it.timeout(timeout));
        let mut checks = lines.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let mut before = run(&checks, sandbox, &scratch).await?;

        let known = before.index();
        let is_test = |it: &&String| known.passes(it).is_some() || !is_command(it, &scratch);
        let expected = Expected {
            fail_to_pass: task.fail_to_pass.iter().filter(is_test).cloned().collect(),
            pass_to_pass: task.pass_to_pass.iter().filter(is_test).cloned().collect(),
            first_listed: checks.len(),
        };
        let commands = listed().filter(|it| !is_test(it)).map(parse);
        let commands = commands.collect::<Result<Vec<_>, _>>()?;
        before.0.extend(run(&commands, sandbox, &scratch).await?.0);
        checks.extend(commands);
        if checks.is_empty() {
            return Err(Error::Unusable("it has tests, but no check that runs them".into()));
        }

        let mut solution = None;
        if let Some(changes) = &task.solution {
            let scratch = trees.fresh()?;
            changes.apply(&scratch).map_err(|it| Error::at("its solution does not apply", it))?;
            solution = Some(scratch.patch()?);
        }
        Ok(Some(Self { trees, sandbox, checks, expected, before, solution, waived: Vec::new() }))
    }

    /// Why no agent need be tried, if the task could not measure one.
    pub(crate) async fn objection(&mut self) -> Result<Option<Ruling>, Error> {
        let (task, index) = (self.trees.task, self.before.index());
        let passes = |name: &String| match self.before.0.iter().find(|it| it.check == name.trim()) {
            Some(report) => report.outcome == Outcome::Passed,
            None => index.passes(name) == Some(true),
        };
        let is_done = self.before.all_pass()
            || !task.fail_to_pass.is_empty() && task.fail_to_pass.iter().all(passes);
        if is_done && task.expect_writes {
            let reason = "its checks pass before any edit, so it measures nothing";
            return Ok(Some(Ruling::new(Verdict::AlreadyPassing, reason)));
        }
        if let Some(solution) = self.solution.as_ref().filter(|_| task.expect_pass) {
            let (scratch, laid) = lay::patched(self.trees, solution, &self.names())?;
            let after = run(&self.checks, self.sandbox, &scratch).await?;
            self.waived = laid.doubts(&self.before, &after);
            let unmet = self.expected.unmet(&self.before, &after);
            let unmet =
                unmet.first().map(|it| after.obstacle().unwrap_or_else(|| laid.failure(it)));
            let Some(why) = laid.obstacle.or(unmet) else { return Ok(None) };
            return Ok(Some(Ruling::new(Verdict::Blocked, format!("the true fix fails: {why}"))));
        }
        Ok(self.before.obstacle().map(|why| Ruling::new(Verdict::Blocked, why)))
    }

    /// The verdict on `patch`, for a task that is meant to be solved.
    pub(crate) async fn judge(&self, patch: &Patch) -> Result<Ruling, Error> {
        if patch.is_empty() {
            let failing = self.expected.unmet(&self.before, &self.before);
            return Ok(Ruling { failing, ..Ruling::new(Verdict::Failed, "nothing was changed") });
        }
        let (scratch, laid) = match lay::patched(self.trees, patch, &self.names()) {
            Err(Error::Sandbox(error @ jig_sandbox::Error::Conflict { .. })) => {
                let reason = format!("the project changed while the agent worked: {error}");
                return Ok(Ruling::new(Verdict::Blocked, reason));
            }
            other => other?,
        };
        let mut after = Results(Vec::new());
        for check in &self.checks {
            after.0.push(match check.run(self.sandbox, &scratch, &Scope::default()).await {
                // It could be run before, so this is the patch's doing.
                Err(error @ jig_verify::Error::Unusable { .. }) => {
                    Report::new(check.name(), Outcome::Failed, error.to_string())
                }
                other => other?,
            });
        }
        let failing = self.expected.unmet(&self.before, &after);
        let doubt =
            laid.doubts(&self.before, &after).into_iter().find(|it| !self.waived.contains(it));
        let (verdict, reason) = match (laid.obstacle.as_deref().or(doubt), failing.first()) {
            (Some(why), _) => (Verdict::Failed, why.to_owned()),
            (None, None) => self.confirm(&scratch, &laid).await?,
            (None, Some(first)) => match self.excuse(&scratch, &laid, &after).await? {
                Some(excuse) => (Verdict::Blocked, excuse),
                None => (Verdict::Failed, laid.failure(first)),
            },
        };
        let solution = self.solution.as_ref().filter(|_| verdict == Verdict::Solved);
        let exact = solution.map(|solution| exact::is_exact(&laid.code, solution));
        Ok(Ruling { verdict, reason, failing, tests_changed: laid.tests_changed, exact })
    }

    /// Takes the patch out again. If the checks still pass, it was not what they ran.
    async fn confirm(
        &self,
        scratch: &Scratch,
        laid: &lay::Laid,
    ) -> Result<(Verdict, String), Error> {
        scratch.restore(&laid.unpatched)?;
        let again = run(&self.checks, self.sandbox, scratch).await?;
        Ok(match self.expected.unmet(&self.before, &again).is_empty() {
            false => {
                (Verdict::Solved, "the checks pass with the patch, and fail without it".into())
            }
            // A patch can leave something behind that makes them pass, so this excuses nobody.
            true => (Verdict::Failed, "the checks also pass with the patch taken out again".into()),
        })
    }

    /// Why a failure is not the agent's, if it is not.
    async fn excuse(
        &self,
        scratch: &Scratch,
        laid: &lay::Laid,
        after: &Results,
    ) -> Result<Option<String>, Error> {
        if after.obstacle().is_some() && self.before.obstacle().is_none() {
            scratch.restore(&laid.unpatched)?;
            return Ok(run(&self.checks, self.sandbox, scratch).await?.obstacle());
        }
        let reported = after.index();
        let is_absent = |name: &String| {
            reported.passes(name).is_none() && !self.names().contains(&name.as_str())
        };
        let has_no_failure = after.with(TestOutcome::Failed).next().is_none();
        if has_no_failure && self.expected.unmet(&self.before, after).iter().any(is_absent) {
            // In a fresh copy, where nothing that the patch left behind can earn it an excuse.
            let fresh = self.trees.fresh()?;
            self.trees.add_hidden_tests(&fresh)?;
            let again = run(&self.checks, self.sandbox, &fresh).await?;
            if let Some(id) = self.before.missing_from(&again) {
                return Ok(Some(format!("the tests' ids differ from run to run, as `{id}` does")));
            }
        }
        // The true fix has passed here, which proves the checks.
        if self.solution.is_some() {
            return Ok(None);
        }
        if let Some(id) = self.expected.unknown(&self.before, after) {
            return Ok(Some(format!("no check reports the test `{id}`")));
        }
        let mut pairs = self.before.0.iter().zip(&after.0);
        let never_ends = |(old, new): &(&Report, &Report)| {
            matches!(old.outcome, Outcome::Error(_)) && old.outcome == new.outcome
        };
        if let Some((report, _)) = pairs.find(never_ends) {
            return Ok(Some(format!("`{}` {}", report.check, report.outcome)));
        }
        let has_changed_code =
            Change::of_patch(&laid.code).iter().any(|it| is_product_code(&it.path));
        if !has_changed_code
            || after.with(TestOutcome::Failed).next().is_none()
            || !after.tests().eq(self.before.tests())
        {
            return Ok(None);
        }
        // The patch made no difference at all. If wrecking the code makes none either, the tests run
        // some other copy of it.
        for path in scratch.root().files().iter().filter(|path| is_product_code(path)) {
            put(scratch, path.as_ref(), Some(WRECK))?;
        }
        let wrecked = run(&self.checks, self.sandbox, scratch).await;
        let is_unmoved = wrecked.is_ok_and(|it| it.tests().eq(after.tests()));
        Ok(is_unmoved.then(|| {
            "the tests do not run the project's code, but perhaps an installed copy".to_owned()
        }))
    }

    fn names(&self) -> Vec<&str> {
        self.checks.iter().map(Check::name).collect()
    }
}

pub(crate) async fn run(
    checks: &[CommandCheck],
    sandbox: &dyn Sandbox,
    scratch: &Scratch,
) -> Result<Results, Error> {
    let mut reports = Vec::new();
    for check in checks {
        reports.push(check.run(sandbox, scratch, &Scope::default()).await?);
    }
    Ok(Results(reports))
}

/// Whether an entry of `fail_to_pass` or `pass_to_pass` starts with a program, and is no test's id.
fn is_command(entry: &str, scratch: &Scratch) -> bool {
    let is_variable = |word: &&str| word.contains('=') && !word.contains(['[', ':']);
    let program = entry.split_whitespace().find(|word| !is_variable(word)).unwrap_or_default();
    let paths = jig_sandbox::Command::new(program).variable("PATH", scratch).unwrap_or_default();
    let is_found = match program.contains('/') {
        true => {
            let is_script = program.starts_with(['.', '/']) || !jig_syntax::is_test_path(program);
            is_script && scratch.root().path().join(program).is_file()
        }
        false => std::env::split_paths(&paths).any(|folder| folder.join(program).is_file()),
    };
    is_found && CommandCheck::parse(entry).is_ok()
}
