//! Running a command: what every sandbox has in common.

mod capture;
pub(crate) mod environment;
mod family;

use std::{
    ffi::OsStr,
    fmt::Debug,
    io,
    path::{Path, PathBuf},
    process::{self, Stdio},
    time::Instant,
};

use async_trait::async_trait;

pub(crate) use self::environment::GIT_LOCATION_VARIABLES;
use self::{capture::Capture, family::Family};
use crate::{Command, Error, Exit, Grant, Grants, Output, Scratch, error::Context, os};

/// A way of running commands in a scratch tree.
///
/// ```
/// use jig_sandbox::{Command, Error, Output, Sandbox, Scratch};
///
/// /// Runs every command at low priority.
/// #[derive(Debug)]
/// struct Nice<S>(S);
///
/// #[async_trait::async_trait]
/// impl<S: Sandbox> Sandbox for Nice<S> {
///     fn name(&self) -> &str {
///         self.0.name()
///     }
///
///     async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
///         let nice = Command::new("nice").args([command.get_program()]).args(command.get_args());
///         let nice = command.get_envs().fold(nice, |nice, (name, value)| nice.env(name, value));
///         self.0.run(scratch, &nice.timeout(command.get_timeout())).await
///     }
/// }
/// ```
#[async_trait]
pub trait Sandbox: Send + Sync + Debug {
    /// A short name to show the user.
    fn name(&self) -> &str;

    /// Runs `command` at the root of `scratch`, with no input and no terminal.
    ///
    /// Whatever the command started is killed when it exits, when it times out, and when this
    /// future is dropped.
    async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error>;

    /// Whether a [`Command::shell`] line may use pipes, redirections and the like unasked.
    fn has_shell(&self) -> bool {
        true
    }

    /// Guesses from the `output` of a command that failed which grant would let it succeed.
    ///
    /// The command wrote that text, so the answer is advice for the user and never to be acted on.
    fn missing_grant(&self, _scratch: &Scratch, _output: &str) -> Option<Grant> {
        None
    }
}

/// Runs commands with all of the user's rights: they can write anywhere and use the network.
///
/// The environment, the timeout and the caps on memory and output are as for
/// [`Confined`](crate::Confined).
#[derive(Debug, Clone, Copy, Default)]
pub struct Unconfined;

#[async_trait]
impl Sandbox for Unconfined {
    fn name(&self) -> &str {
        "none"
    }

    async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
        run(scratch, command, &Grants::default(), |_| Ok(())).await
    }
}

/// Runs `command`, letting `confine` have the last word on the process before it starts.
pub(crate) async fn run(
    scratch: &Scratch,
    command: &Command,
    grants: &Grants,
    confine: impl FnOnce(&mut process::Command) -> Result<(), Error>,
) -> Result<Output, Error> {
    let name = Path::new(command.get_program());
    let root = scratch.root().path();
    let variables = environment::build(std::env::vars_os(), scratch, command, grants);
    let search_path =
        variables.get(OsStr::new("PATH")).map_or(OsStr::new("/usr/bin:/bin"), |path| path);
    let program = find_program(name, root, search_path)?;

    // One pipe for both streams keeps them in the order written.
    let (capture, pipe) = Capture::start().context("run", name)?;
    let mut process = process::Command::new(program);
    process.args(command.get_args()).env_clear().envs(&variables).current_dir(root);
    process.stdin(Stdio::null()).stdout(pipe.try_clone().context("run", name)?).stderr(pipe);
    let mut family = Family::found(&mut process, command.get_timeout());
    confine(&mut process)?;

    let started = Instant::now();
    let spawned = tokio::process::Command::from(process).kill_on_drop(true).spawn();
    let mut child = spawned.map_err(|cause| not_started(name, root, cause))?;
    family.set_leader(child.id());
    let waited = tokio::time::timeout(command.get_timeout(), child.wait()).await;
    let duration = started.elapsed();
    drop(family);

    let exit = match waited {
        Ok(status) => family::exit(status.context("wait for", name)?),
        Err(_) => {
            child.kill().await.context("stop", name)?;
            Exit::TimedOut
        }
    };
    Ok(Output { exit, text: capture.finish().await, duration })
}

/// Looks the program up here, because `exec` reports a missing program, a missing interpreter and
/// a missing working folder all alike.
fn find_program(name: &Path, root: &Path, search_path: &OsStr) -> Result<PathBuf, Error> {
    let is_bare = name.parent() == Some(Path::new(""));
    let folders =
        if is_bare { std::env::split_paths(search_path).collect() } else { vec![PathBuf::new()] };
    let found: Vec<_> = folders
        .iter()
        .map(|folder| root.join(folder).join(name))
        .flat_map(|path| [cfg!(windows).then(|| path.with_added_extension("exe")), Some(path)])
        .flatten()
        .filter(|path| if is_bare { path.is_file() } else { path.exists() })
        .collect();
    if let Some(path) = found.iter().find(|path| path.is_file() && os::is_executable(path)) {
        return Ok(path.clone());
    }
    let program = name.display().to_string();
    let reason = match found.first() {
        None => return Err(Error::ProgramNotFound { program }),
        Some(path) if path.is_file() => "it is not marked executable",
        Some(_) => "it is not a file",
    };
    Err(Error::NotExecutable { program, reason: reason.to_owned() })
}

fn not_started(name: &Path, root: &Path, cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::NotFound && root.is_dir() {
        let reason = "the interpreter that it names was not found".to_owned();
        Error::NotExecutable { program: name.display().to_string(), reason }
    } else {
        Error::Io { action: "run", path: name.to_owned(), cause }
    }
}
