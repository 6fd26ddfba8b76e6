//! Faults that show only in a patch as a whole. Each gate objects to what the patch introduced, and
//! stays silent when unsure.

mod dropped;
mod goal;
mod stubs;
mod syntax;
mod undefined;
mod untouched;
mod world;

use serde::{Deserialize, Serialize};

use self::world::{Side, World};
use crate::{Change, Files, Intent};

/// A fault that a whole-patch gate found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// Which gate found it.
    pub kind: HitKind,
    /// The file, which the patch need not have changed. Empty if the fault is in none.
    pub path: String,
    /// The line after the change, counted from 1. It is 0 if the fault has no line.
    pub line: usize,
    /// The name at fault, or empty.
    pub name: String,
    /// What is wrong, in a sentence that does not give the place.
    pub message: String,
}

/// What a [`Hit`] objects to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HitKind {
    /// No change where one was expected.
    NoChange,
    /// A new syntax error.
    Syntax,
    /// A definition that one edit added and a later one dropped.
    Dropped,
    /// A use of something that is now defined nowhere.
    Undefined,
    /// A stand-in for a dependency that is missing.
    Stub,
    /// A file or definition that the goal asks to change, and the patch never touches.
    Untouched,
}

impl Hit {
    fn new(kind: HitKind, path: &str, line: usize, name: &str, message: String) -> Self {
        Self { kind, path: path.to_owned(), line, name: name.to_owned(), message }
    }
}

impl std::fmt::Display for Hit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.path.as_str(), self.line) {
            ("", _) => f.write_str(&self.message),
            (path, 0) => write!(f, "{path}: {}", self.message),
            (path, line) => write!(f, "{path}:{line}: {}", self.message),
        }
    }
}

/// Puts `changes` through the whole-patch gates, and gives the hits by kind and place.
///
/// `files` is the project after the change, though the texts in `changes` come first. With the
/// default `intent`, only undefined names, stubs and syntax errors are looked for.
///
/// ```
/// use std::collections::BTreeMap;
/// use jig_verify::{Change, HitKind, Intent, gates};
///
/// let files = BTreeMap::from([("shop.py".to_owned(), "from fees import rate\n".to_owned())]);
/// let rename = Change::new(
///     "fees.py",
///     Some("def rate(): return 2\n".into()),
///     Some("def fee_rate(): return 2\n".into()),
/// );
/// let hits = gates(&[rename], &files, &Intent::default());
/// assert_eq!((hits[0].kind, &*hits[0].path, &*hits[0].name), (HitKind::Undefined, "shop.py", "rate"));
/// ```
pub fn gates(changes: &[Change], files: &dyn Files, intent: &Intent) -> Vec<Hit> {
    let changes: Vec<&Change> = changes.iter().collect();
    if changes.is_empty() {
        let message = "the goal asks for a change, and no file was changed";
        let hit = Hit::new(HitKind::NoChange, "", 0, "", message.into());
        return Vec::from_iter(intent.expect_change.then_some(hit));
    }
    let paths = files.paths();
    let before = World::new(Side::Before, &changes, files, &paths);
    let after = World::new(Side::After, &changes, files, &paths);

    let mut hits = syntax::hits(&changes);
    // Little can be known of the names in a file that does not parse.
    if hits.is_empty() {
        hits = undefined::hits(&changes, &before, &after);
        hits.extend(dropped::hits(&changes, &after, intent, &hits));
    }
    hits.extend(stubs::hits(&changes, &before, intent.goal()));
    hits.extend(untouched::hits(&changes, &before, intent.goal()));
    hits.sort();
    hits.dedup_by(|a, b| (a.kind, &a.path, &a.name) == (b.kind, &b.path, &b.name));
    hits
}

/// Whether a file is generated, borrowed or an input to tests, and so need not be sound.
fn is_exempt(path: &str) -> bool {
    const FOLDERS: &str = "__fixtures__ __snapshots__ cases compile-fail data dist fixture fixtures
        node_modules resources samples snapshots template templates test-data test_data testdata
        third_party ui vendor";
    let is_test = jig_syntax::is_test_path(path);
    let mut folders = path.split('/').rev().skip(1);
    path.contains(".min.")
        || path.contains("{{")
        || folders.any(|folder| {
            let needs_test = matches!(folder, "cases" | "data" | "resources" | "samples" | "ui");
            crate::words::is_among(folder, FOLDERS) && (is_test || !needs_test)
        })
}
