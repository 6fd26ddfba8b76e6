//! Tool calls that a model wrote into its text.

use std::sync::LazyLock;

use regex::Regex;

/// The markup of a call, the start of one in bare JSON, or the summary inside one.
static MARKUP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let tags =
        r"</?(?:\w+:)?(?:tool_calls?|function_calls?|function|invoke|parameter)(?:[ =][^<>\n]*)?>";
    let tokens = r"<[|｜][^<>\n]{0,40}[|｜]>|\[TOOL_CALLS\]";
    let json = r#"\{\s*"name"\s*:\s*"\w+"\s*,\s*"(?:arguments|parameters)""#;
    Regex::new(&format!("{tags}|{tokens}|{json}")).ok()
});

/// A stretch of a reply.
pub(super) struct Stretch {
    pub(super) text: String,
    /// Whether it lies in a call. A call may never be closed, so steps can still follow in it.
    pub(super) is_leaked: bool,
}

/// Splits `text` at the calls in it. A leaked `finish` gives up its summary as ordinary text.
pub(super) fn split(text: &str) -> Vec<Stretch> {
    let (mut stretches, mut from, mut is_leaked) = (Vec::new(), 0, false);
    let mut push = |text: &str, is_leaked| stretches.push(Stretch { text: text.into(), is_leaked });
    for found in MARKUP.iter().flat_map(|markup| markup.find_iter(text)) {
        let Some(before) = text.get(from..found.start()).filter(|it| !it.ends_with('`')) else {
            continue;
        };
        push(before, is_leaked);
        from = found.end();
        let markup = found.as_str();
        if !markup.starts_with('{') {
            let closes = markup.starts_with("</") || markup.contains("end");
            is_leaked = !closes && !markup.contains("summary");
            continue;
        }
        let rest = text.get(found.start()..).unwrap_or_default();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde_json::Value>();
        let call = values.next().and_then(Result::ok);
        let length = if call.is_some() {
            values.byte_offset()
        } else {
            rest.find('\n').unwrap_or(rest.len())
        };
        let written = rest.get(..length).unwrap_or_default();
        from = found.start() + length;
        let call = call.or_else(|| jig_llm::recovery::repair_json(written)).unwrap_or_default();
        let summary = ["/arguments/summary", "/parameters/summary"].map(|it| call.pointer(it));
        match summary.into_iter().flatten().find_map(|it| it.as_str()) {
            Some(summary) => push(summary, false),
            // A summary that was cut off, or has raw line breaks, still holds steps.
            None => match written.split_once("\"summary\"") {
                Some((_, it)) => {
                    push(&it.trim_start_matches([':', ' ', '"']).replace("\\n", "\n"), false)
                }
                None => push(written, true),
            },
        }
    }
    push(text.get(from..).unwrap_or_default(), is_leaked);
    stretches
}
