//! The faults that need no model.

use std::collections::BTreeSet;

use jig_edit::Edit;
use jig_edit::gate::ParseGate;
use jig_edit::gate::{Gate, Gates, Subject};
use jig_syntax::Language;
use jig_verify::{Files, Hit, HitKind, Intent};

use crate::{FileDiff, Finding, Severity, Snapshot, Source};

/// The faults, and whether one that is not among them is known to be absent.
pub(super) fn findings(snapshot: &Snapshot) -> (Vec<Finding>, bool) {
    let judge = |files: &[&FileDiff]| {
        hits(&files.iter().copied().flat_map(changes).collect::<Vec<_>>(), snapshot)
    };
    let mut files: Vec<_> = snapshot.files.iter().filter(|file| file.omission.is_none()).collect();
    let (broken, mut names): (Vec<_>, Vec<_>) =
        judge(&files).into_iter().partition(|hit| hit.kind == HitKind::Syntax);
    // One file that does not parse keeps the gates from judging the names in any.
    if !broken.is_empty() {
        files.retain(|file| broken.iter().all(|hit| hit.path != file.path));
        names = judge(&files);
    }
    let dangling =
        names.into_iter().filter(|hit| hit.kind == HitKind::Undefined).map(|hit| Finding {
            deletion: files.iter().find_map(|file| deletion(file, &hit.name)),
            ..fault(
                hit.path,
                hit.line,
                format!("`{}` is used, but is not defined", hit.name),
                hit.message,
            )
        });
    let found =
        broken.iter().filter_map(|hit| syntax(snapshot.file(&hit.path)?, hit)).chain(dangling);
    let saw_all =
        broken.is_empty() && snapshot.gaps.is_empty() && !snapshot.files.iter().any(is_blind_to);
    (found.collect(), saw_all)
}

/// Whether a definition could have been removed from this file unseen.
fn is_blind_to(file: &FileDiff) -> bool {
    file.omission.is_some_and(|it| it.is_gap()) && Language::for_path(&file.path).is_some()
}

/// Whether a suggested edit passes every gate, each of them refusing.
pub(super) fn allow(path: &str, edit: &Edit, snapshot: &Snapshot) -> bool {
    let (before, after) = (Some(edit.old_text().to_owned()), Some(edit.new_text().to_owned()));
    let change = jig_verify::Change::new(path.to_owned(), before, after);
    Gates::strict().check(&Subject::new(path, edit)).is_ok() && hits(&[change], snapshot).is_empty()
}

/// The other whole-patch gates judge an agent's work against its goal. A person may mean a stub.
fn hits(changes: &[jig_verify::Change], snapshot: &Snapshot) -> Vec<Hit> {
    let mut hits = jig_verify::gates(changes, &Tree(snapshot), &Intent::default());
    hits.retain(|hit| matches!(hit.kind, HitKind::Undefined | HitKind::Syntax));
    hits
}

fn changes(file: &FileDiff) -> Vec<jig_verify::Change> {
    let change = |path: &str, before: &Option<String>, after: &Option<String>| {
        jig_verify::Change::new(path.to_owned(), before.clone(), after.clone())
    };
    match &file.old_path {
        Some(old_path) => {
            vec![change(old_path, &file.old, &None), change(&file.path, &None, &file.new)]
        }
        None => vec![change(&file.path, &file.old, &file.new)],
    }
}

/// The whole-patch gate knows which files and grammars to trust, and the parse gate which line the
/// change is to blame for. A finding needs both.
fn syntax(file: &FileDiff, hit: &Hit) -> Option<Finding> {
    let new = file.new.as_deref()?;
    let edit = Edit::between(file.old.clone().unwrap_or_default(), new);
    let objection = ParseGate.check(&Subject::new(&file.path, &edit)).err()?;
    let line = objection.line.unwrap_or(hit.line).min(new.lines().count());
    Some(fault(file.path.clone(), line, "Syntax error".into(), hit.message.clone()))
}

fn fault(path: String, line: usize, title: String, description: String) -> Finding {
    let (line, severity, source) = (line.max(1), Severity::High, Source::Gate);
    Finding {
        path,
        line,
        end_line: line,
        title,
        description,
        severity,
        source,
        confidence: 1.0,
        ..Finding::default()
    }
}

/// The deleted line of `file` that defined `name`.
fn deletion(file: &FileDiff, name: &str) -> Option<(String, usize)> {
    let name = name.rsplit(['.', ':']).next()?;
    file.deletes(name, &(0..=usize::MAX))?;
    let definitions = Language::for_path(&file.path)?.parse(file.old.as_deref()?)?.definitions();
    let mut named = definitions.iter().filter(|definition| definition.name == name);
    Some((file.path.clone(), named.find_map(|definition| file.deletes(name, &definition.lines))?))
}

struct Tree<'a>(&'a Snapshot);

impl Files for Tree<'_> {
    fn paths(&self) -> Vec<String> {
        let paths = self.0.root.files().into_iter().chain(self.0.hidden.iter().cloned());
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn read(&self, path: &str) -> Option<String> {
        self.0.text(path).map(Into::into)
    }
}
