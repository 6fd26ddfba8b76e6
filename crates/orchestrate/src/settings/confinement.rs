//! The checks and the sandbox that settings describe.

use std::sync::Arc;
use std::time::Duration;

use jig_sandbox::{Allowlisted, Approver, Backend, Confined, Grant, Grants, Sandbox};
use jig_verify::CommandCheck;

use super::{SandboxKind, Settings};
use crate::Error;

impl Settings {
    /// The checks, each with its timeout.
    pub fn checks(&self) -> Result<Vec<CommandCheck>, Error> {
        let timeout = Duration::from_secs(self.checks.timeout);
        let check = |line: &String| CommandCheck::parse(line).map(|it| it.timeout(timeout));
        self.checks.commands.iter().map(check).collect::<Result<_, _>>().map_err(Error::setup)
    }

    /// What commands are granted. A model may also run the checks themselves.
    pub fn grants(&self) -> Grants {
        let sandbox = &self.sandbox;
        let commands = sandbox.allow_commands.iter().chain(&self.checks.commands);
        let grants: Grants = (sandbox.allow_network.then_some(Grant::Network).into_iter())
            .chain(sandbox.allow_write.iter().cloned().map(Grant::Write))
            .chain(sandbox.allow_read.iter().cloned().map(Grant::Read))
            .chain(sandbox.allow_env.iter().cloned().map(Grant::Env))
            .chain(commands.cloned().map(Grant::Command))
            .collect();
        match sandbox.memory {
            Some(mebibytes) => grants.max_memory(mebibytes.get().saturating_mul(1 << 20)),
            None => grants,
        }
    }

    /// The sandbox. Where nothing confines commands, `approver` is asked about those not allowed.
    pub fn sandbox(&self, approver: impl Approver + 'static) -> Result<Arc<dyn Sandbox>, Error> {
        Ok(self.sandbox_with(self.grants(), approver)?)
    }

    pub(crate) fn sandbox_with(
        &self,
        grants: Grants,
        approver: impl Approver + 'static,
    ) -> Result<Arc<dyn Sandbox>, jig_sandbox::Error> {
        let confined = match self.sandbox.kind {
            SandboxKind::None => {
                return Ok(Arc::new(Allowlisted::new(grants)?.approver(approver)));
            }
            SandboxKind::Auto => Confined::new(),
            SandboxKind::Namespaces => Confined::with_backend(Backend::Namespaces),
            SandboxKind::Bubblewrap => Confined::with_backend(Backend::Bubblewrap),
            SandboxKind::Landlock => Confined::with_backend(Backend::Landlock),
            SandboxKind::Seatbelt => Confined::with_backend(Backend::Seatbelt),
        };
        Ok(Arc::new(confined?.grants(grants)?))
    }
}
