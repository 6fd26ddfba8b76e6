//! The serde form of a patch. What is read is checked, since it decides where files are written.

use std::path::{Component, PathBuf};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{FileChange, Kind, Patch, Version, impossible};
use crate::os;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    /// First, so that another version is refused before its shape is.
    #[serde(deserialize_with = "known_version")]
    version: u32,
    prefix: Bytes,
    files: Vec<Change>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format!(
            "the patch has format {other}, and only {VERSION} can be read"
        ))),
    }
}

#[derive(Serialize, Deserialize)]
struct Change {
    path: Bytes,
    before: Option<Side>,
    after: Option<Side>,
}

#[derive(Serialize, Deserialize)]
struct Side {
    kind: Kind,
    content: Bytes,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Bytes {
    Text(String),
    Binary { base64: String },
}

impl Bytes {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Self::Text(text.to_owned()),
            _ => Self::Binary { base64: STANDARD.encode(bytes) },
        }
    }

    pub(crate) fn decode(self) -> Result<Vec<u8>, String> {
        match self {
            Self::Text(text) => Ok(text.into_bytes()),
            Self::Binary { base64 } => {
                STANDARD.decode(base64).map_err(|error| format!("the patch is damaged: {error}"))
            }
        }
    }

    pub(crate) fn inner_path(self) -> Result<PathBuf, String> {
        let path = os::path_from_bytes(&self.decode()?);
        let is_plain =
            |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        if path.components().all(is_plain) {
            Ok(path.components().collect())
        } else {
            Err(format!("the patch names {path:?}, which is not a file of the project"))
        }
    }
}

impl From<Patch> for Stored {
    fn from(patch: Patch) -> Self {
        let side =
            |version: &Version| Side { kind: version.kind, content: Bytes::new(&version.bytes) };
        let files = patch.files.iter().map(|change| Change {
            path: Bytes::new(&os::path_to_bytes(&change.path)),
            before: change.before.as_ref().map(side),
            after: change.after.as_ref().map(side),
        });
        let prefix = Bytes::new(&os::path_to_bytes(&patch.repository_prefix));
        Self { version: VERSION, prefix, files: files.collect() }
    }
}

impl TryFrom<Stored> for Patch {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let version =
            |side: Side| side.content.decode().map(|bytes| Version { kind: side.kind, bytes });
        let mut files = Vec::new();
        for Change { path, before, after } in stored.files {
            let (before, after) =
                (before.map(version).transpose()?, after.map(version).transpose()?);
            files.push(FileChange { path: path.inner_path()?, before, after });
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        if let Some(path) = impossible(&files) {
            return Err(format!("the patch is damaged: its change to {path:?} is impossible"));
        }
        Ok(Self::new(files, stored.prefix.inner_path()?))
    }
}
