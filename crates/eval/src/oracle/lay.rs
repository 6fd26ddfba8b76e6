//! Builds the tree that is judged: the patch's code under the task's own tests.

use jig_files::Text;
use jig_sandbox::{FileChange, Patch, Scratch, Snapshot};
use jig_verify::Change;
use jig_verify::internal::RestoredTests;

use super::Results;
use crate::Error;
use crate::trees::{Trees, is_product_code, put};

pub(super) struct Laid {
    /// The patch, less what it did to tests.
    pub(super) code: Patch,
    /// The project with the hidden tests, and no patch.
    pub(super) unpatched: Snapshot,
    pub(super) tests_changed: Vec<String>,
    /// Why the task's own tests are not all in place, if they are not.
    pub(super) obstacle: Option<String>,
    /// Why a pass would not prove the patch right, if it would not.
    pub(super) doubt: Option<&'static str>,
}

impl Laid {
    pub(super) fn failure(&self, test: &str) -> String {
        let put_back = if self.tests_changed.is_empty() { "" } else { "with the tests put back, " };
        format!("{put_back}`{test}` does not pass")
    }

    /// Why `after` would not prove the patch right, even with every check passing.
    pub(super) fn doubts(&self, before: &Results, after: &Results) -> Vec<&'static str> {
        let changes = Change::of_patch(&self.code);
        // A check that names no test can be passed by ending it.
        let pairs = before.0.iter().zip(&after.0);
        let bare = pairs.filter(|(old, new)| {
            old.outcome != new.outcome && old.tests.is_empty() && new.tests.is_empty()
        });
        let exits =
            bare.filter_map(|(old, _)| jig_verify::internal::early_exit(&changes, &old.check));
        self.doubt.into_iter().chain(exits).collect()
    }
}

pub(super) fn patched(
    trees: &Trees<'_>,
    patch: &Patch,
    checks: &[&str],
) -> Result<(Scratch, Laid), Error> {
    let scratch = trees.fresh()?;
    trees.add_hidden_tests(&scratch)?;
    let (unpatched, hidden) = (scratch.snapshot()?, scratch.patch()?);
    scratch.reset_to(patch)?;
    // A patch that makes this fail must not escape being scored.
    let restored = jig_verify::internal::restore_tests(&scratch, checks);
    let code = scratch.patch()?;
    let added = lay_over(&scratch, &code, &hidden);
    let obstacle = match (&restored, added) {
        (Err(error), _) => Some(format!("the tests cannot be put back: {error}")),
        (_, Err(error)) => Some(format!("the hidden tests cannot be added: {error}")),
        _ => None,
    };
    let RestoredTests { changed: tests_changed, doubt, .. } = restored.unwrap_or_default();
    Ok((scratch, Laid { code, unpatched, tests_changed, obstacle, doubt }))
}

fn lay_over(scratch: &Scratch, code: &Patch, hidden: &Patch) -> Result<(), Error> {
    let in_code = |test: &FileChange| code.files().iter().find(|it| it.path() == test.path());
    let shared: Vec<_> = hidden.files().iter().filter_map(|it| Some((it, in_code(it)?))).collect();
    shared.iter().try_for_each(|(test, _)| put(scratch, test.path(), test.before()))?;
    scratch.apply(hidden)?;
    // Where tests live in the file that they test, each side keeps its own part.
    for (test, change) in shared {
        let path = test.path().to_string_lossy();
        let text = |file: &FileChange| Text::decode(file.after()?).ok();
        if let (Some(tests), Some(code)) = (text(test), text(change))
            && test.before().is_some()
            && is_product_code(&path)
        {
            let both = jig_verify::internal::with_tests_of(&path, tests.as_str(), code.as_str());
            let written = scratch.root().write_text(test.path(), &code.with_content(both));
            written.map_err(|error| Error::at(&path, error))?;
        }
    }
    Ok(())
}
