//! A tool's result as text.

use rmcp::model::CallToolResult;
use serde_json::Value;

use crate::parts::{one_line, split};

const HEAD_BYTES: usize = 20_000;
const TAIL_BYTES: usize = 4_000;

/// What is not text is described, so the model knows of it and is spared its base64.
pub(super) fn text(result: &CallToolResult) -> String {
    let blocks: Vec<Value> =
        result.content.iter().filter_map(|block| serde_json::to_value(block).ok()).collect();
    let mut texts: Vec<String> = blocks.iter().map(describe).collect();
    // Servers are asked to repeat structured content as text, and most do.
    if let Some(structured) = &result.structured_content {
        let repeats = |text: &String| {
            serde_json::from_str::<Value>(text).is_ok()
                || structured.as_object().is_some_and(|fields| {
                    fields.len() == 1 && fields.values().any(|value| value == text)
                })
        };
        if !texts.iter().any(repeats) {
            texts.push(structured.to_string());
        }
    }
    let text = texts.join("\n");
    if text.trim().is_empty() { "[no output]".into() } else { text }
}

fn describe(block: &Value) -> String {
    let field = |pointer| block.pointer(pointer).and_then(Value::as_str);
    let short = |pointer| one_line(field(pointer).unwrap_or_default(), 500);
    let size = |pointer| field(pointer).unwrap_or_default().trim_end_matches('=').len() * 3 / 4;
    match (field("/type").unwrap_or_default(), field("/resource/text")) {
        ("text", _) => field("/text").unwrap_or_default().to_owned(),
        ("resource", Some(text)) => format!("[resource {}]\n{text}", short("/resource/uri")),
        ("resource", None) => format!(
            "[resource {}: {} bytes of binary data, not shown]",
            short("/resource/uri"),
            size("/resource/blob")
        ),
        ("resource_link", _) => {
            let link =
                format!("[link to {}] {} {}", short("/uri"), short("/name"), short("/description"));
            link.trim_end().to_owned()
        }
        (kind, _) => {
            format!("[{kind}: {} bytes of {}, not shown]", size("/data"), short("/mimeType"))
        }
    }
}

/// Keeps the start and the end of a long text. Calling again for more could repeat a side effect.
pub(super) fn bounded(text: &str) -> String {
    let text: String =
        text.chars().filter(|&c| !c.is_control() || matches!(c, '\n' | '\t')).collect();
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return text;
    }
    let head = split(&text, HEAD_BYTES).first().copied().unwrap_or_default();
    let (_, tail) = text.split_at(text.ceil_char_boundary(text.len() - TAIL_BYTES));
    let left_out = text.len() - head.len() - tail.len();
    format!("{head}\n[{left_out} bytes left out; ask for less to see them]\n{tail}")
}
