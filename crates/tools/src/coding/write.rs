//! The one way in which the tools change files.

use jig_edit::workspace::Workspace;
use jig_edit::{Action, Edit, FileEdit, Operation, Plan, Reason, Reply};
use jig_files::Undo;

use super::access::file_error;
use super::view::plain_row;
use super::{Workbench, lock, stale};
use crate::{Call, Error, ErrorKind};

/// What `edit_file` offers for text that is in several places.
pub(super) const WAYS_TO_CHOOSE: &str =
    "\nOr add \"line\": NUMBER to choose one, or \"replace_all\": true";

impl Workbench {
    /// Carries out all of `operations` or none, and says what the files now hold.
    pub(super) fn apply(
        &self,
        mut operations: Vec<Operation>,
        call: &Call,
    ) -> Result<String, Error> {
        let mut names = Vec::new();
        for operation in &mut operations {
            names.push(self.admit(operation).map_err(unchanged)?);
        }
        let workspace = Workspace::new(self.root.clone()).gates(self.gates.clone());
        let preview = workspace.preview(&Reply::from(operations.clone()));
        let preview = preview.map_err(|error| self.refusal(&error))?;
        let plan = preview.plan().clone();
        let paths = || plan.files().iter().flat_map(|it| it.old_path.iter().chain(&it.new_path));
        paths().try_for_each(|path| self.access.check(path)).map_err(unchanged)?;

        let mut drifts = Vec::new();
        for file in plan.files() {
            let Some(name) = &file.old_path else { continue };
            let Some(drift) = self.drift(name) else { continue };
            let own = operations.iter().zip(&names).filter(|(_, other)| *other == name);
            let own = own.map(|(operation, _)| Operation::new(name, operation.action.clone()));
            if stale::is_misled(name, &drift, own.collect(), &file.edit) {
                return Err(self.stale(name, &drift));
            }
            drifts.push((name, Edit::between(drift.old_text(), file.edit.new_text())));
        }
        self.commit(paths().map(String::as_str), call, || preview.commit())?;
        Ok(self.report(&plan, &drifts))
    }

    /// Checks the paths of an operation before any file is read, since a refusal quotes the file.
    fn admit(&self, operation: &mut Operation) -> Result<String, Error> {
        let name = self.permitted(&operation.path)?;
        operation.path = self.spelled(&operation.path);
        if let Action::Rename { to } = &mut operation.action {
            self.permitted(to)?;
            *to = self.spelled(to);
        }
        let exists = |path: &str| self.root.resolve(path).is_ok_and(|path| path.is_file());
        if operation.action.hunk().is_some() && !exists(&name) {
            // The engine forgives leading parts that are too many, such as a diff's `a/`.
            let starts = operation.path.match_indices(['/', ' ']).map(|(at, _)| at + 1);
            let mut tails = starts.filter_map(|at| operation.path.get(at..));
            if let Some(tail) = tails.clone().find(|tail| exists(tail)) {
                tails.try_for_each(|it| {
                    if exists(it) { self.permitted(it).map(drop) } else { Ok(()) }
                })?;
                return self.permitted(tail);
            }
        }
        Ok(name)
    }

    /// Writes, unless a patch could not hold the change: checks would see it, and the user would
    /// not get it.
    pub(super) fn commit<'a>(
        &self,
        mut paths: impl Iterator<Item = &'a str>,
        call: &Call,
        write: impl FnOnce() -> Result<Undo, jig_files::Error>,
    ) -> Result<(), Error> {
        let scratch = self.workshop.as_ref().map(|it| &it.scratch);
        let before = scratch.map(|scratch| scratch.snapshot()).transpose()?;
        if call.is_cancelled() {
            return Err(Error::of(ErrorKind::Cancelled, "nothing changed: the call was cancelled"));
        }
        let undo = write().map_err(file_error)?;
        let Some((scratch, before)) = scratch.zip(before) else { return Ok(()) };
        let patch = scratch.snapshot().and_then(|after| scratch.patch_between(&before, &after));
        let problem = match patch {
            Err(error) => error.into(),
            Ok(patch) => {
                let is_held = |path: &str| patch.files().iter().any(|file| file.path() == path);
                let Some(path) = paths.find(|path| !is_held(path)) else { return Ok(()) };
                let why = format!("the project ignores {path}, so no patch can hold it");
                Error::refused(format!("{why}. Use another file")).because("ignored")
            }
        };
        undo.apply().map_err(file_error)?;
        Err(unchanged(problem))
    }

    /// The changed lines of a file, which the model is from now on taken to know.
    pub(super) fn tell_of(&self, name: &str, edit: &Edit) -> String {
        let (excerpt, lines) = (edit.excerpt(), Vec::from_iter(edit.new_text().lines()));
        let is_whole =
            |(number, text): &(usize, &str)| lines.get(number.wrapping_sub(1)) == Some(text);
        let shown =
            excerpt.lines().filter_map(plain_row).filter(is_whole).map(|(number, _)| number);
        lock(&self.seen).tell(name, edit.new_text(), shown);
        if excerpt.is_empty() { "[empty file]\n".into() } else { self.view.restyled(&excerpt) }
    }

    fn report(&self, plan: &Plan, drifts: &[(&String, Edit)]) -> String {
        let mut report = String::new();
        for file in plan.files() {
            let drift = drifts.iter().find(|(name, _)| Some(*name) == file.old_path.as_ref());
            report += &self.describe(file, drift.map(|(_, since_read)| since_read));
            report.extend(file.warnings.iter().map(|warning| format!("Warning: {warning}\n")));
        }
        report.trim_end_matches('\n').to_owned()
    }

    fn describe(&self, file: &FileEdit, since_read: Option<&Edit>) -> String {
        let (path, edit) = (file.path(), &file.edit);
        if let Some(old) = file.old_path.as_ref().filter(|_| file.old_path != file.new_path) {
            lock(&self.seen).forget(old);
        }
        let done = match (&file.old_path, &file.new_path) {
            (_, None) => return format!("Deleted {path}.\n"),
            (None, _) => {
                lock(&self.seen).tell(path, edit.new_text(), []);
                return format!("Created {path}, {} line(s).\n", edit.new_text().lines().count());
            }
            (Some(old), _) if old != path => format!("Renamed {old} to {path}"),
            _ => format!("Edited {path}"),
        };
        if edit.changes().is_empty() {
            return format!("{done}.\n");
        }
        let slips: Vec<String> = file.recovered.iter().map(ToString::to_string).collect();
        let slips = match slips.join(", ").as_str() {
            "" => String::new(),
            slips => format!(" (recovered from {slips})"),
        };
        let mut report = format!("{done}{slips}. It now reads:\n{}", self.tell_of(path, edit));
        if let Some(since_read) = since_read {
            let news = self.tell_of(path, since_read);
            let is_new = |row: &&str| !report.split_inclusive('\n').any(|shown| shown == *row);
            let news: String = news.split_inclusive('\n').filter(is_new).collect();
            let colon = if news.is_empty() { "." } else { ":" };
            report += &format!("It had also changed since you read it{colon}\n{news}");
        }
        report
    }

    /// jig-edit's refusal, with what these tools can add to it.
    pub(super) fn refusal(&self, error: &jig_edit::Error) -> Error {
        let name = error.path().and_then(|path| self.root.relative(path).ok());
        if let Some(name) = &name {
            if let Err(closed) = self.access.check(name) {
                return unchanged(closed);
            }
            let is_misplaced = !matches!(error.reason(), Reason::Gate(_) | Reason::File { .. });
            if let Some(drift) = self.drift(name).filter(|_| is_misplaced) {
                return self.stale(name, &drift);
            }
        }
        let message = self.view.restyled(&error.to_string()).trim_end().to_owned();
        let refused = match error.reason() {
            Reason::NoEdit | Reason::CutShort | Reason::Malformed { .. } => {
                Error::malformed(message)
            }
            Reason::Ambiguous { .. } => Error::refused(message + WAYS_TO_CHOOSE),
            Reason::Gate(objection) => {
                let cause = format!("gate_{}", objection.kind.as_str());
                return Error::refused(message).because(cause);
            }
            _ => Error::refused(message),
        };
        refused.because(error.code())
    }
}

pub(super) fn unchanged(error: Error) -> Error {
    error.reworded(|why| format!("nothing changed: {why}"))
}
