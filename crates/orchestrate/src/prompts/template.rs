//! Text with `{{name}}` placeholders.

enum Piece<'a> {
    Text(&'a str),
    Placeholder(&'a str),
}

/// Braces around anything but a name are text, so a prompt can show JSON.
fn pieces(mut rest: &str) -> Vec<Piece<'_>> {
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | ' ');
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once("{{") {
        pieces.push(Piece::Text(before));
        let (name, tail) = after.split_at(after.find(|c| !is_in_name(c)).unwrap_or(after.len()));
        rest = match tail.strip_prefix("}}") {
            Some(tail) if !name.trim().is_empty() => {
                pieces.push(Piece::Placeholder(name.trim()));
                tail
            }
            _ => {
                pieces.push(Piece::Text("{{"));
                after
            }
        };
    }
    pieces.push(Piece::Text(rest));
    pieces
}

/// The names in `template`, each once.
pub(super) fn placeholders(template: &str) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    let names = pieces(template).into_iter().filter_map(|piece| match piece {
        Piece::Placeholder(name) => Some(name),
        Piece::Text(_) => None,
    });
    names.filter(|name| seen.insert(*name)).collect()
}

/// Names as they are written in a template, for an error message.
pub(super) fn list(names: &[&str]) -> String {
    let written: Vec<String> = names.iter().map(|name| format!("{{{{{name}}}}}")).collect();
    if written.is_empty() { "none".to_owned() } else { written.join(", ") }
}

/// Fills in `template`, leaving out each paragraph whose values are all empty. A value is never
/// read as a template itself.
pub(super) fn render(template: &str, values: &[(&str, &str)]) -> String {
    let value = |name: &str| values.iter().find(|it| it.0 == name).map_or("", |it| it.1.trim_end());
    let paragraph = |paragraph: &str| {
        let names = placeholders(paragraph);
        let is_void = !names.is_empty() && names.iter().all(|name| value(name).is_empty());
        let filled = pieces(paragraph).into_iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Placeholder(name) => value(name),
        });
        (!is_void).then(|| filled.collect::<String>())
    };
    template.trim().split("\n\n").filter_map(paragraph).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn values_stay_text_and_empty_paragraphs_go() {
        let values = [("a", "{{b}}\n\nx\n"), ("b", ""), ("c", "3")];
        let template = "# A\n{{a}}\n\n# B\n{{b}}\n\n{{b}}{{ c }} {{\"k\": {}}} {{}}\n";
        assert_eq!(render(template, &values), "# A\n{{b}}\n\nx\n\n3 {{\"k\": {}}} {{}}");
    }
}
