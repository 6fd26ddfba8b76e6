//! Reads a file's version before the rest, so that a newer one is not mistaken for a damaged one.

use jig_files::Text;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

impl Header {
    fn expect(self, known: u32) -> Result<(), String> {
        match self.version {
            Some(other) if other != known => {
                Err(format!("has version {other}, and this Jig reads {known}"))
            }
            _ => Ok(()),
        }
    }
}

/// The error completes a sentence that opens with the file's name.
pub(crate) fn json<T: DeserializeOwned>(bytes: &[u8], known: u32) -> Result<T, String> {
    let text = Text::decode(bytes).map_err(malformed)?;
    serde_json::from_str::<Header>(text.as_str()).map_err(malformed)?.expect(known)?;
    serde_json::from_str(text.as_str()).map_err(malformed)
}

/// As [`json`].
pub(crate) fn toml<T: DeserializeOwned>(text: &str, known: u32) -> Result<T, String> {
    toml::from_str::<Header>(text).map_err(malformed)?.expect(known)?;
    toml::from_str(text).map_err(malformed)
}

fn malformed(error: impl std::fmt::Display) -> String {
    format!("is malformed: {error}")
}
