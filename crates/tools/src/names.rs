//! Names that a model got slightly wrong.

const MOST_ECHOED_BYTES: usize = 80;

/// The one name among `known` that differs from `name` only in case or separators.
pub(crate) fn respelled<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = folded(name);
    let mut same = known.filter(|known| !name.is_empty() && folded(known) == name);
    same.next().filter(|_| same.next().is_none())
}

/// The name among `known` that `name` is most likely a slip for. It is a guess: never act on it.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > MOST_ECHOED_BYTES {
        return None;
    }
    let name = folded(name);
    let distance = |known: &str| {
        let known = folded(known);
        let distance = strsim::osa_distance(&name, &known);
        let shorter = name.len().min(known.len());
        let is_part = shorter >= 3 && (known.contains(&name) || name.contains(&known));
        (is_part || distance <= shorter / 3).then_some(distance)
    };
    known.filter_map(|known| Some((distance(known)?, known))).min().map(|(_, known)| known)
}

/// The start of something that a model wrote, short enough to quote back.
pub(crate) fn echo(text: &str) -> String {
    shortened(text, MOST_ECHOED_BYTES)
}

pub(crate) fn shortened(text: &str, most_bytes: usize) -> String {
    match text.get(..text.floor_char_boundary(most_bytes)) {
        Some(start) if start.len() < text.len() => format!("{start}..."),
        _ => text.to_owned(),
    }
}

fn folded(name: &str) -> String {
    name.chars().filter(|it| !matches!(it, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}
