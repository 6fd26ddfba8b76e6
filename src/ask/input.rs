//! Reads the prompt, the pictures and the schema.

use std::io::{self, IsTerminal};
use std::path::Path;

use jig_files::Text;
use jig_llm::Image;
use jig_llm::typed::Typed;
use serde_json::Value;

use crate::failure::Failure;
use crate::input::{self, STDIN};

const MOST_BYTES: usize = Text::MAX_BYTES;

pub(super) fn prompt(given: Option<&str>) -> Result<String, Failure> {
    let prompt = match given {
        None if io::stdin().is_terminal() => {
            return Err(Failure::usage("give a prompt, or send one to standard input"));
        }
        None | Some(STDIN) => input::exact_text(Path::new(STDIN), MOST_BYTES)
            .map_err(|why| Failure::usage(format!("cannot read standard input: {why}")))?,
        Some(prompt) => prompt.to_owned(),
    };
    if prompt.trim().is_empty() {
        return Err(Failure::usage("the prompt is empty"));
    }
    Ok(prompt)
}

pub(super) fn image(path: &Path) -> Result<Image, Failure> {
    let bytes = input::bytes(path, MOST_BYTES).map_err(|why| unusable(path, why))?;
    let media_type = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => return Err(unusable(path, "it is not a PNG, JPEG, GIF or WebP picture")),
    };
    Ok(Image::from_bytes(media_type, bytes))
}

pub(super) fn schema(path: &Path) -> Result<Typed<Value>, Failure> {
    let text = input::text(path, MOST_BYTES).map_err(|why| unusable(path, why))?;
    let schema = serde_json::from_str(&text)
        .map_err(|why| unusable(path, format!("it is not JSON: {why}")))?;
    Typed::from_schema("answer", schema).map_err(|why| unusable(path, why))
}

fn unusable(path: &Path, why: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("cannot use {}: {why}", input::name(path)))
}
