use crate::encoding::{self, Encoding};

/// A file's content as a string, with the encoding to write it back in.
///
/// Decoding and then encoding gives the same bytes. Line endings stay in the string as they are; a
/// byte order mark does not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    content: String,
    encoding: Encoding,
}

/// Why bytes are not text, or text cannot become bytes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TextError {
    /// The bytes are not text in any supported encoding.
    #[error("the file is binary, not text")]
    Binary,
    /// The content exceeds [`Text::MAX_BYTES`].
    #[error("the file is larger than the limit of {} MiB", Text::MAX_BYTES >> 20)]
    TooLarge,
    /// The file is text in an encoding that is not read.
    #[error("the file is in {0}, which is not supported; convert it to UTF-8")]
    Unsupported(&'static str),
    /// The file's encoding has no place for a character of the new content.
    #[error(
        "the file is in {encoding}, which cannot hold {character:?}; use ASCII or an escape sequence instead"
    )]
    #[non_exhaustive]
    Unencodable {
        /// The first such character.
        character: char,
        /// As [`Text::encoding`] names it.
        encoding: &'static str,
    },
    /// The new content has a NUL character, which would make the file binary.
    #[error("the new text has a NUL character; use an escape sequence instead")]
    Nul,
}

impl Text {
    /// The size of the largest file that is read as text: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Text to be stored as UTF-8 without a byte order mark.
    pub fn new(content: impl Into<String>) -> Self {
        Self { content: content.into(), encoding: Encoding::Utf8 { bom: false } }
    }

    /// Reads UTF-8, UTF-16 with a byte order mark, or else the legacy encoding that the file
    /// declares or seems to have. A wrong guess shows wrong letters, but damages no byte.
    pub fn decode(bytes: &[u8]) -> Result<Self, TextError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(TextError::TooLarge);
        }
        let (content, encoding) = encoding::decode(bytes)?;
        Ok(Self { content, encoding })
    }

    /// The content.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The content, without copying it.
    pub fn into_string(self) -> String {
        self.content
    }

    /// The encoding's usual name, such as `UTF-8`, `UTF-16LE` or `Shift_JIS`.
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    /// Whether the bytes start with a byte order mark.
    pub fn has_bom(&self) -> bool {
        self.encoding.has_bom()
    }

    /// Other content in the same encoding. ASCII is in any, so there a declaration in the new
    /// content decides.
    #[must_use]
    pub fn with_content(&self, content: impl Into<String>) -> Self {
        let content = content.into();
        if self.has_bom() || !self.content.is_ascii() {
            return Self { content, encoding: self.encoding };
        }
        let encoding = encoding::declared(content.as_bytes());
        Self { content, encoding: encoding.unwrap_or(Encoding::Utf8 { bom: false }) }
    }

    /// The bytes to store. Content that could not be read back as text is refused.
    pub fn encode(&self) -> Result<Vec<u8>, TextError> {
        if self.content.contains('\0') {
            return Err(TextError::Nul);
        }
        let bytes = self.encoding.encode(&self.content)?;
        if bytes.len() > Self::MAX_BYTES { Err(TextError::TooLarge) } else { Ok(bytes) }
    }
}
