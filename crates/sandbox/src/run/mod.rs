//! Running a command: what every sandbox has in common.

mod capture;
pub(crate) mod environment;
#[cfg_attr(not(unix), path = "lone.rs")]
mod family;
mod job;
#[cfg(unix)]
pub(crate) mod keeper;
#[cfg(target_os = "linux")]
mod mark;
#[cfg(target_os = "linux")]
mod memory;

use std::fmt::Debug;

use async_trait::async_trait;

pub(crate) use self::{environment::GIT_LOCATION_VARIABLES, job::Job};
use crate::{Command, Error, Grant, Grants, Output, Scratch};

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
    /// Whatever the command started is killed when it exits, when it times out, when this
    /// future is dropped, and when this process dies.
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

/// Runs any command with all of the user's rights. For a model's, use [`Allowlisted`](crate::Allowlisted).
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
        Job::new(scratch, command, &Grants::default())?.run_plainly().await
    }
}
