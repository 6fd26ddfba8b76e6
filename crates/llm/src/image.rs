use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// A picture for a model to look at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Image {
    /// A file that travels in the request.
    #[non_exhaustive]
    Inline {
        /// Such as `image/png`.
        media_type: String,
        /// The file's bytes.
        base64: String,
    },
    /// An address that the provider fetches.
    Url(String),
}

impl Image {
    /// The file `bytes`, whose `media_type` is such as `image/png`.
    pub fn from_bytes(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::from_base64(media_type, STANDARD.encode(bytes))
    }

    /// A file that is in standard Base64 already. It is not checked.
    pub fn from_base64(media_type: impl Into<String>, base64: impl Into<String>) -> Self {
        Self::Inline { media_type: media_type.into(), base64: base64.into() }
    }
}
