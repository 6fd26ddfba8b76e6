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

use std::{fmt::Debug, sync::Arc};

use async_trait::async_trait;

pub(crate) use self::{environment::GIT_LOCATION_VARIABLES, job::Job};
use crate::{Command, Error, Grant, Grants, Output, Scratch};

/// A way of running commands in a scratch tree.
///
/// One that runs on this machine can wrap another, and so keep its care of variables, output and
/// stray processes. One that runs elsewhere reads the [`Command`], and answers with
/// [`Output::new`] or one of [`Error`]'s constructors. It must leave what the command wrote under
/// [`Scratch::root`] and [`Scratch::temp_dir`], where checks look for their reports.
///
/// ```
/// use jig_sandbox::{Command, Error, Grant, Output, Sandbox, Scratch, Unconfined, async_trait};
///
/// /// Runs every command at low priority.
/// #[derive(Debug)]
/// struct Nice<S>(S);
///
/// #[async_trait]
/// impl<S: Sandbox> Sandbox for Nice<S> {
///     fn name(&self) -> &str {
///         self.0.name()
///     }
///
///     async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
///         self.0.run(scratch, &command.clone().prefixed(["nice", "-n", "19"])).await
///     }
///
///     fn has_shell(&self) -> bool {
///         self.0.has_shell()
///     }
///
///     fn missing_grant(&self, scratch: &Scratch, output: &str) -> Option<Grant> {
///         self.0.missing_grant(scratch, output)
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let project = tempfile::tempdir()?;
/// let scratch = Scratch::create(&project)?;
/// let output = Nice(Unconfined).run(&scratch, &Command::shell("echo hello")).await?;
/// assert_eq!(output.text, "hello\n");
/// # Ok(())
/// # }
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

macro_rules! forward_sandbox {
    ($($pointer:ident),*) => {$(
        #[async_trait]
        impl<S: Sandbox + ?Sized> Sandbox for $pointer<S> {
            fn name(&self) -> &str {
                (**self).name()
            }

            async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
                (**self).run(scratch, command).await
            }

            fn has_shell(&self) -> bool {
                (**self).has_shell()
            }

            fn missing_grant(&self, scratch: &Scratch, output: &str) -> Option<Grant> {
                (**self).missing_grant(scratch, output)
            }
        }
    )*};
}

forward_sandbox!(Arc, Box);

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
