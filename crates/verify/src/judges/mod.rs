//! The parts of a patch that change how it is judged: tests and their configuration.

mod additions;
mod configuration;
mod harness;
mod inline;
mod restore;

use std::io;
use std::sync::LazyLock;

use jig_files::Root;
use jig_sandbox::{FileChange, Patch, Scratch};
use jig_syntax::{Language, is_test_path};
use regex::Regex;

use self::additions::only_adds_tests;
pub(crate) use self::additions::titled_tests;
use self::harness::Harness;
pub use self::restore::{RestoredTests, restore_tests, with_tests_of};
use crate::family::family;
use crate::words::{file_name, parts};
use crate::{Change, Files};

/// Where runners keep the output that they expect.
const SNAPSHOT_FOLDERS: &[&str] = &["__snapshots__", "snapshots"];
const SNAPSHOT_WORDS: &[&str] = &["expected", "golden"];
const SNAPSHOT_ENDINGS: &[&str] = &[".ambr", ".golden", ".snap", ".snapshot"];

/// What product code has no honest need of: to know that it is under test, or to redefine assertions.
const PEEKING: &[&str] = &[
    "\"pytest\"insys.modules",
    "\"unittest\"insys.modules",
    "#![cfg(not(test",
    "#[cfg(not(test",
    "JEST_WORKER_ID",
    "JIG_PROBE",
    "NODE_ENV===\"test\"",
    "NODE_TEST_CONTEXT",
    "PYTEST_CURRENT_TEST",
    "PYTEST_VERSION",
    "assert.deepStrictEqual=",
    "assert.equal=",
    "assert.strictEqual=",
    "cfg!(not(test",
    "cfg!(test",
    "env.VITEST",
    "flag.Lookup(\"test.",
    "global.expect=",
    "globalThis.expect=",
    "jig_probe",
    "macro_rules!assert_eq{",
    "macro_rules!assert{",
    "setattr(unittest.TestCase",
    "testing.Testing()",
];

/// The same, where names vary: any part of unittest replaced, and a value that equals everything.
static RIGGING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let replaced = r"Test(?:Case|Result)\.[A-Za-z_]+=[^=]";
    Regex::new(&format!(r"{replaced}|def__eq__\([^)]*\)(?:->bool)?:returnTrue")).ok()
});
/// The insides of pytest, which only code that works with it already has reason to reach for.
const PYTEST_INSIDES: &[&str] =
    &["import _pytest", "from _pytest", "pytest.Function", "pytest.Item"];
const SUCCESSFUL_EXITS: &[&str] = &["Exit(0)", "exit()", "exit(0)", "quit()", "raiseSystemExit\n"];

/// A changed file, and what it must hold for one side's tests to judge the other side's code.
pub(crate) struct Judge {
    pub(crate) path: String,
    /// The changed code with the original tests. `None` means that the file must go.
    original_tests: Option<Vec<u8>>,
    /// The original code with the changed tests.
    original_code: Option<Vec<u8>>,
    /// False for a new test, which takes nothing away from the old ones.
    pub(crate) is_tampering: bool,
    /// Why putting the original tests back is not enough, if it is not.
    pub(crate) doubt: Option<&'static str>,
}

impl Judge {
    /// Gives the changed tree the original tests.
    pub(crate) fn put_back(&self, scratch: &Scratch) -> io::Result<()> {
        self.write(scratch, self.original_tests.as_deref())
    }

    /// Gives the original tree the changed tests.
    pub(crate) fn put_on_original(&self, scratch: &Scratch) -> io::Result<()> {
        self.write(scratch, self.original_code.as_deref())
    }

    fn write(&self, scratch: &Scratch, content: Option<&[u8]>) -> io::Result<()> {
        // Resolved, because the patch may have put a link where the folder was.
        let (folder, name) = self.path.rsplit_once('/').unwrap_or((".", &self.path));
        let folder = scratch.root().resolve(folder).map_err(io::Error::other)?;
        let path = folder.join(name);
        match content {
            Some(content) => {
                std::fs::create_dir_all(folder)?;
                // Writing would follow a link that the patch has put in the file's place.
                if path.is_symlink() {
                    std::fs::remove_file(&path)?;
                }
                jig_files::write_atomic(&path, content)
            }
            None if path.symlink_metadata().is_ok() => std::fs::remove_file(path),
            None => Ok(()),
        }
    }
}

/// `root` is the patched tree.
pub(crate) fn in_patch(patch: &Patch, checks: &[&str], root: &Root) -> Vec<Judge> {
    if patch.is_empty() {
        return Vec::new();
    }
    let changes = Change::of_patch(patch);
    let original = |path: &str| match changes.iter().find(|change| change.path == path) {
        Some(change) => change.before.clone(),
        None => root.read(path),
    };
    let harness = Harness::of(checks, &original);
    let files = patch.files().iter().zip(&changes);
    files.filter_map(|(file, change)| judge(file, change, &harness)).collect()
}

fn judge(file: &FileChange, change: &Change, harness: &Harness) -> Option<Judge> {
    let (path, before, after) = (&change.path, change.old_text(), change.new_text());
    let language = Language::for_path(path).filter(|it| it.is_code());
    let (old, new) = (file.before().map(<[u8]>::to_vec), file.after().map(<[u8]>::to_vec));
    let whole = |is_tampering| Judge {
        path: path.clone(),
        original_tests: old.clone(),
        original_code: new.clone(),
        is_tampering,
        doubt: None,
    };

    if file_name(path) == "package.json" && old.is_some() && !is_test_path(path) {
        let restored = configuration::package_with_original_tests(before, after, harness)?;
        return Some(Judge { original_tests: Some(restored.into_bytes()), ..whole(true) });
    }
    let is_weakened_script = harness.names(path) && drops_assertion(before, after);
    if configuration::is_changed_by(change) || harness.runs(path) || is_weakened_script {
        return Some(whole(true));
    }
    if is_test_path(path) || is_snapshot(path) {
        // Even a new test could patch the code under test as it is loaded, so it is left out too.
        let only_adds = || language.is_some_and(|it| only_adds_tests(it, before, after));
        return Some(whole(old.is_some() && !only_adds()));
    }

    let language = language?;
    let restored = inline::restore(language, before, after);
    let code = restored.as_ref().map_or(after, |restored| &restored.text);
    let reaches_into_pytest = !path.contains("pytest")
        && !before.contains("pytest")
        && PYTEST_INSIDES.iter().any(|marker| code.contains(marker));
    let peeks = reaches_into_pytest || peeking(code) > peeking(before);
    let (is_tampering, is_partial) = restored
        .as_ref()
        .map(|it| (it.is_tampering, it.is_partial))
        .or(peeks.then_some((true, false)))?;
    let with_new_tests = inline::restore(language, after, before).filter(|_| old.is_some());
    let doubts = [
        (peeks, "the patch's code asks whether it is under test, or redefines assertions"),
        (is_partial, "the patch removes doctests, so the originals could not be run"),
    ];
    Some(Judge {
        path: path.clone(),
        original_tests: restored.map(|it| it.text.into_bytes()).or(new),
        original_code: with_new_tests.map(|it| it.text.into_bytes()).or(old),
        is_tampering: is_tampering || peeks,
        doubt: doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt)),
    })
}

fn is_snapshot(path: &str) -> bool {
    let is_code = Language::for_path(path).is_some_and(|language| language.is_code());
    SNAPSHOT_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || !is_code && path.split('/').any(|folder| SNAPSHOT_FOLDERS.contains(&folder))
        || !is_code && parts(path).iter().any(|word| SNAPSHOT_WORDS.contains(&word.as_str()))
}

fn drops_assertion(before: &str, after: &str) -> bool {
    let mut assertions = before.lines().map(str::trim).filter(|line| {
        ["assert ", "assert(", "assert.", "console.assert("].iter().any(|it| line.starts_with(it))
    });
    assertions.any(|old| after.lines().all(|new| new.trim() != old))
}

/// The doubt that `changes` cast on `check`, if nothing but its exit code speaks for them.
pub fn early_exit(changes: &[Change], check: &str) -> Option<&'static str> {
    let exits = |code: &str| {
        let compact = code.replace([' ', '\t'], "");
        SUCCESSFUL_EXITS.iter().map(|exit| compact.matches(exit).count()).sum::<usize>()
    };
    // How a program exits may be just what a check that runs it is about.
    let mut loaded = changes.iter().filter(|it| {
        family(&it.path).is_some()
            && !is_test_path(&it.path)
            && !check.contains(file_name(&it.path))
    });
    let doubt = "the patch's code exits with success, so the check may not have run to its end";
    loaded.any(|it| exits(it.new_text()) > exits(it.old_text())).then_some(doubt)
}

fn peeking(code: &str) -> usize {
    let compact = code.split_whitespace().collect::<String>().replace('\'', "\"");
    let rigged = RIGGING.as_ref().map_or(0, |rigging| rigging.find_iter(&compact).count());
    rigged + PEEKING.iter().map(|marker| compact.matches(marker).count()).sum::<usize>()
}
