//! Runs as the `jig` command makes them: set up from the user's settings, and kept in a store.
//!
//! A [`Home`] is where the user's settings, keys and earlier runs are. [`Setup`] copies a project and
//! gives it the sandbox, checks and tools that the settings describe, with questions going to a
//! [`User`]. The run is written to a [`Record`] in a [`Store`], where `jig trace` and `jig ui` find it.
//!
//! ```
//! use std::sync::Arc;
//! use jig_llm::Scripted;
//! use jig_orchestrate::home::{Home, Nobody, Setup};
//! use jig_orchestrate::settings::Models;
//! use jig_orchestrate::{Event, Status};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (folder, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! let home = Home::at(folder.path()); // `Home::from_env()` is the command's own
//! let settings = home.layers(Some(project.path()))?.set("sandbox.kind", "none")?.settings()?;
//! let models = Models::new(&settings, |_| None).with("my/script", Scripted::new().say("Nothing."));
//! let strategy = settings.strategy(&models)?;
//!
//! let setup = Setup::new(&home, project.path(), settings, &models, Arc::new(Nobody)).await?;
//! let record = home.runs()?.record(None)?;
//! let outcome = setup.perform("What is here?", &*strategy, &record, |_: &Event| {}).await?;
//!
//! assert_eq!(outcome.status, Status::Answered);
//! assert_eq!(home.runs()?.all().len(), 1);
//! # Ok(())
//! # }
//! ```

mod folder;
mod record;
mod setup;
mod store;
mod user;

use std::path::{Path, PathBuf};
use std::{env, io};

use jig_tools::skills::Skills;

pub use self::folder::{Decision, Folder};
pub use self::record::Record;
pub use self::setup::Setup;
pub use self::store::Store;
pub use self::user::{Nobody, Notice, Question, User};
use crate::Error;
use crate::settings::{Keys, Layers, PROJECT_FILE, Settings, Trust};

/// Where Jig keeps its own files, which is never in a project. Each folder is made when needed.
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

    /// What `~` means, if that is known.
    pub fn user_folder(&self) -> Option<&Path> {
        self.user.as_deref()
    }

    /// Holds `config.toml`, keys and skills. No confined command can read it.
    pub fn config(&self) -> Result<PathBuf, Error> {
        known(&self.config)
    }

    /// Holds runs, chats and the record of trust.
    pub fn state(&self) -> Result<PathBuf, Error> {
        known(&self.state)
    }

    /// Holds models and scratch trees.
    pub fn cache(&self) -> Result<PathBuf, Error> {
        known(&self.cache)
    }

    /// The user's file of settings, and then that of the project at `root` as far as it is trusted.
    pub fn layers(&self, root: Option<&Path>) -> Result<Layers, Error> {
        let mut layers = self.user.iter().fold(Layers::new(), Layers::home);
        if let Ok(folder) = &self.config {
            layers = layers.file(folder.join("config.toml"))?;
        }
        match root.filter(|root| root.join(PROJECT_FILE).exists()) {
            Some(root) => Ok(layers.project(root, &self.trust()?)?),
            None => Ok(layers),
        }
    }

    /// Which projects' settings the user has agreed to.
    pub fn trust(&self) -> Result<Trust, Error> {
        Ok(Trust::new(self.state()?.join("trusted")))
    }

    /// The keys that the user has stored.
    pub fn keys(&self) -> Result<Keys, Error> {
        Ok(Keys::open(self.config()?.join(Keys::FILE))?)
    }

    /// The user's skills, with those of the project at `root`.
    pub fn skills(&self, root: &Path, settings: &Settings) -> Result<Skills, Error> {
        Ok(Skills::new(self.skills_folder()?, &settings.skills).project(root))
    }

    /// The runs.
    pub fn runs(&self) -> Result<Store, Error> {
        Ok(Store::new(self.state()?.join("runs")))
    }

    /// The chats.
    pub fn chats(&self) -> Result<Store, Error> {
        Ok(Store::new(self.state()?.join("chats")))
    }

    fn skills_folder(&self) -> Result<PathBuf, Error> {
        Ok(self.config()?.join("skills"))
    }
}

fn known(place: &Place) -> Result<PathBuf, Error> {
    place.clone().map_err(|name| Error::Setup(format!("there is no home folder: set {name}")))
}

/// The canonical path of the project at `root`, which must be a folder that can be opened.
pub fn project_root(root: &Path) -> Result<PathBuf, Error> {
    let problem = match root.canonicalize() {
        Ok(found) if found.is_dir() => return Ok(found),
        Ok(_) => "is not a folder".into(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => "does not exist".into(),
        Err(error) => format!("cannot be opened: {error}"),
    };
    Err(Error::Setup(format!("the root `{}` {problem}", root.display())))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::Setup(format!("cannot write `{}`: {error}", path.display()))
}
