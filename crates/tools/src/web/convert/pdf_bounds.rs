//! Checks that come before the PDF parser, which follows loops and inflates streams without limit.
//! Neither a full stack nor a failed allocation can be caught afterwards.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::read::{DeflateDecoder, ZlibDecoder};
use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, LoadOptions, Object, ObjectId, Stream, dictionary};

const MOST_STREAM_BYTES: u64 = 32 << 20;
const MOST_INFLATED_BYTES: u64 = 256 << 20;
/// Of one page's drawing commands, with a form counted each time that it is drawn.
const MOST_CONTENT_BYTES: usize = 8 << 20;
const MOST_DEPTH: usize = 32;
const TOO_LARGE: &str = "the PDF is too large once decompressed";

thread_local! {
    // The loader takes a plain function as its filter, so the count cannot be passed to it.
    static INFLATED: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn load(bytes: &[u8]) -> Result<Document, String> {
    INFLATED.set(0);
    if !cross_references_fit(bytes) {
        return Err(TOO_LARGE.into());
    }
    let filter = |id, object: &mut Object| admit(object).then(|| (id, object.clone()));
    let options = LoadOptions { filter: Some(filter), ..LoadOptions::default() };
    let loaded = Document::load_mem_with_options(bytes, options);
    let mut document = loaded.map_err(|error| format!("the PDF is damaged: {error}"))?;
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err("the PDF needs a password".into());
    }
    if document.encryption_state.is_some() {
        // The loader does not filter what it decrypts.
        document.objects.retain(|_, object| admit(object));
    }
    if INFLATED.get() > MOST_INFLATED_BYTES { Err(TOO_LARGE.into()) } else { Ok(document) }
}

/// Empties the streams that hold no text, and counts the others.
fn admit(object: &mut Object) -> bool {
    let Object::Stream(stream) = object else { return true };
    let subtype = stream.dict.get(b"Subtype").and_then(Object::as_name).unwrap_or_default();
    if subtype == b"Image" || stream.dict.has_type(b"EmbeddedFile") {
        stream.set_plain_content(Vec::new());
        return true;
    }
    INFLATED.get() <= MOST_INFLATED_BYTES && count(decoded_size(stream))
}

fn count(size: u64) -> bool {
    let size = if size > MOST_STREAM_BYTES { u64::MAX } else { size };
    INFLATED.set(INFLATED.get().saturating_add(size));
    INFLATED.get() <= MOST_INFLATED_BYTES
}

/// An upper bound. Each filter but the last is really applied, once it is known to be affordable.
fn decoded_size(stream: &Stream) -> u64 {
    let filters = stream.filters().unwrap_or_default();
    let mut content = stream.content.clone();
    for (index, &filter) in filters.iter().enumerate() {
        let size = match filter {
            b"FlateDecode" => inflated_size(&content),
            b"LZWDecode" => lzw_size(&content),
            _ => content.len() as u64 * 4,
        };
        if size > MOST_STREAM_BYTES || index + 1 == filters.len() {
            return size;
        }
        let step = Stream::new(dictionary! { "Filter" => Object::Name(filter.to_vec()) }, content);
        content = step.decompressed_content().unwrap_or_default();
    }
    content.len() as u64
}

fn lzw_size(compressed: &[u8]) -> u64 {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let (mut rest, mut size, mut buffer) = (compressed, 0, [0; 8192]);
    while size <= MOST_STREAM_BYTES {
        let step = decoder.decode_bytes(rest, &mut buffer);
        size += step.consumed_out as u64;
        rest = rest.get(step.consumed_in..).unwrap_or_default();
        if !matches!(step.status, Ok(weezl::LzwStatus::Ok)) {
            break;
        }
    }
    size
}

fn inflated_size(compressed: &[u8]) -> u64 {
    fn measure(decoder: impl Read) -> u64 {
        let mut limited = decoder.take(MOST_STREAM_BYTES + 1);
        // A damaged stream counts as far as it goes, which is how far the parser reads it.
        let _ = io::copy(&mut limited, &mut io::sink());
        MOST_STREAM_BYTES + 1 - limited.limit()
    }
    match measure(ZlibDecoder::new(compressed)) {
        0 => measure(DeflateDecoder::new(compressed.get(2..).unwrap_or_default())),
        size => size,
    }
}

/// Cross-reference streams are inflated before the filter sees anything.
fn cross_references_fit(mut bytes: &[u8]) -> bool {
    fn after<'a>(bytes: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
        bytes.get(bytes.windows(word.len()).position(|window| window == word)? + word.len()..)
    }
    while let Some(data) = after(bytes, b"/XRef").and_then(|rest| after(rest, b"stream")) {
        if !count(inflated_size(data.trim_ascii_start())) {
            return false;
        }
        bytes = data;
    }
    true
}

/// Whether the page's chain of parents ends, and so does the drawing of its forms.
pub(super) fn is_bounded(document: &Document, page: ObjectId) -> bool {
    let ancestors = std::iter::successors(document.get_dictionary(page).ok(), |&node| {
        child(document, node, b"Parent")
    });
    let ancestors: Vec<&Dictionary> = ancestors.take(MOST_DEPTH).collect();
    if ancestors.len() == MOST_DEPTH {
        return false;
    }
    let resources = ancestors.iter().find_map(|node| child(document, node, b"Resources"));
    let mut budget = MOST_CONTENT_BYTES;
    let content = document.get_page_content(page).unwrap_or_default();
    draw(document, &content, resources, 0, &mut budget).is_some()
}

fn draw(
    document: &Document,
    content: &[u8],
    resources: Option<&Dictionary>,
    depth: usize,
    budget: &mut usize,
) -> Option<()> {
    // An empty form costs time too.
    *budget = budget.checked_sub(content.len() + 16).filter(|_| depth < MOST_DEPTH)?;
    let Some(forms) = resources.and_then(|all| child(document, all, b"XObject")) else {
        return Some(());
    };
    for operation in Content::decode(content).ok()?.operations {
        if operation.operator == "Do" {
            let name = operation.operands.first()?.as_name().ok()?;
            let form = forms.get_deref(name, document).ok()?.as_stream().ok()?;
            let content = form.decompressed_content().unwrap_or_else(|_| form.content.clone());
            let resources = child(document, &form.dict, b"Resources").or(resources);
            draw(document, &content, resources, depth + 1, budget)?;
        }
    }
    Some(())
}

fn child<'a>(document: &'a Document, of: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    of.get_deref(key, document).ok()?.as_dict().ok()
}
