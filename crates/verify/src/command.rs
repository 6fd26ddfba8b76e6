use std::time::Duration;

use async_trait::async_trait;
use jig_sandbox::internal::written_as;
use jig_sandbox::{Command, Exit, Sandbox, Scratch, excerpt};

use crate::runners::{Results, cargo, go, jest, junit, nextest, node, python};
use crate::runners::{steady, steady_output};
use crate::{Check, Error, Outcome, Report, Scope, Test, TestOutcome, blocked, unstarted};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const MOST_OUTPUT_BYTES: usize = 3_000;
/// How jest, vitest and nextest say that they found nothing.
const NO_TESTS: &[&str] =
    &["No tests found, exiting", "No test files found, exiting", "error: no tests to run"];
const SHELL_OPERATORS: &[&str] = &["&&", "||", ";", "&", "|", ">", ">>", "<", "2>&1"];

/// A command line as a check. It passes if it exits with 0; pytest, unittest, `cargo test`, nextest,
/// `go test`, jest, vitest, Node's runner and any JUnit XML that it writes are also read test by
/// test, even when a script starts them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandCheck {
    line: String,
    variables: Vec<(String, String)>,
    program: String,
    arguments: Vec<String>,
    timeout: Duration,
    is_trusted: bool,
}

impl CommandCheck {
    /// Splits `line` into words as a shell would. It is run without one, though leading
    /// `NAME=value` words set variables.
    pub fn parse(line: &str) -> Result<Self, Error> {
        let unusable = |reason: String| Error::Unusable { check: line.to_owned(), reason };
        let words = shell_words::split(line).map_err(|error| unusable(error.to_string()))?;
        let is_unquoted = |word: &&String| line.split_whitespace().any(|bare| bare == *word);
        if let Some(word) =
            words.iter().filter(is_unquoted).find(|word| SHELL_OPERATORS.contains(&word.as_str()))
        {
            return Err(unusable(format!(
                "`{word}` needs a shell. Give each command as a check of its own, or use sh -c '...'"
            )));
        }
        let uses_env =
            matches!(&words[..], [env, next, ..] if env == "env" && assignment(next).is_some());
        let words = &words[usize::from(uses_env)..];
        let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let [program, arguments @ ..] = &words[variables.len()..] else {
            return Err(unusable("it names no program".into()));
        };
        Ok(Self {
            line: line.trim().to_owned(),
            variables,
            program: program.clone(),
            arguments: arguments.to_vec(),
            timeout: DEFAULT_TIMEOUT,
            is_trusted: true,
        })
    }

    /// Sets how long one run may take. The default is ten minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Marks it as a model's command, which the sandbox's policy may refuse.
    pub(crate) fn untrusted(self) -> Self {
        Self { is_trusted: false, ..self }
    }

    fn command(&self, scope: &Scope) -> Command {
        let timeout = scope.timeout.map_or(self.timeout, |timeout| timeout.min(self.timeout));
        let arguments = cargo::arguments(&self.program, &self.arguments, scope);
        let arguments = nextest::arguments(&self.program, arguments, scope);
        let command = Command::new(&self.program)
            .with_args(go::arguments(&self.program, arguments, scope))
            .with_env("RUST_BACKTRACE", if scope.brief { "0" } else { "1" })
            .with_timeout(timeout);
        let command =
            if self.is_trusted { command.trusted() } else { written_as(command, &self.line) };
        self.variables.iter().fold(command, |command, (name, value)| command.with_env(name, value))
    }

    fn may_run_several(&self) -> bool {
        !["python", "pytest", "jest", "vitest"].iter().any(|name| {
            self.program.rsplit('/').next().is_some_and(|program| program.starts_with(name))
        }) || self.arguments.first().is_some_and(|script| script.ends_with(".py"))
    }

    fn unusable(&self, reason: impl ToString) -> Error {
        Error::Unusable { check: self.line.clone(), reason: reason.to_string() }
    }
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name.to_owned(), value.to_owned()))
}

#[async_trait]
impl Check for CommandCheck {
    fn name(&self) -> &str {
        &self.line
    }

    async fn run(
        &self,
        sandbox: &dyn Sandbox,
        scratch: &Scratch,
        scope: &Scope,
    ) -> Result<Report, Error> {
        use jig_sandbox::Error::{NotAllowed, NotExecutable, ProgramNotFound};

        let probe = python::Probe::install(scratch, scope)?;
        let command = go::attach(nextest::attach(self.command(scope)), scratch);
        let command = jest::attach(probe.attach(command, scratch), probe.folder(), scratch)?;
        let xml = junit::Written::so_far(scratch);
        let output = match sandbox.run(scratch, &command).await {
            Err(error @ (ProgramNotFound { .. } | NotExecutable { .. } | NotAllowed { .. })) => {
                return Err(self.unusable(error));
            }
            other => other?,
        };
        let text = steady(&output.text, scratch);
        let shown = excerpt(&steady_output(&text), MOST_OUTPUT_BYTES).to_string();
        let shown = format!("{shown}\n[{}]", output.exit);
        let mut report = Report::new(&self.line, Outcome::Failed, shown.trim_start());
        report.duration = output.duration;

        let python_ran = probe.read(scratch, &mut report);
        let by_jest = jest::read(probe.folder(), scratch);
        let was_probed = python_ran || by_jest.is_some();
        report.tests.extend(by_jest.into_iter().flatten());
        // What a probed runner prints may quote other runners, in the output of a failed test.
        let printed = if was_probed && !self.may_run_several() {
            Results::default()
        } else {
            read_printed(&text, scratch)
        };
        // What was only left out of the scope has no result, though nextest calls it skipped.
        let is_left_out = |test: &Test| {
            let is_wanted = scope.only.is_empty() || scope.only.contains(&test.id);
            test.outcome == TestOutcome::Skipped && !is_wanted
        };
        report.tests.extend(printed.tests.into_iter().filter(|test| !is_left_out(test)));
        if report.tests.is_empty() {
            report.tests = xml.since(scratch, &text);
        }

        if let Some(reason) = unstarted::reason(&self.arguments, output.exit, &text, &report.tests)
        {
            return Err(self.unusable(reason));
        }
        // pytest and unittest exit with 5 when they find nothing; older unittests exit with 0.
        let found_nothing = report.tests.is_empty() && was_probed;
        let says_so = || NO_TESTS.iter().any(|words| text.contains(words));
        report.outcome = match output.exit {
            Exit::TimedOut => Outcome::Error("it timed out".into()),
            Exit::Code(0 | 5) if found_nothing => Outcome::Error("it ran no tests".into()),
            Exit::Code(1..) if report.tests.is_empty() && says_so() => {
                Outcome::Error("it ran no tests".into())
            }
            Exit::Code(0) if report.failures().next().is_none() && !printed.is_cut_short => {
                Outcome::Passed
            }
            _ => Outcome::Failed,
        };
        blocked::mark(&mut report, &output.text, sandbox, scratch);
        Ok(report)
    }
}

fn read_printed(text: &str, scratch: &Scratch) -> Results {
    let (mut all, rest) = nextest::read(text);
    for one in [cargo::read(&rest), go::read(&rest, scratch), node::read(&rest, scratch.root())] {
        all.tests.extend(one.tests);
        all.is_cut_short |= one.is_cut_short;
    }
    all
}
