//! `jig completions`, in the shells themselves.

use crate::fixture::{Fixture, JIG, parsed};
use crate::tmux::{Tmux, lacks};

/// What is typed, and what Tab makes of it. Only zsh ends a flag with `=`, and the others with a space.
const CASES: [(&str, &str); 8] = [
    ("jig doc", "jig doctor "),
    ("jig run --max-co", "jig run --max-cost="),
    ("jig run --strategy pin", "jig run --strategy pinpoint "),
    ("jig apply --allow undef", "jig apply --allow undefined-name "),
    // The hidden `relay` would make this ambiguous.
    ("jig eval r", "jig eval run "),
    ("jig eval run --sha", "jig eval run --shard="),
    ("jig trace apply --fo", "jig trace apply --force "),
    ("jig review github --men", "jig review github --mention="),
];

/// `shell` must read the file `$1`, and show the prompt `ready>`.
fn check(name: &str, shell: &str) {
    if lacks("tmux") || lacks(name) {
        return;
    }
    let fixture = Fixture::new();
    let output = fixture.jig(&["completions", name]).output().unwrap();
    let (home, script) = (fixture.home.path(), fixture.home.path().join("script"));
    std::fs::write(&script, output.stdout).unwrap();
    let (tmux, bin) = (Tmux(&fixture), std::path::Path::new(JIG).parent().unwrap());
    let place = format!("export HOME='{}' PATH='{}':$PATH", home.display(), bin.display());
    let line = format!("{place}; unset XDG_DATA_HOME ZDOTDIR; {shell}");
    tmux.start(&["sh", "-c", &line, "sh", script.to_str().unwrap()]);
    for (typed, completed) in CASES {
        tmux.expect(&["ready>"]);
        // The mark shows that the word was completed, and not merely suggested.
        tmux.keys(&[typed, "Tab", "@"]);
        let completed = completed.replace('=', if name == "zsh" { "=" } else { " " });
        tmux.expect(&[&format!("ready> {completed}@")]);
        tmux.keys(&["C-u"]);
    }
}

#[test]
fn bash_completes_commands_flags_and_values() {
    check("bash", r#"echo "PS1='ready> '; . '$1'" > ~/rc; exec bash --rcfile ~/rc"#);
}

#[test]
fn zsh_completes_commands_flags_and_values() {
    let rc = "bindkey -e; autoload -U compinit; compinit -u -D; . '$1'; PS1='ready> '";
    check("zsh", &format!(r#"echo "{rc}" > ~/.zshrc; exec zsh -d"#));
}

#[test]
fn fish_completes_commands_flags_and_values() {
    let rc = "set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end";
    check("fish", &format!(r#"exec fish --no-config -C "{rc}; source '$1'""#));
}

#[test]
fn every_script_comes_as_json_too() {
    let fixture = Fixture::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let output = fixture.jig(&["completions", shell, "--json"]).output().unwrap();
        let (exit, document, _) = parsed(output);
        assert!(exit == 0 && document["text"].as_str().unwrap().contains("max-total-cost"));
    }
}
