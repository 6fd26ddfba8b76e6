//! What the user allows commands beyond the default.

use std::{
    ffi::OsStr,
    fmt, fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Error, allowlisted::plain_words};

/// One permission. It displays as the flag of `jig` that gives it, quoted for a shell.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grant {
    /// The host's network, its loopback included.
    Network,
    /// Reading and writing this file, or anything in this folder, which is made if missing.
    Write(PathBuf),
    /// Reading this file or folder although it holds credentials, or lies in the host's `/tmp`.
    Read(PathBuf),
    /// Inheriting this variable although it would be withheld.
    Env(String),
    /// Having this [withheld](crate::Scratch::withheld) file, named from the root, in the copy.
    Secret(PathBuf),
    /// Running unconfined, without approval, the commands that start with these whole words.
    Command(String),
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (flag, value) = match self {
            Self::Network => return f.write_str("--allow-network"),
            Self::Write(path) => ("write", path.to_string_lossy()),
            Self::Read(path) => ("read", path.to_string_lossy()),
            Self::Env(name) => ("env", name.into()),
            Self::Secret(path) => ("secret", path.to_string_lossy()),
            Self::Command(prefix) => ("command", prefix.into()),
        };
        write!(f, "--allow-{flag} {}", shell_words::quote(&value))
    }
}

impl Grant {
    /// Symlinks are followed now, so that no command can later point the grant elsewhere.
    fn resolved(&self) -> Result<Self, String> {
        let canonical = |path| match fs::canonicalize(path) {
            Ok(path) if path.parent().is_none() => Err("that is the whole disk".to_owned()),
            other => other.map_err(|error| error.to_string()),
        };
        match self {
            Self::Write(path) => {
                if !path.exists() {
                    fs::create_dir_all(path).map_err(|error| error.to_string())?;
                }
                canonical(path).map(Self::Write)
            }
            Self::Read(path) => canonical(path).map(Self::Read),
            Self::Env(name) if name.is_empty() || name.contains(['=', '\0']) => {
                Err("give the name of a variable, without a value".to_owned())
            }
            Self::Command(prefix) if plain_words(prefix).is_none_or(|words| words.is_empty()) => {
                Err("give the first words of a command, with nothing that needs a shell".to_owned())
            }
            Self::Network | Self::Env(_) | Self::Secret(_) | Self::Command(_) => Ok(self.clone()),
        }
    }
}

/// What commands may do besides working in the scratch tree. The default is nothing.
///
/// ```
/// use jig_sandbox::{Grant, Grants};
///
/// let grants = Grants::default().allow(Grant::Network).allow(Grant::Env("NPM_TOKEN".into()));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Grants {
    allowed: Vec<Grant>,
    pub(crate) hidden: Vec<PathBuf>,
    pub(crate) memory: Option<u64>,
}

impl Grants {
    /// Adds a permission.
    pub fn allow(mut self, grant: Grant) -> Self {
        self.allowed.push(grant);
        self
    }

    /// Makes a file or folder as unreadable to confined commands as the usual credentials are.
    pub fn hide(mut self, path: impl Into<PathBuf>) -> Self {
        self.hidden.push(path.into());
        self
    }

    /// Caps the memory of a command and all that it starts, on Linux. By default each process may
    /// have half of the machine's, from 2 to 8 GiB, and together they may have three quarters.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// The permissions, in the order given.
    pub fn iter(&self) -> impl Iterator<Item = &Grant> {
        self.allowed.iter()
    }

    pub(crate) fn resolved(mut self) -> Result<Self, Error> {
        for grant in &mut self.allowed {
            *grant = grant
                .resolved()
                .map_err(|reason| Error::BadGrant { grant: grant.clone(), reason })?;
        }
        Ok(self)
    }

    pub(crate) fn has_network(&self) -> bool {
        self.allowed.contains(&Grant::Network)
    }

    pub(crate) fn writable(&self) -> impl Iterator<Item = &Path> {
        self.iter()
            .filter_map(|grant| if let Grant::Write(path) = grant { Some(&**path) } else { None })
    }

    pub(crate) fn readable(&self) -> impl Iterator<Item = &Path> {
        self.iter()
            .filter_map(|grant| if let Grant::Read(path) = grant { Some(&**path) } else { None })
    }

    pub(crate) fn passes(&self, variable: &OsStr) -> bool {
        self.iter().any(|grant| matches!(grant, Grant::Env(name) if variable == name.as_str()))
    }
}

impl Extend<Grant> for Grants {
    fn extend<I: IntoIterator<Item = Grant>>(&mut self, grants: I) {
        self.allowed.extend(grants);
    }
}

impl FromIterator<Grant> for Grants {
    fn from_iter<I: IntoIterator<Item = Grant>>(grants: I) -> Self {
        Self { allowed: grants.into_iter().collect(), ..Self::default() }
    }
}
