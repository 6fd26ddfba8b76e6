//! The policy for commands that nothing confines.

use std::{fmt, sync::Arc};

use async_trait::async_trait;

use crate::{
    Command, Error, Grant, Grants, Output, Sandbox, Scratch,
    command::Author,
    confined::{missing_secret, missing_variable},
    run::Job,
};

/// Decides on the commands that the allowlist does not cover, usually by asking the user.
/// A closure from the line to a `bool` is one.
#[async_trait]
pub trait Approver: Send + Sync {
    /// Whether `line` may run once, as a shell would read it, with all of the user's rights.
    ///
    /// A model may have written the line, so escape its control characters before showing it.
    async fn approve(&self, line: &str) -> bool;
}

#[async_trait]
impl<F: Fn(&str) -> bool + Send + Sync> Approver for F {
    async fn approve(&self, line: &str) -> bool {
        self(line)
    }
}

#[async_trait]
impl<A: Approver + ?Sized> Approver for Arc<A> {
    async fn approve(&self, line: &str) -> bool {
        (**self).approve(line).await
    }
}

#[async_trait]
impl Approver for Box<dyn Approver> {
    async fn approve(&self, line: &str) -> bool {
        (**self).approve(line).await
    }
}

/// Runs commands unconfined, but only those that are allowed or approved.
///
/// A command is allowed if it is [trusted](Command::trusted), or starts with the words of a
/// [`Grant::Command`]: `cargo test` allows `cargo test foo`, but not `cargo test-x` or
/// `cargo test; rm x`. An allowed line is run without a shell.
#[derive(Clone)]
pub struct Allowlisted {
    grants: Grants,
    approver: Option<Arc<dyn Approver>>,
}

impl Allowlisted {
    /// Fails with [`Error::BadGrant`] if a prefix is empty or needs a shell.
    pub fn new(grants: Grants) -> Result<Self, Error> {
        Ok(Self { grants: grants.resolved()?, approver: None })
    }

    /// Sets whom to ask about other commands. Without one they fail with [`Error::NotAllowed`].
    #[must_use]
    pub fn approver(self, approver: impl Approver + 'static) -> Self {
        Self { approver: Some(Arc::new(approver)), ..self }
    }

    fn prefixes(&self) -> impl Iterator<Item = &String> {
        self.grants.iter().filter_map(|grant| match grant {
            Grant::Command(prefix) => Some(prefix),
            _ => None,
        })
    }

    /// The command to run in place of `command`, if any may be.
    async fn admit(&self, command: &Command) -> Result<Command, Error> {
        let is_bare_line = command.args().len() == 2;
        let (line, is_shell) = match &command.author {
            Author::User => return Ok(command.clone()),
            Author::Adapted(line) => (line.clone(), false),
            Author::Shell(line) if is_bare_line => (line.to_string_lossy().into_owned(), true),
            Author::Shell(_) | Author::Unknown => (spelled_out(command), false),
        };
        let words = plain_words(&line);
        if let Some(words) = &words
            && self.prefixes().filter_map(|it| plain_words(it)).any(|it| words.starts_with(&it))
        {
            return Ok(if is_shell { without_shell(words, command) } else { command.clone() });
        }
        if let Some(approver) = &self.approver
            && approver.approve(&line).await
        {
            return Ok(command.clone());
        }
        let grant = words.filter(|words| !words.is_empty()).map(|words| prefix_for(&words));
        Err(Error::NotAllowed { line, grant, allowed: self.prefixes().cloned().collect() })
    }
}

#[async_trait]
impl Sandbox for Allowlisted {
    fn name(&self) -> &str {
        "none"
    }

    async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
        Job::new(scratch, &self.admit(command).await?, &self.grants)?.run_plainly().await
    }

    fn has_shell(&self) -> bool {
        false
    }

    fn missing_grant(&self, scratch: &Scratch, output: &str) -> Option<Grant> {
        missing_variable(std::env::vars_os(), &self.grants, output)
            .or_else(|| missing_secret(scratch, output))
    }
}

impl fmt::Debug for Allowlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allowlisted").field("grants", &self.grants).finish_non_exhaustive()
    }
}

/// The words of `line`, unless a shell would do more with it than remove its quotes.
pub(crate) fn plain_words(line: &str) -> Option<Vec<String>> {
    // Both streams go to one place anyway, and models add this by habit.
    let line = line.trim();
    let line = line.strip_suffix(" 2>&1").unwrap_or(line);
    let (mut quote, mut characters) = (None, line.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(characters.next()),
            (_, '$' | '`') => return None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '*' | '\n') => return None,
            _ => {}
        }
    }
    shell_words::split(line).ok()
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').filter(|(name, _)| !name.is_empty() && is_name(name))
}

/// Variables count as words, since `LD_PRELOAD` or `PATH` changes what a command is.
fn spelled_out(command: &Command) -> String {
    let quoted = |word: &std::ffi::OsStr| shell_words::quote(&word.to_string_lossy()).into_owned();
    let variables =
        command.envs().map(|(name, value)| format!("{}={}", quoted(name), quoted(value)));
    let arguments = command.args().iter().map(|argument| quoted(argument));
    variables.chain([quoted(command.program())]).chain(arguments).collect::<Vec<_>>().join(" ")
}

fn without_shell(words: &[String], line: &Command) -> Command {
    let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
    let mut words = words.iter().skip(variables.len());
    let command = Command::new(words.next().map_or("true", String::as_str)).with_args(words);
    let command = line.envs().fold(command, |command, (name, value)| command.with_env(name, value));
    let command =
        variables.into_iter().fold(command, |command, (name, value)| command.with_env(name, value));
    command.with_timeout(line.timeout())
}

/// The program with its subcommand or module: wide enough to be useful, and no wider.
fn prefix_for(words: &[String]) -> Grant {
    let program = words.iter().take_while(|word| assignment(word).is_some()).count();
    let has_module = words.get(program + 1).is_some_and(|word| word == "-m" || word == "-c");
    Grant::Command(shell_words::join(words.iter().take(program + 2 + usize::from(has_module))))
}
