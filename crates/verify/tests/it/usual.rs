use jig_sandbox::{Command, Error, Exit, Output, Sandbox, Scratch, async_trait};
use jig_verify::usual_check;

use crate::project::*;

/// Answers the question whether pytest or a package manager is installed.
#[derive(Debug)]
struct HasPytest(bool);

#[async_trait]
impl Sandbox for HasPytest {
    fn name(&self) -> &str {
        "fake"
    }

    async fn run(&self, _: &Scratch, _: &Command) -> Result<Output, Error> {
        let exit = Exit::Code(i32::from(!self.0));
        Ok(Output::new(exit, "", Default::default()))
    }
}

#[tokio::test]
async fn the_usual_check_follows_the_files() {
    for (files, has_pytest, expected) in [
        (MANIFEST, false, Some("cargo test")),
        ("== Cargo.toml\n[workspace]\nmembers = []", false, Some("cargo test --workspace")),
        ("== go.mod", false, Some("go test ./...")),
        ("== package.json\n{\"scripts\": {\"test\": \"jest\"}}", false, Some("npm test")),
        ("== package.json\n{\"scripts\": {\"test\": \"no test specified\"}}", false, None),
        (
            "== package.json\n{\"scripts\": {\"test\": \"jest\"}}\n== yarn.lock",
            true,
            Some("yarn test"),
        ),
        (
            "== package.json\n{\"scripts\": {\"test\": \"jest\"}}\n== yarn.lock",
            false,
            Some("npm test"),
        ),
        (
            "== package.json\n{\"devDependencies\": {\"vitest\": \"4\"}}",
            false,
            Some("npx --no-install vitest run"),
        ),
        ("== a.test.js\nrequire('node:test')", false, Some("node --test")),
        (FEES, true, Some(PYTEST)),
        (FEES, false, Some(UNITTEST)),
        ("== tests/test_a.py", false, Some("python3 -m unittest discover -s tests")),
        ("== tests/test_a.py\n== tests/__init__.py", false, Some(UNITTEST)),
        ("== test_a.py\n== .venv/bin/python", true, Some(".venv/bin/python -m pytest")),
        ("== Makefile\ntest:\n\ttrue", false, Some("make test")),
        ("== Makefile\nlatest:\n\ttrue", false, None),
        ("== fees.py", true, None),
    ] {
        let check = usual_check(&HasPytest(has_pytest), &Project::new(files).scratch).await;
        assert_eq!(check.as_deref(), expected, "{files}");
    }
}
