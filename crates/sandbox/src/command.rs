use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    fmt,
    time::Duration,
};

use crate::{Scratch, run::environment};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// A program to run in a scratch tree, by a [`Sandbox`](crate::Sandbox).
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Command {
    program: OsString,
    args: Vec<OsString>,
    envs: BTreeMap<OsString, OsString>,
    timeout: Duration,
    pub(crate) author: Author,
}

/// Whose words a command is, which decides what a policy judges.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Author {
    /// Its variables, program and arguments are judged.
    Unknown,
    /// This line is judged, and is all there is to the command.
    Shell(OsString),
    /// This line is judged, and the caller vouches for what it made of it.
    Adapted(String),
    User,
}

impl Command {
    /// A bare name is looked up on `PATH`; a relative path starts at the scratch tree's root.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let program = program.as_ref().to_owned();
        Self {
            program,
            args: Vec::new(),
            envs: BTreeMap::new(),
            timeout: DEFAULT_TIMEOUT,
            author: Author::Unknown,
        }
    }

    /// A line for `sh -c`. The shell itself reports a missing program, as exit code 127.
    ///
    /// A sandbox without [a shell](crate::Sandbox::has_shell) splits it into words instead.
    pub fn shell(line: impl AsRef<OsStr>) -> Self {
        let author = Author::Shell(line.as_ref().to_owned());
        Self { author, ..Self::new("sh").with_args([OsStr::new("-c"), line.as_ref()]) }
    }

    /// Marks the command as the user's own, so that it needs no approval. Never for a model's.
    pub fn trusted(mut self) -> Self {
        self.author = Author::User;
        self
    }

    /// The command run through a launcher such as `["nice", "-n", "10"]`. It keeps its variables,
    /// its timeout and whether it is [trusted](Self::trusted).
    pub fn prefixed(mut self, launcher: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut words = launcher.into_iter().map(|word| word.as_ref().to_owned());
        if let Some(first) = words.next() {
            let program = std::mem::replace(&mut self.program, first);
            self.args.splice(..0, words.chain([program]));
        }
        self
    }

    /// Appends arguments.
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets a variable, overriding whatever the sandbox would set or withhold.
    pub fn with_env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.envs.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }

    /// Sets how long the command may run. The default is ten minutes.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Whether it is the user's own, and so needs no approval.
    pub fn is_trusted(&self) -> bool {
        self.author == Author::User
    }

    /// The program.
    pub fn program(&self) -> &OsStr {
        &self.program
    }

    /// The arguments, without the program.
    pub fn args(&self) -> &[OsString] {
        &self.args
    }

    /// The variables set with [`with_env`](Self::with_env).
    pub fn envs(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.envs.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The value that the command will see for `name` in `scratch`, whether set or inherited.
    /// A path in the project is given as the project's own, which every sandbox leads to the copy.
    pub fn variable(&self, name: impl AsRef<OsStr>, scratch: &Scratch) -> Option<OsString> {
        environment::value(name.as_ref(), scratch, self)
    }

    /// How long the command may run.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }
}

/// What a command did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// How it ended.
    pub exit: Exit,
    /// Standard output and error in the order written. Beyond 4 MiB, the middle is left out.
    pub text: String,
    /// How long it ran.
    pub duration: Duration,
}

impl Output {
    /// What a command did, as a [`Sandbox`](crate::Sandbox) reports it.
    pub fn new(exit: Exit, text: impl Into<String>, duration: Duration) -> Self {
        Self { exit, text: text.into(), duration }
    }
}

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal killed it.
    Signal(i32),
    /// It was killed for running past its timeout.
    TimedOut,
}

impl Exit {
    /// Whether the command exited with code 0.
    pub fn success(self) -> bool {
        self == Self::Code(0)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
        }
    }
}
