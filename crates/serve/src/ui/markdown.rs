//! A model's Markdown as a tree of a few known tags. No HTML is made, and none is passed on.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::{Value, json};

/// Anything deeper joins its parent, so that no reader of the tree can run out of stack.
const DEEPEST: usize = 24;
const SAFE_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

/// The nodes of `source`. Each is a string, `{tag, children}` or `{tag, text}`.
pub(super) fn tree(source: &str) -> Value {
    let masked = with_dollars(source);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let mut tree = Builder::default();
    for (event, range) in Parser::new_ext(&masked, options).into_offset_iter() {
        let written = source.get(range.clone()).unwrap_or_default();
        let unmasked = |text: &str| unmask(text, range.clone(), &masked, source);
        match event {
            Event::Start(tag) => tree.open(&tag),
            Event::End(_) => tree.close(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                tree.text(&unmasked(&text));
            }
            Event::Code(text) => tree.push(json!({"tag": "code", "text": unmasked(&text)})),
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                let display = written.starts_with("$$") || written.starts_with("\\[");
                tree.push(json!({"tag": "math", "display": display, "text": written}));
            }
            Event::SoftBreak => tree.text("\n"),
            Event::HardBreak => tree.push(json!({"tag": "br"})),
            Event::Rule => tree.push(json!({"tag": "hr"})),
            Event::FootnoteReference(_) | Event::TaskListMarker(_) => tree.text(written),
        }
    }
    Value::Array(tree.children)
}

/// Markdown takes `\(x\)` and `\[x\]` for escapes, and would mangle the formula between them. The
/// parser knows `$$x$$`, which is as long, so its ranges still fit the source.
fn with_dollars(source: &str) -> String {
    let (mut masked, mut open) = (source.as_bytes().to_vec(), None);
    let mut bytes = source.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        if byte == b'`' {
            open = None;
        } else if byte == b'\\' {
            match (bytes.next().map(|(_, next)| next), open) {
                (Some(b'('), _) => open = Some((at, b')')),
                (Some(b'['), _) => open = Some((at, b']')),
                (Some(next), Some((start, closer))) if next == closer => {
                    masked[start..start + 2].fill(b'$');
                    masked[at..at + 2].fill(b'$');
                    open = None;
                }
                _ => {}
            }
        }
    }
    String::from_utf8(masked).unwrap_or_else(|_| source.to_owned())
}

/// `text`, which the parser took from `range` of `masked`, as it stands in `source`.
fn unmask(text: &str, range: Range<usize>, masked: &str, source: &str) -> String {
    let Some((parsed, written)) = masked.get(range.clone()).zip(source.get(range)) else {
        return text.to_owned();
    };
    if parsed == written {
        return text.to_owned();
    }
    let found = parsed.find(text).and_then(|start| written.get(start..start + text.len()));
    found.unwrap_or_else(|| written.trim_matches('`')).to_owned()
}

#[derive(Default)]
struct Builder {
    /// Those of the innermost open node.
    children: Vec<Value>,
    /// Each open node with its elder siblings, or `None` for a tag that makes no node.
    open: Vec<Option<(Value, Vec<Value>)>>,
    is_in_table_head: bool,
}

impl Builder {
    fn open(&mut self, tag: &Tag<'_>) {
        let node = self.node(tag).filter(|_| self.open.len() < DEEPEST);
        let frame = node.map(|node| (node, std::mem::take(&mut self.children)));
        self.open.push(frame);
    }

    fn close(&mut self) {
        let Some((mut node, siblings)) = self.open.pop().flatten() else { return };
        let children = std::mem::replace(&mut self.children, siblings);
        match node["tag"].as_str() {
            Some("pre") => node["text"] = children.into_iter().next().unwrap_or_else(|| "".into()),
            Some("thead") => node["children"] = json!([{"tag": "tr", "children": children}]),
            _ => node["children"] = children.into(),
        }
        self.push(node);
    }

    fn push(&mut self, node: Value) {
        self.children.push(node);
    }

    fn text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Value::String(last)) => last.push_str(text),
            _ => self.push(text.into()),
        }
    }

    fn node(&mut self, tag: &Tag<'_>) -> Option<Value> {
        let name = match tag {
            Tag::Heading { level, .. } => return Some(json!({"tag": level.to_string()})),
            Tag::List(Some(start)) => return Some(json!({"tag": "ol", "start": start})),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let language = info.split([' ', ',']).next().unwrap_or_default();
                return Some(json!({"tag": "pre", "lang": language}));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                return Some(json!({"tag": "pre", "lang": ""}));
            }
            Tag::HtmlBlock => return Some(json!({"tag": "pre", "lang": "html"})),
            // An image is a link, since fetching it would tell its host whatever the address says.
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let is_safe = SAFE_SCHEMES.iter().any(|scheme| dest_url.starts_with(scheme));
                return is_safe.then(|| json!({"tag": "a", "href": &**dest_url}));
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_table_head = matches!(tag, Tag::TableHead);
                if self.is_in_table_head { "thead" } else { "tr" }
            }
            Tag::TableCell if self.is_in_table_head => "th",
            Tag::TableCell => "td",
            Tag::Table(_) => "table",
            Tag::Paragraph => "p",
            Tag::BlockQuote(_) => "blockquote",
            Tag::List(None) => "ul",
            Tag::Item => "li",
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "del",
            _ => return None,
        };
        Some(json!({"tag": name}))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_paragraph(source: &str, children: Value) {
        assert_eq!(tree(source), json!([{"tag": "p", "children": children}]));
    }

    #[test]
    fn markup_and_unsafe_links_stay_text() {
        check_paragraph("a <img src=x onerror=y> b", json!(["a <img src=x onerror=y> b"]));
        check_paragraph("[go](javascript:alert(1)) ![x](data:a)", json!(["go x"]));
        let link = json!({"tag": "a", "href": "https://a.example/i.png", "children": ["x"]});
        check_paragraph("![x](https://a.example/i.png)", json!([link]));
        let block = json!([{"tag": "pre", "lang": "html", "text": "<script>\nx</script>"}]);
        assert_eq!(tree("<script>\nx</script>"), block);
    }

    #[test]
    fn formulas_and_code_keep_every_character() {
        let formulas = [
            (r"\(a*b*c_1\)", false),
            (r"\[ \{x\} \\ y \]", true),
            ("$a*b*c$", false),
            ("$$é_1$$", true),
        ];
        for (text, display) in formulas {
            check_paragraph(text, json!([{"tag": "math", "display": display, "text": text}]));
        }
        check_paragraph(r"`s/\(a\)/b/`", json!([{"tag": "code", "text": r"s/\(a\)/b/"}]));
        check_paragraph("from $5 to $6", json!(["from $5 to $6"]));
        let block = json!([{"tag": "pre", "lang": "sh", "text": "grep '\\[a\n\\]' $$\n"}]);
        assert_eq!(tree("```sh\ngrep '\\[a\n\\]' $$\n```"), block);
    }

    #[test]
    fn a_tables_head_has_a_row() {
        let row = |tag, text| json!({"tag": "tr", "children": [{"tag": tag, "children": [text]}]});
        let rows = json!([{"tag": "thead", "children": [row("th", "a")]}, row("td", "b")]);
        assert_eq!(tree("| a |\n|---|\n| b |"), json!([{"tag": "table", "children": rows}]));
    }

    #[test]
    fn deep_nesting_is_flattened_and_loses_no_text() {
        let text = tree(&format!("{} deep", ">".repeat(20_000))).to_string();
        assert_eq!(text.matches("blockquote").count(), DEEPEST);
        assert!(text.contains("deep"));
    }
}
