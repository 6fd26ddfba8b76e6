//! JUnit XML, which most other runners can write. A test's id is `class::name`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jig_sandbox::Scratch;
use roxmltree::{Document, Node};

use super::{explained, in_order, read_report, steady};
use crate::{Test, TestOutcome};

/// Reports lie no deeper than Gradle's `services/api/build/test-results/test`.
const DEEPEST: usize = 6;
const MOST_ENTRIES: usize = 200_000;
/// Large folders that hold no reports.
const BARREN: &[&str] = &["node_modules", "vendor", "venv", "debug", "release", "classes"];

/// The XML files in a tree, with when each was written. Only those that a check writes count: one
/// that was there before is stale, or planted.
pub(crate) struct Written(BTreeMap<PathBuf, Option<SystemTime>>);

impl Written {
    pub(crate) fn so_far(scratch: &Scratch) -> Self {
        let (mut found, mut left) = (BTreeMap::new(), MOST_ENTRIES);
        list(scratch.root().path(), DEEPEST, &mut left, &mut found);
        Self(found)
    }

    /// The tests in the reports written since, or else in one printed in `output`.
    pub(crate) fn since(&self, scratch: &Scratch, output: &str) -> Vec<Test> {
        let now = Self::so_far(scratch).0;
        let fresh = now.iter().filter(|(path, time)| self.0.get(*path) != Some(time));
        let texts = fresh.filter_map(|(path, _)| read_report(path));
        let mut tests: Vec<Test> = texts.flat_map(|text| read(&text, scratch)).collect();
        if tests.is_empty() {
            tests = printed(output).map(|text| read(text, scratch)).unwrap_or_default();
        }
        in_order(tests)
    }
}

fn list(
    folder: &Path,
    depth: usize,
    left: &mut usize,
    found: &mut BTreeMap<PathBuf, Option<SystemTime>>,
) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (Some(fewer), Ok(kind)) = (left.checked_sub(1), entry.file_type()) else { return };
        *left = fewer;
        let name = entry.file_name().to_string_lossy().into_owned();
        if kind.is_dir() && depth > 0 && !name.starts_with('.') && !BARREN.contains(&&*name) {
            list(&entry.path(), depth - 1, left, found);
        } else if kind.is_file() && name.ends_with(".xml") {
            found.insert(entry.path(), entry.metadata().and_then(|it| it.modified()).ok());
        }
    }
}

fn printed(output: &str) -> Option<&str> {
    let start = output.find("<testsuite")?;
    let close = output.rfind("</testsuite")?;
    output.get(start..=close + output.get(close..)?.find('>')?)
}

fn read(text: &str, scratch: &Scratch) -> Vec<Test> {
    let Ok(document) = Document::parse(text) else { return Vec::new() };
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    cases.map(|case| test(case, scratch)).collect()
}

fn test(case: Node<'_, '_>, scratch: &Scratch) -> Test {
    let suite = case.parent_element().and_then(|suite| suite.attribute("name"));
    // Node gives every test the class "test".
    let class = case.attribute("classname").filter(|class| *class != "test").or(suite);
    let parts = [class, case.attribute("name")].into_iter().flatten().filter(|it| !it.is_empty());
    let id = scratch.relativize(&parts.collect::<Vec<_>>().join("::"));

    let child = |tag: &str| case.children().find(|child| child.has_tag_name(tag));
    let Some(fault) = child("failure").or_else(|| child("error")) else {
        let is_off = matches!(case.attribute("status"), Some("notrun" | "disabled" | "skipped"));
        let is_skipped = is_off || child("skipped").is_some();
        return Test::new(id, if is_skipped { TestOutcome::Skipped } else { TestOutcome::Passed });
    };
    let summary = fault.attribute("message").unwrap_or_default();
    let text = fault.text().filter(|text| !text.trim().is_empty()).unwrap_or(summary);
    let outcome =
        if summary == "collection failure" { TestOutcome::NotLoaded } else { TestOutcome::Failed };
    explained(id, outcome, &steady(text, scratch))
}
