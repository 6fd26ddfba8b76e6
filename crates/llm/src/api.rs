use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// A wire protocol. It is written `chat`, `responses`, `messages` or `gemini`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's Chat Completions, which most servers speak.
    #[default]
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
    /// Google's `generateContent`.
    Gemini,
}

impl Api {
    /// Every protocol.
    pub const ALL: &[Self] = &[Self::Chat, Self::Responses, Self::Messages, Self::Gemini];

    /// How it is written in flags and configuration.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Responses => "responses",
            Self::Messages => "messages",
            Self::Gemini => "gemini",
        }
    }
}

impl std::fmt::Display for Api {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}

impl std::str::FromStr for Api {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|api| api.as_str() == name).ok_or_else(|| {
            let message = format!("unknown API `{name}`: use chat, responses, messages or gemini");
            Error::new(ErrorKind::Config, message)
        })
    }
}
