mod backend;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod syscalls;

use async_trait::async_trait;

pub use self::backend::Backend;
#[cfg(target_os = "linux")]
use self::linux::Policy;
use crate::{Command, Error, Grants, Output, Sandbox, Scratch, run::run};

/// Runs commands with no network, and no writes outside the scratch tree and its temporary folder.
///
/// Needs Linux 6.2 or later with Landlock on, and nothing installed. Commands can still read what
/// the user can. Where mount namespaces are to be had, the sandbox is named `landlock+mounts`;
/// where not, it is `landlock`, and commands can change the modes and times of the user's files
/// and cannot use `/dev/shm`.
#[derive(Debug, Clone)]
pub struct Confined {
    policy: Policy,
    grants: Grants,
}

impl Confined {
    /// Checks that confinement works here, by trying it. Fails with [`Error::Unavailable`] if not.
    pub fn new() -> Result<Self, Error> {
        Policy::detect().map(|policy| Self { policy, grants: Grants::default() })
    }

    /// Like [`new`](Self::new), but with this backend or not at all.
    pub fn with_backend(backend: Backend) -> Result<Self, Error> {
        match backend {
            Backend::Landlock => Self::new(),
            _ => Err(Error::Unavailable { reason: format!("{backend} is not supported") }),
        }
    }

    /// Sets what commands may do besides.
    pub fn grants(self, grants: Grants) -> Result<Self, Error> {
        Ok(Self { grants: grants.resolved()?, ..self })
    }

    /// The backend in use.
    pub fn backend(&self) -> Backend {
        Backend::Landlock
    }
}

#[async_trait]
impl Sandbox for Confined {
    fn name(&self) -> &str {
        self.policy.name()
    }

    async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
        run(scratch, command, &self.grants, |process| self.policy.confine(process, scratch)).await
    }
}

#[cfg(not(target_os = "linux"))]
#[derive(Debug, Clone)]
enum Policy {}

#[cfg(not(target_os = "linux"))]
impl Policy {
    fn detect() -> Result<Self, Error> {
        let reason = format!("confinement needs Linux, and this is {}", std::env::consts::OS);
        Err(Error::Unavailable { reason })
    }

    fn name(&self) -> &'static str {
        match *self {}
    }

    fn confine(&self, _: &mut std::process::Command, _: &Scratch) -> Result<(), Error> {
        match *self {}
    }
}
