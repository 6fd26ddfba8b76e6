//! `SKILL.md`: YAML between two `---` lines, then Markdown.

use serde::Deserialize;

use crate::parts::one_line;

pub(super) const FILE: &str = "SKILL.md";
pub(super) const MOST_FILE_BYTES: usize = 256 << 10;
const MOST_NAME: usize = 64;
const MOST_DESCRIPTION: usize = 1024;
const MOST_COMPATIBILITY: usize = 500;
pub(super) const NAME_RULE: &str =
    "a name is 1 to 64 lowercase letters and digits, with single hyphens between them";

pub(super) struct Parsed {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) body: String,
    /// Where the file departs from the specification in a way that can be lived with.
    pub(super) flaws: Vec<String>,
}

/// Other fields are let through. `allowed-tools` is among them: a skill grants nothing.
#[derive(Deserialize)]
struct Front {
    name: Option<String>,
    description: Option<String>,
    compatibility: Option<serde_json::Value>,
}

pub(super) fn is_valid_name(name: &str) -> bool {
    let word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    name.chars().count() <= MOST_NAME && name.split('-').all(word)
}

/// Reads the `SKILL.md` of the folder named `folder`.
pub(super) fn parse(text: &str, folder: &str) -> Result<Parsed, String> {
    if text.len() > MOST_FILE_BYTES {
        return Err(format!("it is larger than {} KiB", MOST_FILE_BYTES >> 10));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (yaml, body) = split(&text)?;
    let mut flaws = Vec::new();
    let front = front(yaml, &mut flaws)?;
    let field = |value: Option<String>, name| {
        let value = value.map(|value| one_line(&value, usize::MAX));
        value.filter(|value| !value.is_empty()).ok_or(format!("its frontmatter has no `{name}`"))
    };
    let name = usable_name(&field(front.name, "name")?, folder, &mut flaws)?;
    let description = field(front.description, "description")?;
    if description.chars().count() > MOST_DESCRIPTION {
        flaws.push(format!("its description is longer than {MOST_DESCRIPTION} characters"));
    }
    let compatibility = front.compatibility.as_ref().and_then(|value| value.as_str());
    if compatibility.is_some_and(|text| text.chars().count() > MOST_COMPATIBILITY) {
        flaws.push(format!("its compatibility is longer than {MOST_COMPATIBILITY} characters"));
    }
    let description = one_line(&description, MOST_DESCRIPTION);
    Ok(Parsed {
        name,
        description,
        body: body.trim_start_matches('\n').trim_end().to_owned(),
        flaws,
    })
}

/// The first part keeps its opening `---`, so that the parser's line numbers are the file's.
fn split(text: &str) -> Result<(&str, &str), String> {
    let (mut end, mut opened) = (0, false);
    for line in text.split_inclusive('\n') {
        match (line.trim_end(), opened) {
            ("---", true) => {
                let (yaml, rest) = text.split_at(end);
                return Ok((yaml, rest.strip_prefix(line).unwrap_or(rest)));
            }
            ("---", false) => opened = true,
            ("", _) | (_, true) => {}
            (_, false) => break,
        }
        end += line.len();
    }
    Err(if opened {
        "its frontmatter is not closed by a `---` line".into()
    } else {
        "it does not start with frontmatter: a `---` line, `name:`, `description:`, `---`".into()
    })
}

fn front(yaml: &str, flaws: &mut Vec<String>) -> Result<Front, String> {
    let error = match serde_saphyr::from_str(yaml) {
        Ok(front) => return Ok(front),
        Err(error) => error.without_snippet().to_string(),
    };
    let why = format!("its frontmatter is not valid: {}", one_line(&error, 300));
    // Text that was copied from a web page has no-break spaces, which YAML takes for letters.
    let spaced = yaml.replace(['\u{a0}', '\u{202f}'], " ");
    let (mended, advice) = match serde_saphyr::from_str(&spaced) {
        Ok(mended) => (mended, "replace its no-break spaces by plain ones"),
        Err(_) => {
            let mended = serde_saphyr::from_str(&with_values_quoted(&spaced)).map_err(|_| why)?;
            (mended, "put quotes around values with `: ` or `[`")
        }
    };
    flaws.push(format!("its frontmatter is not valid YAML: {advice}"));
    Ok(mended)
}

/// Other clients accept `description: Use when: ...` and `argument-hint: [a] [b]`, so published
/// skills hold both.
fn with_values_quoted(yaml: &str) -> String {
    let mend = |line: &str| {
        let (key, value) = line.split_once(": ")?;
        let value = value.trim();
        let is_key =
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let is_plain = !value.starts_with(['"', '\'', '[', '{', '|', '>', '#']);
        let has_colon = value.contains(": ") || value.ends_with(':');
        let is_hint = key == "argument-hint" && value.starts_with('[');
        // A folded block also takes in the lines that continue the value.
        (is_key && (is_plain && has_colon || is_hint)).then(|| format!("{key}: >-\n {value}"))
    };
    yaml.lines().map(|line| mend(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// A name goes into prompts and commands, so only harmless departures are let through.
fn usable_name(written: &str, folder: &str, flaws: &mut Vec<String>) -> Result<String, String> {
    let invalid = || format!("its name `{}` is not valid: {NAME_RULE}", one_line(written, 80));
    let harmless = written.chars().all(|c| c.is_alphanumeric() || "-_ .:".contains(c));
    if !harmless || !written.starts_with(char::is_alphanumeric) || written.len() > 4 * MOST_NAME {
        return Err(invalid());
    }
    if !is_valid_name(written) {
        flaws.push(invalid());
    } else if written != folder {
        flaws.push(format!("its name `{written}` is not that of its folder, `{folder}`"));
    }
    Ok(written.to_lowercase().replace(' ', "-"))
}
