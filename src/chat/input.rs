//! Where the user's lines come from: a line editor at a terminal, or else standard input as it is.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use jig_orchestrate::Mode;
use jig_orchestrate::internal::MOST_GOAL_BYTES;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, Cmd, CompletionType, Config, Context, KeyCode, KeyEvent, Modifiers};

use super::command::COMMANDS;
use crate::failure::Failure;
use crate::terminal::{CYAN, DIM, Terminal, YELLOW, paint};

const HISTORY_ENTRIES: usize = 1_000;

type Editor = rustyline::Editor<Completion, FileHistory>;

pub(super) enum Typed {
    Text(String),
    /// Ctrl-C, which drops what was being typed.
    Cancelled,
    /// A line that cannot be used, though later ones may.
    Bad(Failure),
    End,
}

pub(super) struct Input {
    editor: Option<Arc<Mutex<Editor>>>,
    history: PathBuf,
    terminal: Terminal,
}

impl Input {
    pub(super) fn open(history: PathBuf, terminal: &Terminal) -> Result<Self, Failure> {
        let mut editor = (io::stdin().is_terminal().then(editor).transpose())
            .map_err(|error| Failure::usage(format!("cannot use the terminal: {error}")))?;
        if let Some(editor) = editor.as_mut().filter(|_| history.exists())
            && let Err(error) = editor.load_history(&history)
        {
            terminal.warn(&format!("cannot read `{}`: {error}", history.display()));
        }
        let editor = editor.map(|editor| Arc::new(Mutex::new(editor)));
        Ok(Self { editor, history, terminal: terminal.clone() })
    }

    pub(super) fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// One message or command. A line that ends in a backslash goes on in the next.
    pub(super) async fn read(&self, mode: Mode) -> Typed {
        self.terminal.idle();
        let colour = if mode == Mode::Code { YELLOW } else { CYAN };
        let (mut prompt, mut whole) = ((format!("{mode}> "), colour.bold()), String::new());
        loop {
            match self.line(prompt.0.clone(), paint(prompt.1, &prompt.0)).await {
                Typed::Text(line) => whole += &line,
                Typed::End if !whole.is_empty() && !self.is_interactive() => {}
                other => return other,
            }
            if !whole.ends_with('\\') {
                self.remember(&whole);
                return Typed::Text(whole);
            }
            whole.replace_range(whole.len() - 1.., "\n");
            prompt = ("  ... ".to_owned(), DIM);
        }
    }

    async fn line(&self, plain: String, painted: String) -> Typed {
        let editor = self.editor.clone();
        let read = move || {
            let Some(editor) = editor else { return piped_line() };
            let mut editor = editor.lock().unwrap_or_else(PoisonError::into_inner);
            match editor.readline(&(plain, painted)) {
                Ok(line) => Typed::Text(line),
                Err(ReadlineError::Interrupted) => Typed::Cancelled,
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    Typed::Bad(Failure::usage("the input is not UTF-8"))
                }
                Err(_) => Typed::End,
            }
        };
        tokio::task::spawn_blocking(read).await.unwrap_or(Typed::End)
    }

    /// Saved at once, so that a kill loses none. The editor makes the file its owner's alone.
    fn remember(&self, text: &str) {
        let Some(editor) = self.editor.as_ref().filter(|_| text.len() <= MOST_GOAL_BYTES) else {
            return;
        };
        let mut editor = editor.lock().unwrap_or_else(PoisonError::into_inner);
        let added = editor.add_history_entry(text);
        if let Err(error) = added.and_then(|_| editor.append_history(&self.history)) {
            self.terminal.warn(&format!("cannot write `{}`: {error}", self.history.display()));
        }
    }
}

fn editor() -> rustyline::Result<Editor> {
    let config = Config::builder()
        .max_history_size(HISTORY_ENTRIES)?
        .history_ignore_space(true)
        .completion_type(CompletionType::List)
        // Standard output may be a file, or be meant for one JSON document.
        .behavior(Behavior::PreferTerm);
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Completion));
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    Ok(editor)
}

fn piped_line() -> Typed {
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    let most = MOST_GOAL_BYTES as u64 + 2;
    match stdin.by_ref().take(most).read_until(b'\n', &mut line) {
        Ok(0) | Err(_) => Typed::End,
        Ok(read) if read as u64 == most && !line.ends_with(b"\n") => {
            Typed::Bad(Failure::usage(format!("a line is longer than {MOST_GOAL_BYTES} bytes")))
        }
        Ok(_) => match String::from_utf8(line) {
            Ok(line) => Typed::Text(
                line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into(),
            ),
            Err(_) => Typed::Bad(Failure::usage("the input is not UTF-8")),
        },
    }
}

struct Completion;

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line.get(..at).filter(|start| start.starts_with('/'));
        let names = COMMANDS.iter().map(|(name, ..)| *name);
        let fitting = names.filter(|name| start.is_some_and(|start| name.starts_with(start)));
        Ok((0, fitting.map(str::to_owned).collect()))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::Helper for Completion {}
