//! What a line of input means.

use jig_orchestrate::Mode;

use crate::failure::Failure;

/// Each command's name, what may follow it, and what it does.
pub(super) const COMMANDS: &[(&str, &str, &str)] = &[
    ("/talk", "[MESSAGE]", "Talk: the model reads and runs, and changes nothing"),
    ("/code", "[MESSAGE]", "Code: the model edits a copy, and the checks judge it"),
    ("/diff", "", "Show the changes that have not been applied"),
    ("/check", "", "Run the checks on them"),
    ("/apply", "[anyway]", "Write them to your files"),
    ("/undo", "", "Take back the last turn's change, apply or discard"),
    ("/discard", "", "Drop all the changes that have not been applied"),
    ("/model", "[NAME]", "Show the model, or switch to PROVIDER/MODEL"),
    ("/council", "[NAME...]", "Switch to a council of these models, or of your settings"),
    ("/cost", "", "Show what the chat has taken"),
    ("/help", "", "Show this list"),
    ("/exit", "", "Leave; jig chat --resume comes back"),
];

const KEYS: &str = "\
Ctrl-C interrupts a turn, Ctrl-D leaves, Tab completes a command.
Up and Ctrl-R find earlier input. Alt-Enter, or \\ at its end, continues a line.
Start with a space to send a /word as text.";

#[derive(Debug, PartialEq)]
pub(super) enum Command<'a> {
    /// Switches to the mode if one is given, and sends the message unless it is blank.
    Say(Option<Mode>, &'a str),
    Diff,
    Check,
    Apply {
        anyway: bool,
    },
    Undo,
    Discard,
    Model(Option<&'a str>),
    Council(Vec<&'a str>),
    Cost,
    Help,
    Exit,
}

impl<'a> Command<'a> {
    pub(super) fn parse(line: &'a str) -> Result<Self, Failure> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        // A message may well open with a path or a comment.
        let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphabetic() || it == '?');
        if !word.strip_prefix('/').is_some_and(is_name) {
            return Ok(Self::Say(None, line));
        }
        let words = rest.split(|it: char| it.is_whitespace() || it == ',');
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        Ok(match (word, &words[..]) {
            ("/talk", _) => Self::Say(Some(Mode::Talk), rest),
            ("/code", _) => Self::Say(Some(Mode::Code), rest),
            ("/diff", []) => Self::Diff,
            ("/check", []) => Self::Check,
            ("/apply", [] | ["anyway"]) => Self::Apply { anyway: !words.is_empty() },
            ("/undo", []) => Self::Undo,
            ("/discard", []) => Self::Discard,
            ("/model", [] | [_]) => Self::Model(words.first().copied()),
            ("/council", _) => Self::Council(words),
            ("/cost", []) => Self::Cost,
            ("/help" | "/?" | "/", _) => Self::Help,
            ("/exit" | "/quit", []) => Self::Exit,
            _ => {
                return Err(Failure::usage(match COMMANDS.iter().find(|it| it.0 == word) {
                    Some((name, "", _)) => format!("{name} takes nothing after it"),
                    Some((name, takes, _)) => format!("the form is {name} {takes}"),
                    None => format!("there is no command {word}; /help lists them"),
                }));
            }
        })
    }
}

pub(super) fn help() -> String {
    let row = |(name, takes, does): &(&str, &str, &str)| {
        format!("{:<19} {does}\n", format!("{name} {takes}"))
    };
    format!("{}\n{KEYS}", COMMANDS.iter().map(row).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_word_after_a_slash_is_a_command() {
        for text in ["/usr/bin/cc fails", "// why?", "/* x */", " /diff", "a /diff", "/a.txt"] {
            assert_eq!(Command::parse(text).unwrap(), Command::Say(None, text));
        }
        let parse = |line| Command::parse(line).map_err(|it| it.message);
        assert_eq!(parse("/code a\nb"), Ok(Command::Say(Some(Mode::Code), "a\nb")));
        assert_eq!(parse("/council a/x, b/y"), Ok(Command::Council(vec!["a/x", "b/y"])));
        assert_eq!(parse("/undo 3"), Err("/undo takes nothing after it".into()));
        assert_eq!(parse("/dif"), Err("there is no command /dif; /help lists them".into()));
        assert!(COMMANDS.iter().all(|(name, ..)| parse(name).is_ok()));
    }
}
