//! Outside text, cut to what a model should read at once.

/// `text` on one line of at most `most` characters, without control characters.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Parts of at most `most` bytes, which end at a line's end where one is near. There is always one.
pub(crate) fn split(mut text: &str, most: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while text.len() > most {
        let (fits, _) = text.split_at(text.floor_char_boundary(most));
        let after = |mark| fits.rfind(mark).map(|at| at + 1).filter(|&end| end > most / 2);
        let (part, rest) = text.split_at(after('\n').or_else(|| after(' ')).unwrap_or(fits.len()));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

/// One of `parts`, counted from 1, and how to go on.
#[cfg(any(feature = "skills", feature = "web"))]
pub(crate) fn show(parts: &[&str], number: usize) -> Result<String, crate::Error> {
    let count = parts.len();
    let part = parts.get(number.saturating_sub(1)).map(|part| part.trim_end_matches('\n'));
    match part {
        None => Err(crate::Error::new(format!("there is no page {number}; the last is {count}"))),
        Some(part) if count == 1 => Ok(part.to_owned()),
        Some(part) if number == count => Ok(format!("{part}\n[page {count} of {count}]")),
        Some(part) => {
            Ok(format!("{part}\n[page {number} of {count}; continue with page {}]", number + 1))
        }
    }
}
