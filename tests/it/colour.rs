//! `NO_COLOR`, at a terminal.

use crate::chat::say;
use crate::fixture::{CHECK, Fixture, JIG, Server, call, edit, eventually};
use crate::tmux::{Tmux, lacks};

const SCRIPT: &str = r#"
    read begin
    "$0" run --help; echo ==
    "$0" run --bogus; echo ==
    "$0" doctor --offline; echo ==
    "$0" run "$@" --apply 'Raise the rate to 3'; echo ==
    "$0" eval run suite.json --agent nothing; echo ==
    "$0" chat "$@"; echo THE END
    read end"#;

/// For each command, whether it wrote any colour or style, even one that it then erased.
fn styled(no_color: &str) -> Vec<bool> {
    let fixture = Fixture::new();
    let finish = call("finish", serde_json::json!({"summary": "Done."}));
    let server = Server::start([edit("rate=3"), finish, say("It is 3.")]);
    let suite = r#"{"name": "s", "tasks": [{"name": "t", "goal": "Go", "checks": ["false"]}]}"#;
    std::fs::write(fixture.project.path().join("suite.json"), suite).unwrap();
    let (tmux, log) = (Tmux(&fixture), fixture.home.path().join("log"));
    let variable = format!("NO_COLOR={no_color}");
    let shell = ["env", "-u", "CLICOLOR", &variable, "sh", "-c", SCRIPT, JIG];
    let flags = ["--model", "custom/m", "--base-url", &server.url, "--check", CHECK];
    tmux.start(&[&shell[..], &flags].concat());
    tmux.run(&["pipe-pane", &format!("cat > '{}'", log.display())]);
    tmux.keys(&["Enter"]);
    tmux.expect(&["talk>"]);
    tmux.keys(&["What is it?", "Enter"]);
    tmux.expect(&["It is 3.", "talk>"]);
    tmux.keys(&["C-d"]);

    let all = eventually(|| std::fs::read_to_string(&log).ok().filter(|it| it.contains("THE END")));
    assert!(all.contains("+rate=3") && all.contains("solved 0 of 1"), "{all}");
    let sets_style = |sequence: &str| {
        sequence.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
    };
    all.split("==\r\n").map(|part| part.split("\x1b[").skip(1).any(sets_style)).collect()
}

#[test]
fn no_color_leaves_none_in_help_errors_progress_results_or_a_chat() {
    if !lacks("tmux") {
        assert_eq!(styled("1"), [false; 6]);
    }
}

#[test]
fn an_empty_no_color_changes_nothing() {
    if !lacks("tmux") {
        assert_eq!(styled(""), [true; 6]);
    }
}
