use std::path::PathBuf;
use std::sync::Arc;

use jig_sandbox::{Confined, Grant, Grants, Sandbox};

use crate::Error;

/// Where an agent's commands run, and the oracle's too, since those run the agent's code.
#[derive(Clone, Debug)]
pub struct Isolation(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Confined(Confined, Grants),
    Custom(Arc<dyn Sandbox>),
}

impl Isolation {
    /// Commands run in this machine's best sandbox, with no network. They can read neither the suite,
    /// its projects, the report nor any other task's copy. Fails if no sandbox works here.
    pub fn confined() -> Result<Self, Error> {
        Ok(Self::confined_with(Confined::new()?, Grants::default()))
    }

    /// The same in `sandbox`, with `grants` in place of any that it has.
    pub fn confined_with(sandbox: Confined, grants: Grants) -> Self {
        Self(Kind::Confined(sandbox, grants))
    }

    /// Commands run in `sandbox`, which must itself keep them from the answers.
    pub fn custom(sandbox: impl Sandbox + 'static) -> Self {
        Self(Kind::Custom(Arc::new(sandbox)))
    }

    pub(crate) fn hiding(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        match self.0 {
            Kind::Confined(sandbox, grants) => {
                Self::confined_with(sandbox, paths.into_iter().fold(grants, Grants::hide))
            }
            Kind::Custom(_) => self,
        }
    }

    /// Whether commands share this machine's loopback.
    pub(crate) fn has_network(&self) -> bool {
        match &self.0 {
            Kind::Confined(_, grants) => grants.iter().any(|grant| *grant == Grant::Network),
            Kind::Custom(_) => true,
        }
    }

    pub(crate) fn sandbox(
        &self,
        more: impl IntoIterator<Item = Grant>,
    ) -> Result<Arc<dyn Sandbox>, Error> {
        Ok(match &self.0 {
            Kind::Confined(sandbox, grants) => {
                let grants = more.into_iter().fold(grants.clone(), Grants::allow);
                Arc::new(sandbox.clone().grants(grants)?)
            }
            Kind::Custom(sandbox) => Arc::clone(sandbox),
        })
    }
}
