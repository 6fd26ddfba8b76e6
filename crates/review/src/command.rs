//! Reads what a comment asks for.

use crate::Permission;
use crate::marker::is_id;

pub(crate) const HELP: &str = "\
| Command | Effect |
| --- | --- |
| `/jig review` | Reviews the whole change again |
| `/jig recheck` | Rechecks the open findings |
| `/jig findings` | Lists the findings |
| `/jig dismiss ID...` | Closes findings for good |
| `/jig fix [ID...]` | Mends findings, runs the checks and pushes |

Options: `dry-run`, `trace-rules`, `suggested-changes=false`. In a finding's thread, leave out the id.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verb {
    Review,
    Recheck,
    Findings,
    Dismiss,
    Fix,
    Help,
}

impl Verb {
    pub(crate) fn needs(self) -> Permission {
        match self {
            Self::Findings | Self::Help => Permission::Read,
            Self::Review | Self::Recheck | Self::Dismiss | Self::Fix => Permission::Write,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Command {
    pub(crate) verb: Verb,
    pub(crate) ids: Vec<String>,
    /// `all` stood in place of ids.
    pub(crate) is_for_all: bool,
    pub(crate) options: Options,
    /// The words that follow: a reason for a dismissal, or advice for a fix.
    pub(crate) note: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    pub(crate) dry_run: bool,
    pub(crate) trace_rules: bool,
    pub(crate) suggested_changes: Option<bool>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Command(Command),
    /// Plain words, for the model to classify.
    Words(String),
    /// A command with something wrong in it.
    Mistake(String),
}

impl Command {
    pub(crate) fn new(verb: Verb) -> Self {
        let (ids, note) = (Vec::new(), String::new());
        Self { verb, ids, is_for_all: false, options: Options::default(), note }
    }
}

/// What `body` asks of Jig, if anything. Quotes, code and hidden comments ask nothing.
pub(crate) fn parse(body: &str, mention: &str) -> Option<Request> {
    let lines = spoken(body);
    for line in &lines {
        let mut words = line.split_whitespace();
        if words.next().is_some_and(|word| word.eq_ignore_ascii_case("/jig")) {
            let words: Vec<_> = words.collect();
            return Some(command(&words).unwrap_or_else(|| Request::Words(words.join(" "))));
        }
    }
    let is_mention = |word: &str| {
        word.trim_matches(['(', ')', ',', '.', ':', ';', '!', '?', '*'])
            .eq_ignore_ascii_case(mention)
    };
    let outside_spans = lines.iter().flat_map(|line| line.split('`').step_by(2));
    let mut words = outside_spans.flat_map(str::split_whitespace);
    words.any(is_mention).then(|| Request::Words(lines.join("\n").trim().to_owned()))
}

fn spoken(body: &str) -> Vec<&str> {
    let (mut lines, mut until) = (Vec::new(), None);
    for line in body.lines() {
        let text = line.trim();
        if let Some(end) = until {
            let has_ended = if end == "-->" { text.contains(end) } else { text.starts_with(end) };
            until = until.filter(|_| !has_ended);
        } else if let Some(mark) =
            ['`', '~'].into_iter().find(|c| text.starts_with(&c.to_string().repeat(3)))
        {
            until = text.strip_suffix(text.trim_start_matches(mark));
        } else if let Some((before, hidden)) = text.split_once("<!--") {
            until = Some("-->").filter(|end| !hidden.contains(end));
            lines.extend(Some(before).filter(|it| !it.starts_with('>')));
        } else if !text.starts_with('>') && !line.starts_with("    ") && !line.starts_with('\t') {
            lines.push(text);
        }
    }
    lines
}

/// `None` if the first word is no command.
fn command(words: &[&str]) -> Option<Request> {
    let Some((verb, rest)) = words.split_first() else {
        return Some(Request::Command(Command::new(Verb::Help)));
    };
    let mut command = Command::new(crate::finding::from_name(verb)?);
    let takes_ids = matches!(command.verb, Verb::Dismiss | Verb::Fix);
    let mut note = Vec::new();
    for word in rest {
        let bare = word.trim_matches(['`', ',']).to_lowercase();
        let (name, value) = bare.split_once('=').unwrap_or((&bare, "true"));
        let options = &mut command.options;
        match (name.trim_start_matches('-'), value.parse::<bool>()) {
            ("dry-run", Ok(value)) => options.dry_run = value,
            ("trace-rules", Ok(value)) => options.trace_rules = value,
            ("suggested-changes", Ok(value)) => options.suggested_changes = Some(value),
            // After an id, it is the first word of a note.
            ("all", _) if takes_ids && note.is_empty() && command.ids.is_empty() => {
                command.is_for_all = true;
            }
            // A mistyped `dry-run` must not become a real one.
            (name, _)
                if !takes_ids
                    || word.starts_with("--") && !name.is_empty()
                    || name.starts_with("dry") =>
            {
                return Some(Request::Mistake(format!("`{word}` is not an option")));
            }
            _ if note.is_empty() && is_id(&bare) && looks_like_id(&bare) => command.ids.push(bare),
            _ => note.push(*word),
        }
    }
    command.note = note.join(" ");
    Some(Request::Command(command))
}

/// A mistyped id must be refused as unknown, not taken for the start of a note.
fn looks_like_id(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        || word.len() == 10 && word.chars().all(|c| c.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(body: &str) -> Command {
        match parse(body, "@jig") {
            Some(Request::Command(command)) => command,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_command_has_ids_options_and_a_note() {
        let command =
            parsed("Thanks!\r\n/JIG fix `0a1b2c3d4e`, abcdefabcd --dry-run use all 3 keys");
        assert_eq!((command.verb, command.is_for_all), (Verb::Fix, false));
        assert_eq!(command.ids, ["0a1b2c3d4e", "abcdefabcd"]);
        assert_eq!((command.options.dry_run, command.note.as_str()), (true, "use all 3 keys"));
        let options = parsed("/jig review trace-rules suggested-changes=false").options;
        assert_eq!((options.trace_rules, options.suggested_changes), (true, Some(false)));
    }

    #[test]
    fn quoted_and_hidden_words_ask_nothing() {
        for body in [
            "> /jig fix",
            "```\n/jig fix\n```",
            "````\n```\n/jig fix\n```\n````",
            "    /jig fix",
            "<!--\n/jig fix\n-->",
            "Try `/jig fix` or `@jig`",
            "/jigsaw fix @jigsaw me@jig",
        ] {
            assert_eq!(parse(body, "@jig"), None, "{body}");
        }
    }

    #[test]
    fn a_slip_is_never_taken_for_a_command() {
        for body in ["/jig fix dryrun", "/jig fix dry-run=yes", "/jig fix --force", "/jig review x"]
        {
            assert!(matches!(parse(body, "@jig"), Some(Request::Mistake(_))), "{body}");
        }
        assert_eq!(parse("@jig, why?", "@jig"), Some(Request::Words("@jig, why?".into())));
    }
}
