//! Bodies to text.

mod charset;
mod html;
mod markdown;
mod pdf;
mod pdf_bounds;
mod worker;

pub(super) use html::fragment_text;
use url::Url;

use super::Error;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Html,
    Pdf,
    Other,
}

pub(super) async fn to_text(
    bytes: Vec<u8>,
    content_type: String,
    url: Url,
) -> Result<String, Error> {
    let converted = worker::run(move |wanted| {
        let content_type = content_type.to_ascii_lowercase();
        let media_type = content_type.split(';').next().unwrap_or_default().trim();
        let kind = kind(&bytes, media_type);
        if kind == Kind::Pdf {
            return pdf::to_text(&bytes, wanted).map(|text| printable(&text));
        }
        let text = charset::decode(&bytes, &content_type, kind == Kind::Html);
        if kind == Kind::Html {
            return html::to_text(&text, &url, wanted).map(|text| printable(&text));
        }
        if is_binary(&text) {
            let what = if media_type.is_empty() { "binary" } else { media_type };
            return Err(format!("it is {} bytes of {what}, not text, HTML or a PDF", bytes.len()));
        }
        Ok(printable(&text))
    });
    converted.await.map_err(Error::Unreadable)
}

/// The first bytes are trusted over the header where servers are often wrong.
fn kind(bytes: &[u8], media_type: &str) -> Kind {
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let starts = |with: &str| {
        start.get(..with.len()).is_some_and(|start| start.eq_ignore_ascii_case(with.as_bytes()))
    };
    let looks_like_html = starts("<!doctype html") || starts("<html");
    match media_type {
        _ if starts("%PDF-") => Kind::Pdf,
        "text/html" | "application/xhtml+xml" => Kind::Html,
        "" | "application/octet-stream" | "application/pdf" if looks_like_html => Kind::Html,
        "application/pdf" => Kind::Pdf,
        _ => Kind::Other,
    }
}

fn is_binary(text: &str) -> bool {
    let odd = |c: &char| c.is_control() && !c.is_whitespace() && *c != '\x1b';
    text.chars().take(2000).filter(odd).any(|c| c == '\0')
        || text.chars().take(2000).filter(odd).count() > 40
}

/// A page's text may end up on a terminal.
fn printable(text: &str) -> String {
    text.chars().filter(|&c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

/// Drops trailing spaces and repeated empty lines, which cost tokens.
fn tidy(text: &str) -> String {
    let mut tidied = String::new();
    for line in text.lines().map(str::trim_end) {
        if !line.is_empty() || !tidied.is_empty() && !tidied.ends_with("\n\n") {
            tidied.push_str(line);
            tidied.push('\n');
        }
    }
    tidied.truncate(tidied.trim_end().len());
    tidied
}
