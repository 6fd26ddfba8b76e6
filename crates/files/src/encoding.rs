//! Between bytes and characters. Whatever is chosen for a file gives its bytes back exactly.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::WINDOWS_1252;

use crate::TextError;

const BOM: char = '\u{FEFF}';
/// A stray byte in UTF-8 is shown as this private-use character plus its value.
const STRAY_BASE: u32 = 0x10_FF00;
/// With fewer non-ASCII bytes than this, a detector's answer is noise.
const MIN_EVIDENCE: usize = 4;
/// And with fewer than this scattered among ASCII, it often takes `±` or `«` for an Eastern letter.
const MIN_ACCENTS: usize = 16;
/// Detection is slow, and more than this does not improve it.
const MAX_EVIDENCE: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8 {
        bom: bool,
    },
    /// UTF-8 but for a few bytes, as when Latin-1 was pasted in. New text is UTF-8.
    DamagedUtf8 {
        bom: bool,
    },
    Utf16Le,
    Utf16Be,
    /// Also the last resort, as any bytes decode this way.
    Latin1,
    Legacy(&'static encoding_rs::Encoding),
}

pub(crate) fn decode(bytes: &[u8]) -> Result<(String, Encoding), TextError> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err(TextError::Unsupported("UTF-32")),
        [0xFF, 0xFE, body @ ..] => Ok((utf16(body, u16::from_le_bytes)?, Encoding::Utf16Le)),
        [0xFE, 0xFF, body @ ..] => Ok((utf16(body, u16::from_be_bytes)?, Encoding::Utf16Be)),
        _ if memchr::memchr(0, bytes).is_some() => Err(why_not_text(bytes)),
        _ => {
            let body = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            let bom = body.len() < bytes.len();
            match str::from_utf8(body) {
                Ok(text) if !bom => {
                    let declared = declared(bytes).filter(|_| text.is_ascii());
                    Ok((text.to_owned(), declared.unwrap_or(Encoding::Utf8 { bom })))
                }
                Ok(text) => Ok((text.to_owned(), Encoding::Utf8 { bom })),
                Err(_) => not_utf8(bytes, bom),
            }
        }
    }
}

impl Encoding {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Utf8 { .. } | Self::DamagedUtf8 { .. } => "UTF-8",
            Self::Utf16Le => "UTF-16LE",
            Self::Utf16Be => "UTF-16BE",
            Self::Latin1 => "ISO-8859-1",
            Self::Legacy(encoding) => encoding.name(),
        }
    }

    pub(crate) fn has_bom(self) -> bool {
        match self {
            Self::Utf8 { bom } | Self::DamagedUtf8 { bom } => bom,
            Self::Utf16Le | Self::Utf16Be => true,
            Self::Latin1 | Self::Legacy(_) => false,
        }
    }

    pub(crate) fn encode(self, text: &str) -> Result<Vec<u8>, TextError> {
        let bom = if self.has_bom() { BOM.to_string() } else { String::new() };
        let units = bom.encode_utf16().chain(text.encode_utf16());
        let unencodable = |character| TextError::Unencodable { character, encoding: self.name() };
        match self {
            Self::Utf8 { .. } => Ok([bom.as_bytes(), text.as_bytes()].concat()),
            Self::DamagedUtf8 { .. } => {
                let mut bytes = bom.into_bytes();
                for character in text.chars() {
                    match u32::from(character).checked_sub(STRAY_BASE) {
                        Some(byte @ 0x80..) => bytes.push(byte as u8),
                        _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                    }
                }
                Ok(bytes)
            }
            Self::Utf16Le => Ok(units.flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Ok(units.flat_map(u16::to_be_bytes).collect()),
            Self::Latin1 => {
                text.chars().map(|c| u8::try_from(c).map_err(|_| unencodable(c))).collect()
            }
            Self::Legacy(encoding) => {
                // An encoder substitutes: `&#8594;` for an arrow, and in Shift_JIS `\` for `¥`.
                let exactly = |text: &str| {
                    let (bytes, ..) = encoding.encode(text);
                    (encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.to_vec())
                };
                exactly(text).ok_or_else(|| {
                    let fails = |c: &char| !c.is_ascii() && exactly(&c.to_string()).is_none();
                    unencodable(text.chars().find(fails).unwrap_or(char::REPLACEMENT_CHARACTER))
                })
            }
        }
    }
}

/// The legacy encoding that the first two lines name in a comment or an XML declaration, as in
/// `# -*- coding: latin-1 -*-`.
pub(crate) fn declared(bytes: &[u8]) -> Option<Encoding> {
    const OPENERS: [&str; 7] = ["#", "//", "/*", ";", "%", "--", "<?xml"];
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(512)]);
    let label = head.lines().take(2).find_map(|line| {
        OPENERS.iter().find(|opener| line.trim_start().starts_with(**opener))?;
        let value = line.split_once("coding")?.1.strip_prefix([':', '='])?;
        let mut words = value
            .trim_start_matches([' ', '\t', '"', '\''])
            .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'));
        words.next().map(str::to_ascii_lowercase)
    })?;
    let compact = label.replace(['-', '_'], "");
    match &*compact {
        // The web's labels make both of these windows-1252, which compilers do not.
        "latin1" | "iso88591" | "isolatin1" => Some(Encoding::Latin1),
        "ascii" | "usascii" => None,
        "cp932" => Some(Encoding::Legacy(encoding_rs::SHIFT_JIS)),
        "cp936" => Some(Encoding::Legacy(encoding_rs::GBK)),
        "cp949" => Some(Encoding::Legacy(encoding_rs::EUC_KR)),
        _ => [&label.replace('_', "-"), &compact]
            .into_iter()
            .find_map(|label| encoding_rs::Encoding::for_label(label.as_bytes()))
            .filter(|&found| found.is_ascii_compatible() && found != encoding_rs::UTF_8)
            .map(Encoding::Legacy),
    }
}

fn not_utf8(bytes: &[u8], bom: bool) -> Result<(String, Encoding), TextError> {
    // Any bytes decode somehow, so control codes are the only sign of a binary file: about one
    // byte in ten of compressed data, and next to none in text.
    if bytes.iter().filter(|&&byte| is_control(byte)).count() > bytes.len() / 32 {
        return Err(TextError::Binary);
    }
    let (mut sound, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray += chunk.invalid().len();
    }
    let damaged = (bom || sound >= stray).then_some(Encoding::DamagedUtf8 { bom });
    let declared = declared(bytes).filter(|_| !bom);
    let losslessly = |encoding: Encoding| {
        let text = match encoding {
            Encoding::Legacy(legacy) => legacy.decode_without_bom_handling(bytes).0.into_owned(),
            Encoding::DamagedUtf8 { .. } => with_strays(bytes).skip(usize::from(bom)).collect(),
            _ => latin1(bytes),
        };
        (encoding.encode(&text).ok()? == bytes).then_some((text, encoding))
    };
    let found = declared.or(damaged).and_then(losslessly).or_else(|| losslessly(guess(bytes)));
    Ok(found.unwrap_or_else(|| (latin1(bytes), Encoding::Latin1)))
}

fn guess(bytes: &[u8]) -> Encoding {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let evidence: Vec<u8> = lines.flatten().copied().take(MAX_EVIDENCE).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&evidence, evidence.len() < MAX_EVIDENCE);
    let found = detector.guess(None, Utf8Detection::Deny);

    let count = evidence.iter().filter(|byte| !byte.is_ascii()).count();
    let has_foreign_word = evidence.split(u8::is_ascii).any(|run| run.len() >= MIN_EVIDENCE);
    let needed =
        if found.is_single_byte() && !has_foreign_word { MIN_ACCENTS } else { MIN_EVIDENCE };
    let found = if count < needed { WINDOWS_1252 } else { found };
    // Only these bytes tell the two apart. Without them, write nothing that they disagree on.
    if found == WINDOWS_1252 && !bytes.iter().any(|byte| matches!(byte, 0x80..=0x9F)) {
        Encoding::Latin1
    } else {
        Encoding::Legacy(found)
    }
}

fn with_strays(bytes: &[u8]) -> impl Iterator<Item = char> {
    let stand_in = |&byte| char::from_u32(STRAY_BASE + u32::from(byte));
    (bytes.utf8_chunks()).flat_map(move |chunk| {
        chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stand_in))
    })
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn utf16(body: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, TextError> {
    let (pairs, []) = body.as_chunks() else { return Err(TextError::Binary) };
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    characters.map(|c| c.ok().filter(|&c| c != '\0').ok_or(TextError::Binary)).collect()
}

/// Code in UTF-16 is mostly ASCII, so that every other byte is zero.
fn why_not_text(bytes: &[u8]) -> TextError {
    let (pairs, _) = bytes[..bytes.len().min(MAX_EVIDENCE)].as_chunks::<2>();
    let is_ascii = |unit: u16| unit < 0x7F && !is_control(unit as u8);
    let reads_as = |unit: fn([u8; 2]) -> u16| {
        pairs.len() > 1
            && pairs.iter().filter(|&&pair| is_ascii(unit(pair))).count() > pairs.len() * 3 / 4
    };
    if reads_as(u16::from_le_bytes) || reads_as(u16::from_be_bytes) {
        TextError::Unsupported("UTF-16 without a byte order mark")
    } else {
        TextError::Binary
    }
}

fn is_control(byte: u8) -> bool {
    matches!(byte, 0..=8 | 14..=26 | 28..=31)
}
