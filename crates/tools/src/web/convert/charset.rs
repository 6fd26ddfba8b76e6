use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Browsers look at 1,024 bytes, and then start again if they meet a later declaration.
const DECLARED_WITHIN: usize = 8192;

/// Decodes in a browser's order: byte order mark, header, the document's own declaration.
pub(super) fn decode(bytes: &[u8], content_type: &str, is_html: bool) -> String {
    let encoding = labelled(content_type, "charset").or_else(|| declared(bytes, is_html));
    let encoding = encoding.unwrap_or_else(|| {
        let chunks = || bytes.utf8_chunks();
        let damaged = chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
        let sound = chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
        if sound.take(damaged).count() == damaged { UTF_8 } else { WINDOWS_1252 }
    });
    encoding.decode(bytes).0.into_owned()
}

fn declared(bytes: &[u8], is_html: bool) -> Option<&'static Encoding> {
    let start = bytes.get(..DECLARED_WITHIN).unwrap_or(bytes);
    let start = String::from_utf8_lossy(start).to_ascii_lowercase();
    let in_tag = |rest: &str, key| labelled(rest.split('>').next()?, key);
    let in_xml = start.strip_prefix("<?xml").and_then(|rest| in_tag(rest, "encoding"));
    let in_meta = start.split("<meta").skip(1).find_map(|rest| in_tag(rest, "charset"));
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    in_meta.filter(|_| is_html).or(in_xml).map(Encoding::output_encoding)
}

fn labelled(text: &str, key: &str) -> Option<&'static Encoding> {
    let value = text.split_once(key)?.1.trim_start().strip_prefix('=')?;
    let label = value.split(['"', '\'', ';', ' ', '/']).find(|part| !part.is_empty())?;
    Encoding::for_label_no_replacement(label.as_bytes())
}
