//! The scripts behind the checks, followed from one to the next in the original tree.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::family::{Family, family};
use crate::words::{file_name, is_among};

const MOST_WORDS: usize = 20_000;
/// A file that a script names is a script itself if its path holds one of these words.
const SCRIPT_WORDS: &str = "bash bats check checks mk runtests selftest sh test tests verify";
const PACKAGE_MANAGERS: &str = "bun npm pnpm yarn";
/// Programs that take the real command from a file, and the names that it can have.
const LAUNCHERS: &[(&str, &str)] = &[
    ("make", "GNUmakefile makefile Makefile"),
    ("just", "justfile Justfile .justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
    ("rake", "Rakefile"),
];
/// Where JavaScript's runners are told of their set-up files.
const NAMING_SET_UP: &str =
    "package.json jest.config.js jest.config.cjs jest.config.mjs jest.config.ts
    jest.config.json vitest.config.js vitest.config.mjs vitest.config.ts vitest.config.mts
    vite.config.js vite.config.ts";

/// Every word of the checks' command lines, and of the scripts that those lead to.
pub(super) struct Harness {
    words: BTreeSet<String>,
    set_up: BTreeSet<String>,
}

impl Harness {
    pub(super) fn of(checks: &[&str], read: &dyn Fn(&str) -> Option<String>) -> Self {
        let package =
            read("package.json").and_then(|text| serde_json::from_str::<Value>(&text).ok());
        let scripts = package.as_ref().and_then(|it| it.get("scripts")?.as_object());
        let configuration = NAMING_SET_UP.split_whitespace().filter_map(read);
        let mut set_up: BTreeSet<String> = configuration.flat_map(|text| words(&text)).collect();
        set_up.retain(|path| is_set_up(path));

        let mut harness = Self { words: BTreeSet::new(), set_up };
        let mut texts: Vec<String> = checks.iter().map(|&check| check.to_owned()).collect();
        let mut followed = BTreeSet::new();
        while let Some(text) = texts.pop().filter(|_| harness.words.len() < MOST_WORDS) {
            for word in words(&text) {
                if harness.words.insert(word.clone()) {
                    let launched = LAUNCHERS.iter().filter(|(program, _)| *program == word);
                    let launched = launched.flat_map(|(_, files)| files.split(' '));
                    let is_shell = [".sh", ".bash", ".mk"].iter().any(|it| word.ends_with(it));
                    texts.extend(launched.chain(is_shell.then_some(&*word)).filter_map(read));
                }
            }
            for (name, line) in scripts.into_iter().flatten() {
                if harness.runs_script(name) && followed.insert(name) {
                    texts.extend(line.as_str().map(str::to_owned));
                }
            }
        }
        harness
    }

    /// Whether `path` is a script behind a check, as opposed to a program that a check tries out.
    pub(super) fn runs(&self, path: &str) -> bool {
        let is_launched = |(program, files): &(&str, &str)| {
            self.words.contains(*program) && is_among(file_name(path), files)
        };
        // A test that is named is judged as a test, which may be added to.
        let is_test = jig_syntax::is_test_path(path) && !path.ends_with("sh");
        let is_script = path.split(['/', '.', '_', '-']).any(|word| is_among(word, SCRIPT_WORDS));
        LAUNCHERS.iter().any(is_launched)
            || self.set_up.contains(path)
            || self.words.contains(path) && (is_script && !is_test || is_set_up(path))
    }

    /// Whether a check, or a script behind one, names `path`.
    pub(super) fn names(&self, path: &str) -> bool {
        self.words.contains(path)
    }

    /// Whether a check runs the script `name` of a `package.json`.
    pub(super) fn runs_script(&self, name: &str) -> bool {
        let hooked = name.strip_prefix("pre").or_else(|| name.strip_prefix("post"));
        let is_named = |name: &str| {
            let covers = |word: &String| {
                word.strip_suffix('*').is_some_and(|it| it.ends_with(':') && name.starts_with(it))
            };
            self.words.contains(name)
                || name == "test" && self.words.contains("t")
                || self.words.iter().any(covers)
        };
        let has_manager = PACKAGE_MANAGERS.split(' ').any(|it| self.words.contains(it));
        (has_manager || self.words.contains("--run"))
            && (is_named(name) || hooked.is_some_and(is_named))
    }
}

fn is_set_up(path: &str) -> bool {
    family(path) == Some(Family::Script) && file_name(path).to_ascii_lowercase().contains("setup")
}

fn words(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words =
        lines.flat_map(|it| it.split(|c: char| c.is_whitespace() || "'\"`;&|()[],=@".contains(c)));
    let bare = words.map(|word| word.trim_start_matches("<rootDir>/").trim_start_matches("./"));
    bare.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
