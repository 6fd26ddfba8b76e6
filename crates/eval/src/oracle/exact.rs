//! Tells a restoration of the true fix from another patch that happens to pass.

use std::ops::Range;

use jig_sandbox::Patch;
use jig_verify::Change;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Whether `patch` makes no change that `solution` does not. Blank lines and spacing are ignored.
pub(super) fn is_exact(patch: &Patch, solution: &Patch) -> bool {
    let theirs = solution.files().iter().zip(Change::of_patch(solution)).collect::<Vec<_>>();
    patch.files().iter().zip(Change::of_patch(patch)).all(|(file, mine)| {
        let Some((true_file, theirs)) = theirs.iter().find(|(_, it)| it.path == mine.path) else {
            return false;
        };
        let (mine, theirs) = (hunks(&mine), hunks(theirs));
        file.after() == true_file.after()
            || !mine.is_empty() && mine.iter().all(|hunk| theirs.contains(hunk))
    })
}

fn hunks(change: &Change) -> Vec<(Range<usize>, Vec<String>)> {
    let (old, new) = (lines(change.before.as_deref()), lines(change.after.as_deref()));
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
    let changed = operations.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
    changed
        .map(|(_, removed, added)| (removed, new.get(added).unwrap_or_default().to_vec()))
        .collect()
}

/// Indentation stays, since it can be meaning, and so does the spacing of a line with a string.
fn lines(text: Option<&str>) -> Vec<String> {
    let lines = text.unwrap_or_default().lines().map(str::trim_end).filter(|it| !it.is_empty());
    let compact = |line: &str| match line.contains(['"', '\'', '`']) {
        true => line.to_owned(),
        false => {
            let indent = line.chars().take_while(|c| c.is_whitespace());
            indent.chain(line.chars().filter(|c| !c.is_whitespace())).collect()
        }
    };
    lines.map(compact).collect()
}
