//! Small helpers for text and paths.

const MOST_PATH_BYTES: usize = 1_000;

/// Sixteen hex digits. They are stored in markers, so a change here is a change of format.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    hasher.finalize().to_hex().chars().take(16).collect()
}

/// At most `most` characters, the last of them an ellipsis if any are missing.
pub(crate) fn clip(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// The words of `text`, with one space between them.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The lines `first..=last`, counted from 1.
pub(crate) fn excerpt(text: &str, first: usize, last: usize) -> String {
    text.lines().take(last).skip(first.saturating_sub(1)).collect::<Vec<_>>().join("\n")
}

/// A line of the file at `path`, less its comment. No parser is asked, so a mark in a string counts.
pub(crate) fn without_comment<'a>(path: &str, line: &'a str) -> &'a str {
    let marks: &[&str] = match path.rsplit('.').next().unwrap_or_default() {
        "py" | "pyi" => &["#", "\"\"\""],
        "rb" | "sh" | "bash" | "pl" | "r" | "ex" | "exs" | "toml" | "yml" | "yaml" => &["#"],
        "sql" | "lua" | "hs" => &["--"],
        "html" | "xml" | "md" => &["<!--"],
        _ => &["//", "/*"],
    };
    let line = line.trim();
    let starts = marks.iter().flat_map(|mark| line.match_indices(mark));
    let mut before = starts.filter_map(|(at, _)| line.get(..at)).collect::<Vec<_>>();
    before.retain(|code| code.is_empty() || code.ends_with([' ', '\t']));
    before.into_iter().min_by_key(|code| code.len()).unwrap_or(line).trim_end()
}

/// Names, words and numbers.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The start of a commit's id.
pub(crate) fn short(commit: &str) -> String {
    commit.chars().filter(char::is_ascii_alphanumeric).take(7).collect()
}

/// Whether `path` is relative, stays inside its tree, and keeps out of `.git`.
pub(crate) fn is_safe_path(path: &str) -> bool {
    let is_name =
        |part: &str| !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git");
    path.len() <= MOST_PATH_BYTES
        && !path.contains(|c: char| c.is_control() || c == '\\')
        && path.split('/').all(is_name)
}
