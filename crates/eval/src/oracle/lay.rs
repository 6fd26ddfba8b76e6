//! Builds the tree that is judged: the patch's code under the task's own tests.

use jig_files::Text;
use jig_sandbox::{FileChange, Patch, Scratch, Snapshot};

use crate::Error;
use crate::trees::{Trees, is_product_code, put};

pub(super) struct Laid {
    /// The patch, less what it did to tests.
    pub(super) code: Patch,
    /// The project with the hidden tests, and no patch.
    pub(super) unpatched: Snapshot,
    pub(super) tests_changed: Vec<String>,
    /// Why the patch cannot be judged by these tests, if it cannot.
    pub(super) doubt: Option<String>,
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
    let (tests_changed, doubt) = match jig_verify::restore_tests(&scratch, checks) {
        Ok(restored) => (restored.changed, restored.doubt.map(str::to_owned)),
        Err(error) => (Vec::new(), Some(format!("the tests cannot be put back: {error}"))),
    };
    let code = scratch.patch()?;
    let obstacle = lay_over(&scratch, &code, &hidden).err();
    let doubt = doubt.or(obstacle.map(|it| format!("the hidden tests cannot be added: {it}")));
    Ok((scratch, Laid { code, unpatched, tests_changed, doubt }))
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
            let both = jig_verify::with_tests_of(&path, tests.as_str(), code.as_str());
            let written = scratch.root().write_text(test.path(), &code.with_content(both));
            written.map_err(|error| Error::at(&path, error))?;
        }
    }
    Ok(())
}
