use jig_files::Root;
use jig_sandbox::{Command, Sandbox, Scratch};
use jig_syntax::is_test_path;

use crate::family::{Family, family};

const PACKAGE_MANAGERS: &[(&str, &str)] = &[("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")];

/// The command that this project's tests are usually run with, if its files show one.
///
/// It asks, inside `sandbox`, whether pytest or the project's package manager is installed.
pub async fn usual_check(sandbox: &dyn Sandbox, scratch: &Scratch) -> Option<String> {
    let root = scratch.root();
    let holds =
        |file: &str, text: &str| root.read_text(file).is_ok_and(|it| it.as_str().contains(text));
    let (tests, mut others): (Vec<_>, Vec<_>) = (root.files().into_iter())
        .filter(|path| is_test_path(path))
        .partition(|path| path.ends_with(".py"));
    others.retain(|path| family(path) == Some(Family::Script));

    if holds("Cargo.toml", "[workspace]") && holds("Cargo.toml", "members") {
        Some("cargo test --workspace".into())
    } else if holds("Cargo.toml", "") {
        Some("cargo test".into())
    } else if holds("go.mod", "") {
        Some("go test ./...".into())
    } else if holds("package.json", "\"test\"") && !holds("package.json", "no test specified") {
        let manager = PACKAGE_MANAGERS.iter().find(|(name, lock)| {
            let is_used = root.path().join(lock).exists();
            is_used || holds("package.json", &format!("\"packageManager\": \"{name}@"))
        });
        // npm can run the script whoever installed the packages.
        let mut program = manager.map_or("npm", |(name, _)| name);
        if program != "npm" && !succeeds(sandbox, scratch, program, &["--version"]).await {
            program = "npm";
        }
        Some(format!("{program} test"))
    } else if !tests.is_empty() {
        Some(python_check(sandbox, scratch, root, &tests).await)
    } else if holds("package.json", "\"vitest\"") {
        Some("npx --no-install vitest run".into())
    } else if holds("package.json", "\"jest\"") {
        Some("npx --no-install jest".into())
    } else if others.iter().any(|path| holds(path, "node:test")) {
        Some("node --test".into())
    } else {
        let makefile = root.read_text("Makefile").ok()?;
        makefile.as_str().lines().any(|line| line.starts_with("test:")).then(|| "make test".into())
    }
}

async fn succeeds(sandbox: &dyn Sandbox, scratch: &Scratch, program: &str, words: &[&str]) -> bool {
    let output = sandbox.run(scratch, &Command::new(program).with_args(words).trusted()).await;
    output.is_ok_and(|output| output.exit.success())
}

async fn python_check(
    sandbox: &dyn Sandbox,
    scratch: &Scratch,
    root: &Root,
    tests: &[String],
) -> String {
    let own = [".venv/bin/python", "venv/bin/python"];
    let python = own.into_iter().find(|path| root.path().join(path).exists()).unwrap_or("python3");
    if succeeds(sandbox, scratch, python, &["-c", "import pytest"]).await {
        return format!("{python} -m pytest");
    }
    // unittest looks only inside packages, unless it is told where to start.
    let is_loose = |folder: &&str| {
        let prefix = format!("{folder}/");
        tests.iter().any(|path| path.starts_with(&prefix))
            && !tests.contains(&format!("{prefix}__init__.py"))
    };
    match ["tests", "test"].into_iter().find(is_loose) {
        Some(folder) => format!("{python} -m unittest discover -s {folder}"),
        None => format!("{python} -m unittest"),
    }
}
