//! Settings as data, and the run that they describe.
//!
//! [`Layers`] gathers [`Settings`] from files, variables and flags. [`Models`] makes the models that
//! they name, and the settings then give a strategy, a budget, checks and a sandbox. [`Equipment`] adds
//! their skills, web tools and MCP servers to a run. [`Home`] finds the user's own settings and keys.
//!
//! ```
//! use jig_llm::Scripted;
//! use jig_orchestrate::settings::{Layers, Models};
//!
//! let settings = Layers::new()
//!     .text("example", "model.name = 'mine/script'\nrun.strategy = 'planned'")?
//!     .set("limits.steps", 20)?
//!     .settings()?;
//! // A script stands in for a real model; `Models::from_env` would find that one's key.
//! let models = Models::new(&settings, |_| None).model("mine/script", Scripted::new());
//! assert_eq!(settings.strategy(&models)?.name(), "planned");
//! # Ok::<(), jig_orchestrate::Error>(())
//! ```

mod catalogue;
mod confinement;
mod equipment;
pub(crate) mod home;
pub(crate) mod layers;
pub(crate) mod models;
mod secrets;
mod sections;
mod source;
mod stored_keys;
mod strategy;
mod tree;
pub(crate) mod trust;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Table;

use self::catalogue::{Rates, Written};
pub use self::equipment::Equipment;
pub use self::home::Home;
pub use self::layers::Layers;
pub use self::models::{COUNCIL, CouncilSettings, EMBEDDED, Models};
pub use self::sections::{
    CheckSettings, FileSettings, LimitSettings, ModelSettings, Proposers, RoleSettings,
    RunSettings, SandboxKind, SandboxSettings, StrategyName,
};
pub use self::stored_keys::Keys;
pub use self::trust::{Trust, TrustRequest};

/// The name of a project's own file of settings, in its root.
pub const PROJECT_FILE: &str = "jig.toml";
const VERSION: i64 = 1;

/// Everything that can be configured. Each field is a table of the file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Checked before the rest is read, and written by [`Self::to_toml`].
    #[serde(skip_serializing)]
    version: Option<i64>,
    /// The main model, and how every model is called.
    pub model: ModelSettings,
    /// The roles that have a model of their own.
    pub roles: RoleSettings,
    /// The models that answer together as `council`.
    pub council: CouncilSettings,
    /// The strategy and its wrappers.
    pub run: RunSettings,
    /// What judges the work.
    pub checks: CheckSettings,
    /// What a run may spend.
    pub limits: LimitSettings,
    /// What commands may do.
    pub sandbox: SandboxSettings,
    /// What the file tools show.
    pub files: FileSettings,
    /// Which tools each role may call.
    pub tools: jig_tools::Policy,
    /// Fetching and searching the web.
    pub web: jig_tools::web::Config,
    /// Where skills come from, and whether models may write them.
    pub skills: jig_tools::skills::Config,
    /// MCP servers, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mcp: BTreeMap<String, jig_tools::mcp::Config>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    providers: BTreeMap<String, Written>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    prices: BTreeMap<String, Rates>,
}

impl Settings {
    /// The settings as a file that loads back the same, with `[hidden]` in place of any secret.
    ///
    /// Laid over the layers that they came from, they get their secrets back.
    pub fn to_toml(&self) -> String {
        let mut table = self.to_table();
        secrets::hide(&mut table);
        format!("version = {VERSION}\n\n{table}")
    }

    fn to_table(&self) -> Table {
        // Only a path that is not Unicode cannot be written, and none can have been read.
        Table::try_from(self).unwrap_or_default()
    }

    /// The dotted keys that a mistyped or misplaced one may have meant.
    fn keys() -> Vec<String> {
        let unset = sections::UNSET_BY_DEFAULT.iter().map(|key| (*key).to_owned());
        unset.chain(tree::keys(&Self::default().to_table())).collect()
    }
}

impl std::fmt::Debug for Settings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.to_toml())
    }
}
