//! `jig run` on projects with installed dependencies and warm builds, under each sandbox.
#![cfg(target_os = "linux")]

use std::process::Command;

use jig_sandbox::{Backend, Confined};
use serde_json::json;

use crate::fixture::{Fixture, Server, call, contents, parsed};

/// Runs a script in the project. In it, `put PATH LINE` writes a file and makes its folders.
fn sh(fixture: &Fixture, script: &str) -> String {
    let put = r#"put() { mkdir -p "$(dirname "$1")"; printf '%s\n' "$2" > "$1"; }"#;
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{put}\n{script}")]).current_dir(fixture.project.path());
    let output = shell.env_remove("CARGO_TARGET_DIR").env_remove("RUSTC_WRAPPER").output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn is_required() -> bool {
    std::env::var_os("CI").is_some()
}

/// On each backend the model changes `= 2` to `= 3` in `file`, and then runs `line`. Returns what
/// that printed.
fn check_verified(
    fixture: &Fixture,
    check: &str,
    file: &str,
    line: &str,
) -> Vec<(Backend, String)> {
    sh(fixture, "git init -q; git add .");
    let before = contents(fixture.project.path());
    let backends = [Backend::Namespaces, Backend::Bubblewrap, Backend::Landlock].into_iter();
    let run = |backend: Backend| {
        let server = Server::start([
            call("read_file", json!({"path": file})),
            call("edit_file", json!({"path": file, "old_string": "= 2", "new_string": "= 3"})),
            call("run_command", json!({"command": line})),
        ]);
        let flags = ["--strategy", "direct", "--sandbox", backend.as_str(), "--check", check];

        let (exit, document, stderr) = parsed(fixture.run(&server, &flags).output().unwrap());

        assert_eq!(
            (exit, &document["status"]),
            (0, &json!("verified")),
            "{backend}: {document}\n{stderr}"
        );
        let patch = document["patch"].as_str().unwrap();
        let changed: Vec<_> = patch.lines().filter(|it| it.starts_with("diff ")).collect();
        assert_eq!(changed, [format!("diff --git a/{file} b/{file}")], "{backend}");
        assert!(contents(fixture.project.path()) == before, "{backend} wrote in the project");
        let request = server.bodies().swap_remove(3);
        let result =
            request["messages"].as_array().unwrap().iter().rfind(|it| it["role"] == "tool");
        (backend, result.unwrap()["content"].as_str().unwrap().to_owned())
    };
    backends.filter(|it| is_required() || Confined::with_backend(*it).is_ok()).map(run).collect()
}

#[test]
fn a_python_project_installed_editable_in_its_own_venv() {
    let fixture = Fixture::new();
    // The .pth file and the script are what `pip install -e` writes for this layout.
    sh(
        &fixture,
        r##"put .gitignore .venv; put src/fees/__init__.py 'RATE = 2'
        put tests/test_fees.py 'import unittest
import fees, helper
class Fees(unittest.TestCase):
    def test_rate(self):
        self.assertEqual(helper.double(fees.RATE), 6)'
        python3 -m venv --without-pip .venv; site=$(echo .venv/lib/python*/site-packages)
        put $site/__editable__.fees-1.pth "$PWD/src"; put $site/helper.py 'def double(n): return 2 * n'
        put .venv/bin/fees "#!$PWD/.venv/bin/python
import fees; print('rate', fees.RATE, fees.__file__)"; chmod +x .venv/bin/fees"##,
    );
    let check = ".venv/bin/python -m unittest discover -s tests";
    for (backend, printed) in
        check_verified(&fixture, check, "src/fees/__init__.py", ".venv/bin/fees")
    {
        assert!(printed.contains("rate 3 src/fees/__init__.py"), "{backend}: {printed}");
    }
}

#[test]
fn a_node_workspace_with_node_modules() {
    if !is_required() && Command::new("npm").arg("--version").output().is_err() {
        return;
    }
    let fixture = Fixture::new();
    sh(
        &fixture,
        r##"put .gitignore node_modules; put packages/fees/index.js 'exports.rate = 2;'
        put package.json '{"workspaces": ["packages/*"], "scripts": {"test": "runner && node --test"}}'
        put packages/fees/package.json '{"name": "@shop/fees", "version": "1.0.0"}'
        put test/fees.test.js 'require("node:test")("rate", () => {
          require("node:assert").equal(require("double")(require("@shop/fees").rate), 6);
        });'
        put node_modules/double/index.js 'module.exports = (n) => 2 * n;'
        put node_modules/runner/cli.js '#!/usr/bin/env node
        const fs = require("fs");
        fs.mkdirSync("node_modules/.cache", {recursive: true});
        fs.writeFileSync("node_modules/.cache/runs", "ran");'
        cd node_modules; chmod +x runner/cli.js; mkdir .bin @shop; put .cache/runs never
        ln -s ../runner/cli.js .bin/runner; ln -s ../../packages/fees @shop/fees"##,
    );
    let line = r#"node -p '"rate " + require("@shop/fees").rate'"#;
    for (backend, printed) in check_verified(&fixture, "npm test", "packages/fees/index.js", line) {
        assert!(printed.contains("rate 3"), "{backend}: {printed}");
    }
}

#[test]
fn a_cargo_project_with_a_warm_target() {
    let fixture = Fixture::new();
    sh(
        &fixture,
        r#"put .gitignore target; put double/src/lib.rs 'pub fn double(n: u32) -> u32 { 2 * n }'
        put double/Cargo.toml 'package = { name = "double", edition = "2021" }'
        put Cargo.toml 'package = { name = "fees", edition = "2021" }
        dependencies.double.path = "double"'
        put src/rate.rs 'pub const RATE: u32 = 2;'
        put src/lib.rs 'pub mod rate;
        #[test] fn doubled() { assert_eq!(double::double(rate::RATE), 6) }'
        cargo test --lib --no-run --offline"#,
    );
    let when_built = "stat -c 'built %y' target/debug/deps/libdouble-*.rlib";
    let warm = sh(&fixture, when_built);
    for (backend, printed) in
        check_verified(&fixture, "cargo test --lib", "src/rate.rs", when_built)
    {
        assert!(printed.contains("built 2"), "{backend}: {printed}");
        // Some installs of bubblewrap are too old for overlays.
        if backend != Backend::Bubblewrap || sh(&fixture, "bwrap --help").contains("--overlay") {
            let is_reused = printed.contains(warm.trim());
            assert_eq!(is_reused, backend != Backend::Landlock, "{backend}: {printed}");
        }
    }
}
