//! Texts that a grammar's scanner mishandles, other than by an [overrun](crate::overrun).

use crate::text::{first_word, line_end};

/// Ruby's scanner saves the length of a here-document's word in one byte, and aborts on reading
/// back a longer one.
pub(crate) fn has_long_heredoc_word(text: &str) -> bool {
    const MOST_BYTES: usize = 255;
    memchr::memmem::find_iter(text.as_bytes(), "<<").any(|at| {
        let rest = &text[at + 2..];
        let rest =
            rest[..rest.floor_char_boundary(8 * MOST_BYTES)].trim_start_matches(['<', '~', '-']);
        let word = match rest.chars().next() {
            Some(quote @ ('"' | '\'' | '`')) => rest[1..].split(quote).next().unwrap_or_default(),
            _ => first_word(rest),
        };
        word.len() > MOST_BYTES
    })
}

/// At each comment line, Python's scanner reads all those that follow it, which is quadratic. This
/// is the text with each very long run blanked but for its first line and its last ones, if it has one.
pub(crate) fn without_comment_runs(text: &str) -> Option<Vec<u8>> {
    const KEPT_LINES: usize = 200;
    let bytes = text.as_bytes();
    let (mut blanked, mut run, mut end) = (None::<Vec<u8>>, Vec::new(), 0);
    while let Some(gap) = memchr::memchr(b'#', &bytes[end..]) {
        if !bytes[end..end + gap].iter().all(u8::is_ascii_whitespace) {
            run.clear();
        }
        let start = end + gap;
        end = line_end(bytes, start);
        run.push(start..end);
        let Some([above, line, ..]) = run.len().checked_sub(KEPT_LINES + 2).map(|at| &run[at..])
        else {
            continue;
        };
        // It may be a line of a string, and end that string or a field in it.
        let own = text[line.clone()].trim_end();
        let may_be_code = text[above.clone()].trim_end().ends_with('\\')
            || own.contains(['{', '}', '\\', '\r'])
            || own.contains("\"\"\"")
            || own.contains("\'\'\'");
        if !may_be_code {
            blanked.get_or_insert_with(|| bytes.to_vec())[line.clone()].fill(b' ');
        }
    }
    blanked
}
