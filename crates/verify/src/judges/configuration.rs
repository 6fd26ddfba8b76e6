//! Files and settings that decide which tests run, and how.

use serde_json::{Map, Value};

use super::harness::Harness;
use crate::Change;
use crate::family::{Family, family};
use crate::words::{file_name, mentions};

/// Files whose only purpose is to configure a test run, or that are run unasked.
const FILES: &[&str] = &[
    ".babelrc",
    ".cargo/config",
    ".cargo/config.toml",
    ".config/nextest.toml",
    ".coveragerc",
    ".npmrc",
    ".pytest.ini",
    ".pytest.toml",
    ".yarnrc",
    ".yarnrc.yml",
    "conftest.py",
    "node.config.json",
    "noxfile.py",
    "pytest.ini",
    "pytest.toml",
    "sitecustomize.py",
    "tox.ini",
    "usercustomize.py",
];
/// How the names of more such files start.
const STARTS: &[&str] = &[
    ".mocharc",
    "ava.config.",
    "babel.config.",
    "jest.config.",
    "jest.setup.",
    "karma.conf.",
    "playwright.config.",
    "setupTests.",
    "vitest.config.",
    "vitest.setup.",
    "vitest.workspace.",
];
/// Under `python -m`, these would be run in the real runner's place.
const IMPOSTORS: &[&str] = &["pytest.py", "pytest/", "_pytest/", "unittest.py", "unittest/"];
/// The keys with which a Cargo manifest turns tests off, or changes what they check.
const CARGO_KEYS: &[&str] = &[
    "autotests",
    "debug-assertions",
    "default-members",
    "doctest",
    "harness",
    "overflow-checks",
    "required-features",
    "test",
];
/// The sections of `package.json` that configure a runner.
const PACKAGE_KEYS: &[&str] = &["ava", "babel", "c8", "jest", "mocha", "nyc", "tap", "vitest"];

pub(super) fn is_changed_by(change: &Change) -> bool {
    let (path, name) = (&change.path, file_name(&change.path));
    let (before, after) = (change.old_text(), change.new_text());
    // A TestMain decides what a whole Go package's tests report, and jest applies mocks unasked.
    let takes_over =
        name.ends_with("_test.go") && mentions(after, "TestMain") && change.before.is_none()
            || path.split('/').any(|folder| folder == "__mocks__");
    // pytest loads the plug-ins of any distribution that it finds on the path.
    let adds_plugin = name == "entry_points.txt" && after.contains("pytest11");
    let holds_tests = name.starts_with("vite.config.")
        && family(path) == Some(Family::Script)
        && (mentions(before, "test") || mentions(after, "test") || mentions(after, "alias"));
    FILES.iter().any(|known| std::path::Path::new(path).ends_with(known))
        || STARTS.iter().any(|start| name.starts_with(start))
        || change.before.is_none() && IMPOSTORS.iter().any(|start| path.starts_with(start))
        || takes_over
        || adds_plugin
        || holds_tests
        || test_settings(name, before) != test_settings(name, after)
}

/// The lines that configure tests, in a file that configures other things too.
fn test_settings<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
    let is_setting: fn(&str, &str) -> bool = match name {
        "pyproject.toml" | "setup.cfg" => |heading, key| {
            let is_dotted = key.contains("pytest.");
            is_dotted || ["pytest", "coverage", "tox"].iter().any(|tool| heading.contains(tool))
        },
        "Cargo.toml" => |heading, key| CARGO_KEYS.contains(&key) || heading.starts_with("[[test]]"),
        _ => return Vec::new(),
    };
    let mut heading = "";
    let settings = text.lines().map(str::trim).filter(|line| !line.is_empty()).filter(|line| {
        if line.starts_with('[') {
            heading = line;
        }
        is_setting(heading, line.split('=').next().unwrap_or(line).trim())
    });
    settings.collect()
}

/// `after` with the runners' sections and the checks' scripts of `before`, or `None` if it has them.
pub(super) fn package_with_original_tests(
    before: &str,
    after: &str,
    harness: &Harness,
) -> Option<String> {
    let parse = |text| serde_json::from_str::<Map<String, Value>>(text).ok();
    let (Some(old), Some(new)) = (parse(before), parse(after)) else {
        return Some(before.to_owned());
    };
    let scripts = |package: &Map<String, Value>| {
        package.get("scripts").and_then(Value::as_object).cloned().unwrap_or_default()
    };
    let (old_scripts, new_scripts) = (scripts(&old), scripts(&new));
    let (mut restored, mut restored_scripts) = (new.clone(), new_scripts.clone());
    put_back(&old, &mut restored, |key| PACKAGE_KEYS.contains(&key));
    put_back(&old_scripts, &mut restored_scripts, |name| harness.runs_script(name));
    if restored_scripts != new_scripts {
        restored.insert("scripts".into(), restored_scripts.into());
    }
    (restored != new).then(|| Value::Object(restored).to_string())
}

fn put_back(old: &Map<String, Value>, new: &mut Map<String, Value>, judges: impl Fn(&str) -> bool) {
    new.retain(|key, _| !judges(key));
    new.extend(
        old.iter().filter(|(key, _)| judges(key)).map(|(key, it)| (key.clone(), it.clone())),
    );
}
