//! A real terminal.

use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::fixture::{Fixture, PATIENCE};

/// A tmux server of the test's own, with its socket in the fixture's home.
pub(crate) struct Tmux<'a>(pub(crate) &'a Fixture);

impl Tmux<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        for (name, value) in self.0.jig(&[]).get_envs() {
            _ = match value {
                Some(value) => tmux.env(name, value),
                None => tmux.env_remove(name),
            };
        }
        tmux.env("TMUX_TMPDIR", self.0.home.path()).current_dir(self.0.project.path());
        tmux.args(["-u", "-L", "jig", "-f", "/dev/null"]).args(arguments);
        tmux
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Opens the one window, with this program and its arguments.
    pub(crate) fn start(&self, words: &[&str]) {
        self.run(&[&["new", "-d", "-x", "120", "-y", "200"], words].concat());
    }

    pub(crate) fn keys(&self, keys: &[&str]) {
        self.run(&[&["send-keys"], keys].concat());
    }

    /// Waits until the screen ends with `parts`, with anything between them.
    #[track_caller]
    pub(crate) fn expect(&self, parts: &[&str]) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.run(&["capture-pane", "-p", "-J"]);
            let rest = parts.iter().rev().try_fold(screen.trim_end(), |before, part| {
                let is_last = before.len() == screen.trim_end().len();
                if is_last { before.strip_suffix(part) } else { Some(before.rsplit_once(part)?.0) }
            });
            if rest.is_some() {
                return;
            }
            assert!(
                Instant::now() < deadline,
                "{parts:?} is not on the screen:\n{}",
                screen.trim_end()
            );
            std::thread::sleep(Duration::from_millis(25));
        }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).output();
    }
}

/// Whether a test must skip itself. In CI, only one that needs an unusual shell may.
pub(crate) fn lacks(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_there = std::env::split_paths(&path).any(|folder| folder.join(program).exists());
    if !is_there {
        let is_optional = matches!(program, "fish" | "zsh");
        assert!(is_optional || std::env::var_os("CI").is_none(), "CI must install {program}");
        // The test harness would swallow `eprintln!`.
        writeln!(io::stderr(), "skipped: {program} is not installed").unwrap();
    }
    !is_there
}
