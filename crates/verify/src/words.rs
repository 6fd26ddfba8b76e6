//! Small questions about names and paths.

pub(crate) fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The names in `text`.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_name_part(c)).filter(|word| !word.is_empty())
}

/// Whether `name` stands in `text` as a whole word.
pub(crate) fn mentions(text: &str, name: &str) -> bool {
    !name.is_empty()
        && memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
            !before(text, at).ends_with(is_name_part)
                && !after(text, at + name.len()).starts_with(is_name_part)
        })
}

/// The words that make up a name, in lower case: `parseDate` and `parse_date` have the same.
pub(crate) fn parts(name: &str) -> Vec<String> {
    let (mut spaced, mut was_lower) = (String::new(), false);
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && was_lower).then_some(' '));
        spaced.extend(c.to_lowercase());
        was_lower = c.is_lowercase();
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// Whether `word` is in a list that white space divides.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

pub(crate) fn before(text: &str, at: usize) -> &str {
    text.get(..at).unwrap_or_default()
}

pub(crate) fn after(text: &str, at: usize) -> &str {
    text.get(at..).unwrap_or_default()
}

/// The name with which `text` ends.
pub(crate) fn last_name(text: &str) -> &str {
    after(text, text.trim_end_matches(is_name_part).len())
}

/// The line, from 1, that holds the byte `at`.
pub(crate) fn line_of(text: &str, at: usize) -> usize {
    before(text, at).matches('\n').count() + 1
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What a file is imported as: its name up to the first dot, or its folder's if it stands for that.
pub(crate) fn module_name(path: &str) -> &str {
    match file_name(path).split('.').next().unwrap_or_default() {
        "__init__" | "index" | "mod" if path.contains('/') => file_name(folder(path)),
        stem => stem,
    }
}

/// `relative` as seen from `folder`, without `.` and `..`. `None` if it leaves the root.
pub(crate) fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut path = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(path.pop()?),
            part => path.push(part),
        }
    }
    Some(path.join("/"))
}
