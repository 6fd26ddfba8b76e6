mod access;
mod backend;
mod diagnose;
#[cfg(target_os = "linux")]
mod linux;
mod seatbelt;
mod withheld;

use std::{fmt::Debug, sync::Arc};

use async_trait::async_trait;

pub use self::backend::Backend;
pub(crate) use self::{diagnose::missing_variable, withheld::missing_secret};
use crate::{Command, Error, Grant, Grants, Output, Sandbox, Scratch, os};

/// Runs commands with no network, no credentials, and no writes outside the scratch tree and its
/// temporary folder, unless these are [granted](Self::grants).
///
/// With [`Backend::Namespaces`] or [`Backend::Bubblewrap`], a command sees the scratch tree at the
/// project's own path, with an overlay on each folder of dependencies or build output, and has its
/// own `/tmp`, processes, terminals and loopback.
#[derive(Debug, Clone)]
pub struct Confined {
    backend: Backend,
    engine: Arc<dyn Engine>,
    grants: Grants,
}

/// A backend that has been tried and found to work.
#[async_trait]
trait Engine: Debug + Send + Sync {
    async fn run(
        &self,
        scratch: &Scratch,
        command: &Command,
        grants: &Grants,
    ) -> Result<Output, Error>;
}

impl Confined {
    /// Uses the first of [`Backend::ALL`] that works here. Fails with [`Error::Unavailable`] if
    /// none does.
    pub fn new() -> Result<Self, Error> {
        let mut reasons = Vec::new();
        for &backend in Backend::ALL.iter().filter(|it| it.system() == std::env::consts::OS) {
            match Self::with_backend(backend) {
                Err(Error::Unavailable { reason }) => reasons.push(reason),
                other => return other,
            }
        }
        if reasons.is_empty() {
            reasons.push(format!("there is no sandbox for {}", std::env::consts::OS));
        }
        Err(Error::Unavailable { reason: reasons.join("; ") })
    }

    /// Checks that `backend` works here by trying it, since containers and security modules refuse
    /// things that the kernel's version promises. Fails with [`Error::Unavailable`] if not.
    pub fn with_backend(backend: Backend) -> Result<Self, Error> {
        let engine = match backend {
            Backend::Seatbelt if cfg!(target_os = "macos") => seatbelt::tried(),
            #[cfg(target_os = "linux")]
            Backend::Namespaces => linux::namespaces(),
            #[cfg(target_os = "linux")]
            Backend::Bubblewrap => linux::bubblewrap(),
            #[cfg(target_os = "linux")]
            Backend::Landlock => linux::landlock(),
            _ => Err(format!("it needs {}", backend.system())),
        };
        let engine =
            engine.map_err(|why| Error::Unavailable { reason: format!("{backend}: {why}") })?;
        Ok(Self { backend, engine, grants: Grants::default() })
    }

    /// Sets what commands may do besides. Fails with [`Error::BadGrant`] if a path to read is
    /// missing, or one to write cannot be made.
    pub fn grants(self, grants: Grants) -> Result<Self, Error> {
        Ok(Self { grants: grants.resolved()?, ..self })
    }

    /// The backend in use.
    pub fn backend(&self) -> Backend {
        self.backend
    }
}

#[async_trait]
impl Sandbox for Confined {
    fn name(&self) -> &str {
        self.backend.as_str()
    }

    async fn run(&self, scratch: &Scratch, command: &Command) -> Result<Output, Error> {
        // A command that may write above them could swap these for links to anywhere.
        for folder in [scratch.root().path(), scratch.temp_dir()] {
            if !os::is_real_folder(folder) {
                let cause = std::io::Error::other("it has been moved or replaced");
                return Err(Error::Io { action: "work in", path: folder.to_owned(), cause });
            }
        }
        self.engine.run(scratch, command, &self.grants).await
    }

    fn missing_grant(&self, scratch: &Scratch, output: &str) -> Option<Grant> {
        diagnose::missing_grant(self.backend, scratch, &self.grants, output)
            .or_else(|| missing_secret(scratch, output))
    }
}
