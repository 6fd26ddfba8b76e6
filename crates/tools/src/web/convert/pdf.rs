use pdf_extract::{Document, PlainTextOutput};

use super::pdf_bounds;
use super::worker::{Wanted, quietly};

const MOST_TEXT_BYTES: usize = 8 << 20;

/// Page by page, so that a damaged one costs only itself.
pub(super) fn to_text(bytes: &[u8], wanted: &Wanted) -> Result<String, String> {
    let document = quietly(|| pdf_bounds::load(bytes)).ok_or("the PDF is damaged")??;
    let pages = quietly(|| document.get_pages()).unwrap_or_default();
    let (mut text, mut any_words, mut any_damage) = (String::new(), false, pages.is_empty());
    for (number, id) in pages {
        wanted.check()?;
        if text.len() > MOST_TEXT_BYTES {
            text.push_str(&format!("[The PDF is too long: page {number} and on are left out]"));
            break;
        }
        let bounded = quietly(|| pdf_bounds::is_bounded(&document, id)) == Some(true);
        if let Some(words) = bounded.then(|| page_text(&document, number)).flatten() {
            any_words |= !words.is_empty();
            text.push_str(&format!("[PDF page {number}]\n{words}\n\n"));
        } else {
            any_damage = true;
            text.push_str(&format!("[PDF page {number} cannot be read]\n\n"));
        }
    }
    match (any_words, any_damage) {
        (true, _) => Ok(text.trim_end().to_owned()),
        (false, true) => Err("the PDF is damaged".into()),
        (false, false) => Err("the PDF holds no text; it may be a scan".into()),
    }
}

fn page_text(document: &Document, number: u32) -> Option<String> {
    let mut text = String::new();
    let extract =
        || pdf_extract::output_doc_page(document, &mut PlainTextOutput::new(&mut text), number);
    quietly(extract)?.ok()?;
    Some(super::tidy(&text))
}
