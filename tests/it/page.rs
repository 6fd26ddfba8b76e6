//! Runs the tests in `tests/browser`, which drive the page of `jig ui` in Chromium.

use std::process::Command;

use crate::fixture::JIG;
use crate::tmux::lacks;

#[test]
fn the_page_works_in_chromium() {
    if ["node", "chromium", "playwright-core"].into_iter().any(lacks) {
        return;
    }
    let output = Command::new("node")
        .args(["--test", "page.test.mjs", "reading.test.mjs"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser"))
        .env("JIG", JIG)
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{stdout}\n{stderr}");
}
