use std::{fmt, str::FromStr};

use crate::Error;

/// A means of confinement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Linux namespaces, set up by this crate.
    Namespaces,
    /// Linux namespaces, set up by the `bwrap` program, which some systems trust alone with them.
    Bubblewrap,
    /// Landlock and seccomp, which need no privilege and so work in most containers.
    Landlock,
    /// The sandbox of macOS.
    Seatbelt,
}

impl Backend {
    /// Every backend, whether or not it works here, in order of preference.
    pub const ALL: &[Self] = &[Self::Namespaces, Self::Bubblewrap, Self::Landlock, Self::Seatbelt];

    /// The name that it displays as and is parsed from.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
        }
    }

    /// As in [`std::env::consts::OS`].
    pub(super) fn system(self) -> &'static str {
        if self == Self::Seatbelt { "macos" } else { "linux" }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.iter().copied().find(|backend| backend.as_str() == name);
        known.ok_or_else(|| Error::UnknownBackend { name: name.to_owned() })
    }
}
