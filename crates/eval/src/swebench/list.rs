use serde::Deserialize;
use serde_json::Value;

/// A list, or a string that holds one as JSON or as Python writes it.
pub(super) fn list(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(text) => serde_json::from_str(text).ok().or_else(|| python_list(text)),
        other => Vec::deserialize(other).ok(),
    }
}

fn python_list(text: &str) -> Option<Vec<String>> {
    let (mut rest, mut items) =
        (text.trim().strip_prefix('[')?.strip_suffix(']')?.chars(), Vec::new());
    while let Some(quote) = rest.find(|c| !c.is_whitespace() && *c != ',') {
        let (quote, mut item) = (Some(quote).filter(|it| ['"', '\''].contains(it))?, String::new());
        loop {
            item.push(match rest.next()? {
                c if c == quote => break,
                '\\' => match rest.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    kind @ ('x' | 'u' | 'U') => {
                        let digits = [('x', 2), ('u', 4)]
                            .iter()
                            .find(|it| it.0 == kind)
                            .map_or(8, |it| it.1);
                        let digits: String = rest.by_ref().take(digits).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    other => other,
                },
                c => c,
            });
        }
        items.push(item);
    }
    Some(items)
}
