//! Runs the tests in `tests/browser`, which drive the page of `jig ui` in Chromium.

use std::process::Command;

#[test]
fn the_page_works_in_chromium() {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed = |program| std::env::split_paths(&path).any(|it| it.join(program).exists());
    let missing = ["node", "chromium", "playwright-core"].into_iter().find(|it| !is_installed(*it));
    if let Some(program) = missing {
        assert!(std::env::var_os("CI").is_none(), "{program} is not on PATH");
        return;
    }
    let output = Command::new("node")
        .args(["--test", "page.test.mjs", "reading.test.mjs"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser"))
        .env("JIG", env!("CARGO_BIN_EXE_jig"))
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{stdout}\n{stderr}");
}
