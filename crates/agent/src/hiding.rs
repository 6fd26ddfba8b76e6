//! Keeps secrets out of a trace.

use crate::Trace;

/// Hides `secret` in the values of a line of JSON. A field's name or an escape may happen to spell it.
pub(crate) fn hide(line: &str, secret: &str) -> String {
    let (mut hidden, mut rest) = (String::new(), line);
    while let Some((outside, quoted)) = rest.split_once('"') {
        let (mut text, mut chars) = (String::new(), quoted.chars());
        loop {
            if let Some(after) = chars.as_str().strip_prefix(secret) {
                text += Trace::HIDDEN;
                chars = after.chars();
                continue;
            }
            match chars.next() {
                Some('\\') => text.extend(['\\'].into_iter().chain(chars.next())),
                Some('"') | None => break,
                Some(other) => text.push(other),
            }
        }
        rest = chars.as_str();
        let original = quoted.strip_suffix(rest).and_then(|it| it.strip_suffix('"'));
        let is_field = |it: &&str| it.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let name = original.filter(|_| rest.starts_with(':')).filter(is_field);
        hidden.extend([outside, "\"", name.unwrap_or(&text), "\""]);
    }
    hidden + rest
}
