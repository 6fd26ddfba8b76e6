//! The council that settings describe.

use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Models, ModelsExt, provider_of};
use crate::{Council, Error, Prompts};

/// The model name that stands for the [`Council`] of [`CouncilSettings`].
pub const COUNCIL: &str = Council::NAME;
/// Each is paid for at every step.
const MOST_MEMBERS: usize = 8;
/// The provider that has no address of its own.
const CUSTOM: &str = "custom";

/// `[council]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CouncilSettings {
    /// The models that propose each step. Earlier ones win ties.
    pub members: Vec<String>,
    /// Chooses when no rule does. By default it is the first member with a usable proposal.
    pub merger: Option<String>,
    /// How many seconds the other members have once one has proposed, and the merger has.
    pub wait: NonZeroU64,
}

impl Default for CouncilSettings {
    fn default() -> Self {
        let wait = NonZeroU64::new(Council::WAIT.as_secs()).unwrap_or(NonZeroU64::MIN);
        Self { members: Vec::new(), merger: None, wait }
    }
}

impl CouncilSettings {
    /// The names of the models that answer as `name`.
    pub(crate) fn behind<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        match name {
            COUNCIL => self.members.iter().chain(&self.merger).map(String::as_str).collect(),
            _ => vec![name],
        }
    }
}

impl Models {
    pub(super) fn council(&self) -> Result<Council, Error> {
        let (CouncilSettings { members, merger, wait }, model) =
            (&self.settings.council, &self.settings.model);
        let (first, others) = match members.split_first() {
            Some(split) if (2..=MOST_MEMBERS).contains(&members.len()) => split,
            _ => {
                let count = members.len();
                let problem =
                    format!("a council needs 2 to {MOST_MEMBERS} models, and has {count}");
                return Err(Error::at("council.members", problem));
            }
        };
        if self.main == COUNCIL && !model.fallbacks.is_empty() {
            return Err(Error::setup("a council has no fallbacks: make that model a member"));
        }
        let has_custom = members.iter().chain(merger).any(|name| provider_of(name) == CUSTOM);
        if self.main == COUNCIL && model.has_endpoint() && !has_custom {
            return Err(Error::setup(
                "in a council, --base-url, --api, --header and --body are for custom/MODEL, and it has none. Set up other providers under [providers]",
            ));
        }

        let seat = |key: &str, name: &str| match name {
            COUNCIL => Err(Error::at(key, "a council cannot sit on itself")),
            _ if self.is_embedded(name) => {
                Err(Error::at(key, "the embedded model cannot use tools"))
            }
            _ => self.chat(name),
        };
        let mut council =
            Council::new(seat("council.members", first)?).wait(Duration::from_secs(wait.get()));
        for name in others {
            council = council.member(seat("council.members", name)?);
        }
        if let Some(name) = merger {
            council = council.merger(seat("council.merger", name)?);
        }
        if let Some(folder) = &self.settings.run.prompts {
            council = council.prompts(Prompts::load(folder)?);
        }
        Ok(council)
    }

    /// The provider that the address and headers in `[model]` are for. In a council it cannot follow
    /// the members, or naming others would send their keys to that address.
    pub(super) fn overridden_provider(&self) -> &str {
        if self.main == COUNCIL { CUSTOM } else { provider_of(&self.main) }
    }
}
