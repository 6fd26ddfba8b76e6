//! The folders in which the `jig` command keeps a user's settings, keys and runs.

use std::env;
use std::path::{Path, PathBuf};

use jig_tools::skills::Skills;

use super::{Keys, Layers, PROJECT_FILE, Settings, Trust};
use crate::Error;
use crate::internal::Store;

/// Where Jig keeps its own files, which is never in a project. Each folder is made when needed.
///
/// ```
/// use jig_orchestrate::settings::{Home, Models};
///
/// let (folder, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// std::fs::write(project.path().join("jig.toml"), "run.attempts = 2\nsandbox.kind = 'none'")?;
///
/// let home = Home::at(folder.path()); // `Home::from_env()` is the command's own
/// let layers = home.layers(Some(project.path()))?;
/// assert_eq!(layers.withheld(), ["sandbox.kind"]); // the project is not trusted
///
/// let settings = layers.settings()?;
/// assert_eq!(settings.run.attempts, 2);
/// let models = Models::from_env(&settings).stored(home.keys()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Home {
    user: Option<PathBuf>,
    config: Place,
    state: Place,
    cache: Place,
}

/// A folder, or the variable that would name it.
type Place = Result<PathBuf, &'static str>;

impl Home {
    /// The XDG folders, which the `jig` command uses.
    pub fn from_env() -> Self {
        let user = env::home_dir();
        let place = |variable: &'static str, in_home: &str| {
            // The specification says to ignore a relative path.
            let set = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
            let base = set.or_else(|| Some(user.as_ref()?.join(in_home)));
            base.map(|base| base.join("jig")).ok_or(variable)
        };
        Self {
            config: place("XDG_CONFIG_HOME", ".config"),
            state: place("XDG_STATE_HOME", ".local/state"),
            cache: place("XDG_CACHE_HOME", ".cache"),
            user,
        }
    }

    /// The folders `config`, `state` and `cache` in `folder`.
    pub fn at(folder: impl AsRef<Path>) -> Self {
        let [config, state, cache] =
            ["config", "state", "cache"].map(|name| Ok(folder.as_ref().join(name)));
        Self { user: None, config, state, cache }
    }

    /// Holds `config.toml`, keys and skills. Unless it is the usual `~/.config/jig`,
    /// [hide](jig_sandbox::Grants::hide) it from confined commands.
    pub fn config(&self) -> Result<PathBuf, Error> {
        known(&self.config)
    }

    /// The user's file of settings, and then that of the project at `root` as far as it is trusted.
    pub fn layers(&self, root: Option<&Path>) -> Result<Layers, Error> {
        let mut layers = self.user.iter().fold(Layers::new(), Layers::home);
        if let Ok(folder) = &self.config {
            layers = layers.file(folder.join("config.toml"))?;
        }
        match root.filter(|root| root.join(PROJECT_FILE).exists()) {
            Some(root) => layers.project(root, &self.trust()?),
            None => Ok(layers),
        }
    }

    /// Which projects' settings the user has agreed to.
    pub fn trust(&self) -> Result<Trust, Error> {
        Ok(Trust::new(self.state()?.join("trusted")))
    }

    /// The keys that the user has stored.
    pub fn keys(&self) -> Result<Keys, Error> {
        Keys::load(self.config()?.join(Keys::FILE))
    }

    /// Holds the user's own skills, for [`Equipment::new`](super::Equipment::new).
    pub fn skills_folder(&self) -> Result<PathBuf, Error> {
        Ok(self.config()?.join("skills"))
    }
}

/// The rest of [`Home`], which the `jig` command alone asks for.
#[doc(hidden)]
pub trait HomeExt: Sized {
    /// What `~` means, if that is known.
    fn user_folder(&self) -> Option<&Path>;

    /// Holds runs, chats and the record of trust.
    fn state(&self) -> Result<PathBuf, Error>;

    /// Holds models and scratch trees.
    fn cache(&self) -> Result<PathBuf, Error>;

    /// The user's skills, with those of the project at `root`.
    fn skills(&self, root: &Path, settings: &Settings) -> Result<Skills, Error>;

    /// The runs.
    fn runs(&self) -> Result<Store, Error>;

    /// The chats.
    fn chats(&self) -> Result<Store, Error>;
}

impl HomeExt for Home {
    fn user_folder(&self) -> Option<&Path> {
        self.user.as_deref()
    }

    fn state(&self) -> Result<PathBuf, Error> {
        known(&self.state)
    }

    fn cache(&self) -> Result<PathBuf, Error> {
        known(&self.cache)
    }

    fn skills(&self, root: &Path, settings: &Settings) -> Result<Skills, Error> {
        Ok(Skills::new(self.skills_folder()?, &settings.skills).project(root))
    }

    fn runs(&self) -> Result<Store, Error> {
        Ok(Store::new(self.state()?.join("runs")))
    }

    fn chats(&self) -> Result<Store, Error> {
        Ok(Store::new(self.state()?.join("chats")))
    }
}

fn known(place: &Place) -> Result<PathBuf, Error> {
    place.clone().map_err(|name| Error::Setup(format!("there is no home folder: set {name}")))
}
