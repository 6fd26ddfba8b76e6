//! Finds the layers of settings.

mod command;

use std::path::{Path, PathBuf};

use jig_orchestrate::Error;
use jig_orchestrate::internal::lay_recorded;
use jig_orchestrate::settings::{Layers, PROJECT_FILE, Settings, Trust};
use serde::Serialize;

pub(crate) use self::command::{ConfigArguments, config};
use crate::failure::Failure;
use crate::folders;
use crate::terminal::Terminal;

/// Flags that are the last layer of settings.
pub(crate) trait Flags {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error>;
}

impl Flags for () {
    fn lay_over(&self, layers: Layers) -> Result<Layers, Error> {
        Ok(layers)
    }
}

/// For flags that may be absent.
pub(crate) trait SetIfGiven: Sized {
    fn set_given(self, key: &str, value: Option<impl Serialize>) -> Result<Self, Error>;
}

impl SetIfGiven for Layers {
    fn set_given(self, key: &str, value: Option<impl Serialize>) -> Result<Self, Error> {
        match value {
            Some(value) => self.set(key, value),
            None => Ok(self),
        }
    }
}

/// The settings in effect, and where they came from.
#[derive(Debug)]
pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) files: Vec<PathBuf>,
    /// The keys that were left out for want of trust.
    pub(crate) withheld: Vec<String>,
}

impl Config {
    /// The user's file, that of the project at `root` if there is one, the environment, and `flags`.
    pub(crate) fn load(
        root: Option<&Path>,
        flags: &impl Flags,
        terminal: &Terminal,
    ) -> Result<Self, Failure> {
        let config = Self::finish(folders::home().layers(root)?.variables_from_env()?, flags)?;
        if !config.withheld.is_empty() {
            terminal.warn(&format!(
                "{PROJECT_FILE} is not trusted, so these are ignored: {}. Read it, then run `jig config trust`",
                config.withheld.join(", ")
            ));
        }
        Ok(config)
    }

    /// The settings of an earlier run, with their secrets from the files, and then `flags`.
    pub(crate) fn recorded(
        root: &Path,
        recorded: &str,
        flags: &impl Flags,
        terminal: &Terminal,
    ) -> Result<Self, Failure> {
        let layers = folders::home().layers(Some(root))?.variables_from_env()?;
        let known = layers.withheld().len();
        let config = Self::finish(lay_recorded(layers, recorded, &trust()?)?, flags)?;
        if let Some(withheld) = config.withheld.get(known..).filter(|it| !it.is_empty()) {
            terminal.warn(&format!(
                "this run was not started here, so these of its settings are ignored: {}",
                withheld.join(", ")
            ));
        }
        Ok(config)
    }

    fn finish(layers: Layers, flags: &impl Flags) -> Result<Self, Failure> {
        let layers = flags.lay_over(layers)?;
        let (files, withheld) = (layers.files().to_vec(), layers.withheld());
        Ok(Self { settings: layers.settings()?, files, withheld })
    }
}

pub(crate) fn trust() -> Result<Trust, Failure> {
    Ok(folders::home().trust()?)
}
