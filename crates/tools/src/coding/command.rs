//! `run_command` and `run_checks`.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use jig_sandbox::{Command, Exit, Scratch, Snapshot};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Workbench, Workshop, lock};
use crate::{Call, Error, ErrorKind, names};

const MOST_BYTES: usize = 6_000;
const MOST_KEPT_OUTPUTS: usize = 16;
/// Kept output is wrapped to this width, so that paging reaches all of it.
const KEPT_LINE_BYTES: usize = 1_000;
const OUTPUT_PREFIX: &str = "output:";
/// Models write for Bash (`source`, `[[`, `<(...)`), and on many systems `sh` is something less.
const PREFER_BASH: &str =
    r#"command -v bash > /dev/null && exec bash --norc -c "$0" bash; eval "$0""#;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(alias = "cmd")]
    command: String,
    /// Not offered, and not to be ignored: `rm -r build` would run in the wrong folder.
    #[serde(alias = "workdir", alias = "working_directory", alias = "directory", alias = "dir")]
    #[schemars(skip)]
    cwd: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NoArguments {}

/// The whole of the latest outputs that were cut, by name.
pub(super) type Outputs = VecDeque<(String, Arc<str>)>;

pub(super) async fn run(
    bench: &Workbench,
    workshop: &Workshop,
    Arguments { command, cwd }: Arguments,
) -> Result<String, Error> {
    if command.trim().is_empty() {
        return Err(Error::malformed("the command is empty").because("arguments"));
    }
    let has_shell = workshop.sandbox.has_shell();
    if cwd.is_some_and(|folder| !matches!(&*bench.spelled(&folder), "" | "." | "./")) {
        let advice = if has_shell { "Begin with `cd FOLDER &&`" } else { "Give paths from there" };
        let message = format!("not run: commands start in the project's root. {advice}");
        return Err(Error::malformed(message).because("arguments"));
    }
    let command = match has_shell {
        true => Command::shell(PREFER_BASH).with_args([command]),
        false => Command::shell(command),
    };
    let command = command.with_timeout(bench.command_timeout);
    match execute(bench, workshop, &command, MOST_BYTES).await? {
        (exit, report) if exit.success() => Ok(report),
        (Exit::TimedOut, report) => Err(Error::of(ErrorKind::TimedOut, report)),
        (_, report) => Err(Error::new(report).because("exit")),
    }
}

/// A check that fails is what the reviewer asked to know, so it is no error.
pub(super) async fn run_checks(
    bench: &Workbench,
    workshop: &Workshop,
    call: &Call,
) -> Result<String, Error> {
    let _unwritten = Rollback { to: workshop.scratch.snapshot()?, scratch: &workshop.scratch };
    let share = (MOST_BYTES / bench.checks.len().max(1)).max(MOST_BYTES / 4);
    let mut reports = Vec::new();
    for check in &bench.checks {
        let words = [check.program()].into_iter().chain(check.args().iter().map(|it| &**it));
        let line = Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" ");
        let line = names::shortened(&workshop.scratch.relativize(&line), 200);
        call.progress(&line);
        let report = match execute(bench, workshop, &check.clone().trusted(), share).await {
            Ok((_, report)) => report,
            Err(error) => {
                format!("[could not run: {}]", workshop.scratch.relativize(&error.to_string()))
            }
        };
        reports.push(format!("$ {line}\n{report}"));
    }
    Ok(reports.join("\n"))
}

/// Undoes what checks write, as a formatter does, even if they are cancelled.
struct Rollback<'a> {
    scratch: &'a Scratch,
    to: Snapshot,
}

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        // Whatever could not be undone shows in the patch, where it is judged.
        let _ = self.scratch.restore(&self.to);
    }
}

async fn execute(
    bench: &Workbench,
    Workshop { scratch, sandbox }: &Workshop,
    command: &Command,
    most_bytes: usize,
) -> Result<(Exit, String), Error> {
    let output = sandbox.run(scratch, command).await.map_err(|error| match error {
        jig_sandbox::Error::NotAllowed { ref grant, .. } => {
            let flag = grant.as_ref().map(|it| format!("\n[the user can allow it with {it}]"));
            Error::refused(format!("{error}{}", flag.unwrap_or_default())).because("command")
        }
        other => other.into(),
    })?;
    let grant = (!output.exit.success()).then(|| sandbox.missing_grant(scratch, &output.text));
    let text = bench.redacted(scratch.relativize(&output.text));
    let mut report = vec![jig_sandbox::excerpt(&text, most_bytes)];
    if text.trim_end().len() > most_bytes {
        let (name, lines) = bench.keep_output(&text);
        report.push(format!("[cut; read_file with path \"{name}\" shows all {lines} lines]"));
    }
    report.extend(grant.flatten().map(|grant| {
        let grant = scratch.relativize(&grant.to_string());
        format!("[the sandbox seems to have blocked this. Do without, or tell the user it needs {grant}]")
    }));
    report.push(match output.exit {
        Exit::TimedOut => format!("[timed out after {:?}]", command.timeout()),
        exit => format!("[{exit}]"),
    });
    report.retain(|part| !part.is_empty());
    Ok((output.exit, report.join("\n")))
}

impl Workbench {
    /// The name comes from the text, not from a counter that a resumed run would start again.
    fn keep_output(&self, text: &str) -> (String, usize) {
        let mut wrapped = String::with_capacity(text.len());
        for mut line in text.trim_end().lines() {
            loop {
                let (start, rest) = line.split_at(line.floor_char_boundary(KEPT_LINE_BYTES));
                wrapped.extend([start, "\n"]);
                line = rest;
                if line.is_empty() {
                    break;
                }
            }
        }
        let mut hasher = DefaultHasher::new();
        wrapped.hash(&mut hasher);
        let name = format!("{OUTPUT_PREFIX}{:06x}", hasher.finish() & 0xFF_FFFF);
        let (mut outputs, lines) = (lock(&self.outputs), wrapped.lines().count());
        outputs.retain(|(other, _)| *other != name);
        outputs.push_front((name.clone(), wrapped.into()));
        outputs.truncate(MOST_KEPT_OUTPUTS);
        (name, lines)
    }

    /// The output that `path` names. Nothing if it is an ordinary path.
    pub(super) fn kept_output(&self, path: &str) -> Option<Result<Arc<str>, Error>> {
        let key = path.strip_prefix(OUTPUT_PREFIX).filter(|_| self.workshop.is_some())?;
        let kept = lock(&self.outputs).iter().find(|(name, _)| name == path).map(|it| it.1.clone());
        let gone =
            || Error::new("that output is not kept. Run the command again").because("missing");
        key.chars().all(|digit| digit.is_ascii_hexdigit()).then(|| kept.ok_or_else(gone))
    }
}
