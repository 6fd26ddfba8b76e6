//! Tests of the public API.
#![cfg(test)]

#[cfg(unix)]
mod containment;
#[cfg(target_os = "linux")]
mod faults;
mod listing;
#[cfg(unix)]
mod stored;
mod text;
#[cfg(unix)]
mod transactions;

use std::{collections::BTreeMap, fs, path::Path};

use jig_files::Root;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// A root named `project`, inside a folder that stands for the rest of the disk.
fn project(files: &[(&str, &str)]) -> (TempDir, Root) {
    let outer = tempfile::tempdir().unwrap();
    let dir = outer.path().join("project");
    fs::create_dir(&dir).unwrap();
    for (name, content) in files {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    (outer, Root::new(dir).unwrap())
}

/// Everything under `folder` by relative path: a file's text, `-> target` for a symlink, or `/`.
fn tree(folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        let content = if let Ok(target) = fs::read_link(&path) {
            format!("-> {}", target.display())
        } else if path.is_dir() {
            found
                .extend(tree(&path).into_iter().map(|(inner, is)| (format!("{name}/{inner}"), is)));
            "/".to_owned()
        } else {
            String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
        };
        found.insert(name, content);
    }
    found
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
