//! The first message of a conversation.

use std::collections::BTreeSet;
use std::time::Duration;

use jig_verify::{Outcome, Report};

use super::{Seat, Team};
use crate::prompts::Prompt;
use crate::{Error, Job};

/// Finding the suspect lines takes another, slower run of the check.
const QUICK_CHECK: Duration = Duration::from_secs(15);
const SUSPECTS_SHOWN: usize = 8;
const MOST_NOTED_FILES: usize = 16;
const MOST_DIFF_BYTES: usize = 16_000;

/// The code comes first and the task last, where a weak model heeds it most.
pub(super) struct Briefing {
    code: String,
    pub(super) checks: String,
    changes: String,
    notes: Vec<String>,
    task: String,
}

impl Briefing {
    /// The task, the job's notes, and the changes so far or else the checks' first results.
    pub(super) fn without_code(job: &Job) -> Result<Self, Error> {
        let changes = changes(job)?;
        let results = job.verifier().baseline().iter().filter(|_| changes.is_empty());
        Ok(Self {
            code: String::new(),
            checks: results.map(Report::describe).collect::<Vec<_>>().join("\n\n"),
            changes,
            notes: job.notes().to_vec(),
            task: job.goal().to_owned(),
        })
    }

    /// As above, with the code that the model in `seat` is likely to need.
    pub(super) async fn new(job: &Job, team: &Team, seat: Seat) -> Result<Self, Error> {
        let failed = job.verifier().baseline().iter().filter(|it| it.outcome == Outcome::Failed);
        // The ranking heeds a path most in the first line, even that of a test or of declarations.
        let (title, rest) = job.goal().trim_start().split_once('\n').unwrap_or((job.goal(), ""));
        let title = [title].into_iter().chain(files_in_notes(job)).collect::<Vec<_>>().join(" ");
        let mut query = vec![title, rest.to_owned()];
        query.extend(failed.map(Report::describe).chain(job.notes().iter().cloned()));
        if job.verifier().first_failure().is_some_and(|report| report.duration < QUICK_CHECK) {
            // An assertion often shares no word with the code that fails it.
            query
                .extend(job.suspects().await?.iter().take(SUSPECTS_SHOWN).map(ToString::to_string));
        }
        let code = job.relevant_code(&query.join("\n"), team.code_tokens(seat));
        Ok(Self { code, ..Self::without_code(job)? })
    }

    pub(super) fn note(mut self, note: String) -> Self {
        self.notes.push(note);
        self
    }

    /// Leaves out what others have said, for a model that must make up its own mind.
    pub(super) fn without_notes(self) -> Self {
        Self { notes: Vec::new(), ..self }
    }

    pub(super) fn render(&self, team: &Team, advice: &str) -> String {
        let Self { code, checks, changes, notes, task } = self;
        let values = [
            ("code", &**code),
            ("checks", checks),
            ("changes", changes),
            ("notes", &notes.join("\n\n")),
            ("task", task),
            ("advice", advice),
        ];
        team.say(Prompt::Task, &values)
    }
}

/// The files that the latest note names, as a plan or a first look does.
fn files_in_notes(job: &Job) -> BTreeSet<&str> {
    let note = job.notes().last().map_or("", String::as_str);
    let words = note.split(|c: char| c.is_whitespace() || "`'\",:;()".contains(c));
    let paths = words.map(|it| it.trim_end_matches('.')).filter(|it| it.contains('.'));
    let is_file = |path: &&str| job.scratch().root().resolve(path).is_ok_and(|it| it.is_file());
    paths.filter(is_file).take(MOST_NOTED_FILES).collect()
}

/// The present diff. One that has to be cut still names every file.
pub(super) fn changes(job: &Job) -> Result<String, Error> {
    let patch = job.patch()?;
    let mut diff = format!("{patch:#}");
    if diff.len() > MOST_DIFF_BYTES {
        diff.truncate(diff.floor_char_boundary(MOST_DIFF_BYTES));
        let paths: Vec<_> = patch.files().iter().map(|it| it.path().to_string_lossy()).collect();
        let mut paths = paths.join(", ");
        paths.truncate(paths.floor_char_boundary(MOST_DIFF_BYTES / 4));
        diff += &format!("\n[cut here; the changed files are {paths}]");
    }
    Ok(diff)
}
