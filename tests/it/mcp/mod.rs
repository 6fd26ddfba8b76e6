//! `jig mcp` as a process. What it says is tested in jig-serve.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::fixture::{Fixture, contents};

const BILLING: &str = "RATE = 3\n\n\ndef late_fee(days):\n    return days * RATE * 2\n";

fn has_sdk() -> bool {
    let probe = "from importlib.metadata import version; assert version('mcp') >= '2'";
    let output = Command::new("python3").args(["-c", probe]).output();
    let is_there = output.is_ok_and(|output| output.status.success());
    assert!(is_there || std::env::var_os("CI").is_none(), "python3 lacks the package mcp");
    is_there
}

/// Sends the calls and closes the input. Gives the text of each result.
fn results(mut jig: Command, calls: &[(&str, Value)]) -> Vec<String> {
    let piped = jig.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for (id, (name, arguments)) in calls.iter().enumerate() {
        let params = json!({"name": name, "arguments": arguments, "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        writeln!(child.stdin.as_mut().unwrap(), "{call}").unwrap();
    }
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    let mut answers: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    assert_eq!(answers.len(), calls.len());
    answers.iter().map(|it| it["result"]["content"][0]["text"].as_str().unwrap().into()).collect()
}

#[test]
fn the_official_sdk_finds_code_and_completes_an_edit() {
    if !has_sdk() {
        return;
    }
    for (mode, version) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let fixture = Fixture::new();
        let project = fixture.project.path();
        fs::write(project.join("billing.py"), BILLING).unwrap();
        fs::write(project.join("mail.py"), "def send(to):\n    return to * 2\n").unwrap();
        let jig = fixture.jig(&["mcp", "--root", project.to_str().unwrap()]);
        let output = Command::new("python3")
            .args(["-c", include_str!("host.py"), mode, version])
            .arg(jig.get_program())
            .args(jig.get_args())
            .envs(jig.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(fixture.home.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let fixed = fs::read_to_string(project.join("billing.py")).unwrap();
        assert_eq!(fixed, BILLING.replace(" * 2", ""));
        assert_eq!(contents(project).len(), 3);
        assert_eq!(contents(&fixture.home.path().join("jig/index")).len(), 1);
    }
}

#[test]
fn the_flags_take_effect() {
    let fixture = Fixture::new();
    fs::write(fixture.project.path().join(".env"), "  A=1\n").unwrap();
    let flags = ["mcp", "--read-only", "--numbered", "--no-cache", "--allow-secret", ".env"];
    let calls = [
        ("read_file", json!({"path": ".env"})),
        ("delete_file", json!({"path": "fees.ini"})),
        ("find_symbol", json!({"name": "rate"})),
    ];
    let results = results(fixture.jig(&flags), &calls);
    assert_eq!(results[0], "1:2|A=1\n");
    assert!(results[1].starts_with("delete_file is not allowed"), "{results:?}");
    assert_eq!(fixture.fees(), "rate=2\n");
    assert!(contents(fixture.home.path()).is_empty());
}

#[test]
fn the_gates_are_chosen_as_for_jig_apply() {
    let is_written = |flags: &[&str], content: &str| {
        let fixture = Fixture::new();
        let call = ("create_file", json!({"path": "a.py", "content": content}));
        results(fixture.jig(&[&["mcp"][..], flags].concat()), &[call]);
        fixture.project.path().join("a.py").exists()
    };
    let (broken, doubtful) = ("x = (1\n", "x = unknown\n");
    assert!(!is_written(&[], broken) && is_written(&[], doubtful));
    assert!(is_written(&["--allow", "syntax"], broken) && is_written(&["--no-gates"], broken));
    assert!(!is_written(&["--strict"], doubtful));
}

#[test]
fn a_home_folder_is_served_only_by_name_and_without_jigs_own_files() {
    let fixture = Fixture::new();
    fixture.configure("# planted\n");
    fs::write(fixture.home.path().join("notes.txt"), "planted\n").unwrap();
    let at_home = |flags: &[&str]| {
        let mut jig = fixture.jig(flags);
        jig.env("HOME", fixture.home.path()).current_dir(fixture.home.path());
        jig
    };
    for (flags, cause) in [(&["mcp"][..], "with --root"), (&["mcp", "--root", "no"], "not exist")] {
        let output = at_home(flags).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    let calls = [
        ("search_text", json!({"pattern": "planted"})),
        ("create_file", json!({"path": "jig/trusted/x", "content": "x"})),
    ];
    assert_eq!(
        results(at_home(&["mcp", "--root", "~"]), &calls),
        ["notes.txt:1|planted", "nothing changed: jig/trusted/x is closed to you"]
    );
}

#[test]
fn a_host_that_says_nothing_is_a_clean_exit() {
    assert!(results(Fixture::new().jig(&["mcp"]), &[]).is_empty());
}
