//! Edits to a file that has changed since the model read it.

use std::collections::BTreeMap;

use jig_edit::gate::Gates;
use jig_edit::{Change, Edit, Operation, Reply, plan};

use super::{Workbench, lock};
use crate::Error;

impl Workbench {
    /// How the file differs from what the model was shown, if it does.
    pub(super) fn drift(&self, name: &str) -> Option<Edit> {
        let believed = lock(&self.seen).believed(name)?;
        let now = self.root.read_text(name).ok()?.into_string();
        (*believed != *now).then(|| Edit::between(&*believed, now))
    }

    /// The refusal shows the changes, so the same call is not refused as stale twice.
    pub(super) fn stale(&self, name: &str, drift: &Edit) -> Error {
        let lines = self.tell_of(name, drift);
        let message = format!(
            "nothing changed: {name} has changed since you read it. Look at these lines, then \
             send your change again to fit them:\n{lines}"
        );
        Error::refused(message.trim_end()).because("stale")
    }
}

/// Whether `operations`, which would now make the edit `actual`, were meant to do something else:
/// undo the drift, or change a place whose line numbers have moved.
pub(super) fn is_misled(
    name: &str,
    drift: &Edit,
    operations: Vec<Operation>,
    actual: &Edit,
) -> bool {
    let is_quoted = operations.iter().all(|operation| operation.action.hunk().is_some());
    if !is_quoted {
        return true;
    }
    let mut believed = BTreeMap::from([(name.to_owned(), drift.old_text().to_owned())]);
    // What does not fit the old text was quoted from the new, which a command may have shown.
    let Ok(meant) = plan(&Reply::from(operations), &mut believed, &Gates::none()) else {
        return false;
    };
    let meant = meant.files().iter().flat_map(|file| file.edit.changes());
    let moved: Option<Vec<Change>> = meant.map(|change| moved(change, drift)).collect();
    let expected = moved.and_then(|changes| Edit::new(drift.new_text(), changes).ok());
    expected.is_none_or(|expected| expected.new_text() != actual.new_text())
}

/// `change` at its place after `drift`, unless the two overlap.
fn moved(change: &Change, drift: &Edit) -> Option<Change> {
    let (mut added, mut removed) = (0, 0);
    for other in drift.changes() {
        if other.range.end <= change.range.start {
            (added, removed) = (added + other.text.len(), removed + other.range.len());
        } else if other.range.start < change.range.end {
            return None;
        }
    }
    let start = change.range.start + added - removed;
    Some(Change::new(start..start + change.range.len(), &change.text))
}
