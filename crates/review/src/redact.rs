//! Makes text from models, people and repositories safe to publish.
//!
//! Nothing is filtered out of the Markdown that comes in. It is taken apart and written again from
//! four safe forms: escaped words, code spans, fenced code and links into the repository.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::text::one_line;

const REDACTED: &str = "[redacted]";
/// A zero-width space, which keeps a forge from acting on what it splits.
const BREAK: char = '\u{200b}';
/// A shorter value would match ordinary words.
const LEAST_SECRET_BYTES: usize = 8;

/// Each pattern keeps its group `keep`, if it has one, and loses the rest.
static SECRETS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|\z)",
        r"(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza)[A-Za-z0-9_.-]{15,}[A-Za-z0-9]",
        r"(?-u:\b)(sk-|[sr]k_(live|test)_|gsk_|nvapi-|pypi-)[A-Za-z0-9_-]{20,}",
        r"(?-u:\b)((hf|npm)_[A-Za-z0-9]{30,}|(AKIA|ASIA)[A-Z0-9]{16})",
        r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+",
        r"(?<keep>(Bearer|Basic) )[A-Za-z0-9._~+/=-]{20,}",
        r"(?<keep>://)[^ \t\n/:@]+:[^ \t\n/@]+@",
        r#"(?<keep>(?i-u:password|passwd|secret|token|api[_-]?key)[A-Za-z_]*["']? *[:=] *["'])[^ \t\n"']{8,}"#,
    ];
    patterns.into_iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
});

static LINK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?i-u:[a-z][a-z0-9+]*://|www\.|mailto:|xmpp:)([^\s<>`"\[\]()]*[^\s<>`"\[\]().,;:!?'])?"#,
    )
    .ok()
});

#[derive(Clone, Default)]
pub(crate) struct Redactor {
    secrets: Vec<String>,
    repository: Option<Url>,
}

impl Redactor {
    pub(crate) fn new(secrets: &[String], repository: Option<&str>) -> Self {
        let mut secrets = secrets.to_vec();
        secrets.retain(|secret| secret.len() >= LEAST_SECRET_BYTES);
        Self { secrets, repository: repository.and_then(|url| Url::parse(url).ok()) }
    }

    /// Plain text without secrets, control characters or invisible ones.
    pub(crate) fn plain(&self, text: &str) -> String {
        let is_hidden = |c: char| {
            c.is_control() && !matches!(c, '\n' | '\t')
                || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
                || matches!(c, '\u{feff}' | '\u{e0000}'..='\u{e007f}')
        };
        let text: String = text.chars().filter(|c| !is_hidden(*c)).collect();
        let text = self.without_own_secrets(&text);
        let replacement = format!("${{keep}}{REDACTED}");
        SECRETS.iter().fold(text, |text, it| it.replace_all(&text, &replacement).into_owned())
    }

    /// Without the values that this run was told to guard, and otherwise unchanged.
    pub(crate) fn without_own_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    /// Whether code can be published byte for byte, as a suggestion must be.
    pub(crate) fn is_harmless(&self, code: &str) -> bool {
        self.plain(code) == code && !code.contains("<!-- jig:")
    }

    /// Paragraphs. They must be set after a blank line.
    pub(crate) fn prose(&self, text: &str) -> String {
        let (text, mut blocks) = (self.plain(text), Vec::new());
        let mut lines = text.lines().map(|line| (line, line.trim()));
        while let Some((_, line)) = lines.next() {
            let ticks = line.chars().take_while(|c| *c == '`').count();
            let info = line.trim_start_matches('`');
            if ticks < 3 || info.contains('`') {
                blocks.push(self.inline(line));
                continue;
            }
            let ends = |line: &str| line.len() >= ticks && line.chars().all(|c| c == '`');
            let code = lines.by_ref().take_while(|(_, line)| !ends(line)).map(|(line, _)| line);
            // With no language, a block cannot be a suggestion, a diagram or a map.
            blocks.push(format!("\n{}\n", self.block("", &code.collect::<Vec<_>>().join("\n"))));
        }
        blocks.join("\n").trim().to_owned()
    }

    /// Words within a line.
    pub(crate) fn line(&self, text: &str) -> String {
        self.inline(&one_line(&self.plain(text)))
    }

    /// A name or a path, as code.
    pub(crate) fn span(&self, text: &str) -> String {
        self.code(&one_line(&self.plain(text)))
    }

    /// Fenced code.
    pub(crate) fn block(&self, info: &str, code: &str) -> String {
        let code = self.plain(code).replace("<!-- jig:", &format!("<{BREAK}!-- jig{BREAK}:"));
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let end = if code.is_empty() { "" } else { "\n" };
        format!("{fence}{info}\n{code}{end}{fence}")
    }

    /// `markdown`, linked to `url` if that is in the repository.
    pub(crate) fn link(&self, markdown: &str, url: Option<&str>) -> String {
        let url = url.and_then(|url| self.within(url));
        url.map_or_else(|| markdown.to_owned(), |url| format!("[{markdown}](<{url}>)"))
    }

    /// The address of a line of a file at a commit.
    pub(crate) fn blob(&self, commit: &str, path: &str, line: usize) -> Option<String> {
        let mut url = self.repository.clone()?;
        url.path_segments_mut()
            .ok()?
            .pop_if_empty()
            .extend(["blob", commit])
            .extend(path.split('/'));
        Some(format!("{url}#L{line}"))
    }

    fn within(&self, url: &str) -> Option<String> {
        let (home, url) = (self.repository.as_ref()?, Url::parse(url).ok()?);
        let rest = url.path().strip_prefix(home.path().trim_end_matches('/'))?;
        let is_bare = url.username().is_empty() && url.password().is_none();
        let is_inside = url.origin() == home.origin() && (rest.is_empty() || rest.starts_with('/'));
        let encoded = [('`', "%60"), ('|', "%7C"), ('\\', "%5C"), ('@', "%40")];
        let text = encoded.iter().fold(url.to_string(), |text, (c, code)| text.replace(*c, code));
        (is_bare && is_inside).then_some(text)
    }

    fn inline(&self, line: &str) -> String {
        let parts: Vec<&str> = line.split('`').collect();
        let mut out = String::new();
        for (at, part) in parts.iter().enumerate() {
            let is_code = at % 2 == 1 && at + 1 < parts.len();
            let part = if is_code { self.code(part) } else { self.words(part) };
            // Two spans that touch would be read as one, with other bounds.
            if out.ends_with('`') && part.starts_with('`') {
                out.push(' ');
            }
            // What an empty span kept apart must stay apart.
            if is_code && !part.starts_with('`') || at > 0 && !out.ends_with('`') && !is_code {
                out.push(BREAK);
            }
            out += &part;
        }
        out
    }

    fn code(&self, text: &str) -> String {
        // In a table, a bar ends a cell even inside a span.
        if text.trim().is_empty() || text.contains(['`', '|']) {
            return self.words(text);
        }
        format!(
            "`{}`",
            text.replace('@', &format!("@{BREAK}")).replace("<!", &format!("<{BREAK}!"))
        )
    }

    fn words(&self, text: &str) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for link in LINK.iter().flat_map(|pattern| pattern.find_iter(text)) {
            out += &escape(text.get(done..link.start()).unwrap_or_default());
            out +=
                &self.within(link.as_str()).map_or("(link removed)".into(), |it| format!("<{it}>"));
            done = link.end();
        }
        out + &escape(text.get(done..).unwrap_or_default())
    }
}

fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // Mentions, and references to issues and commits anywhere.
            '@' => out.extend([c, BREAK]),
            '#' => out.extend(['\\', c, BREAK]),
            '\\' | '`' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            '0'..='9' if ["GH-", "gh-", "Gh-", "gH-"].iter().any(|it| out.ends_with(it)) => {
                out.extend([BREAK, c]);
            }
            _ => out.push(c),
        }
    }
    out.replace("://", &format!(":{BREAK}//"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

    use super::*;

    const HOME: &str = "https://git.example/acme/shop";

    fn redactor() -> Redactor {
        Redactor::new(&["hunter2hunter2".into()], Some(HOME))
    }

    /// Judges the text as a Markdown parser reads it.
    fn harm(markdown: &str) -> Option<String> {
        let (mut in_code, mut in_link, mut words) = (false, false, String::new());
        for event in
            Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        {
            match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => {
                    return Some(format!("{event:?}"));
                }
                Event::Start(Tag::Link { dest_url, .. }) if !dest_url.starts_with(HOME) => {
                    return Some(dest_url.to_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if !info.is_empty() => {
                    return Some(info.to_string());
                }
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Start(Tag::Link { .. }) => in_link = true,
                Event::End(TagEnd::Link) => in_link = false,
                Event::Text(text) if !in_code && !in_link => words += &text,
                _ => words.push(' '),
            }
        }
        let signs = ["@a", "#1", "GH-1", "://evil", "www.evil"];
        let live = signs.into_iter().find(|sign| words.contains(sign));
        live.or(markdown.contains("<!-- jig:").then_some("a marker")).map(String::from)
    }

    proptest! {
        #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_text_can_mention_link_out_embed_or_forge(parts in prop::collection::vec(prop::sample::select(&[
            "@", "ann", "&#64;", "#", "GH-", "1", "`", "``", "```", "~~~", "suggestion", "\n", "\n\n", "\r", " ", "    ",
            "\\", "![x](", "[x]: ", ")", "|", ":-:", "> ", "- ", "<img src=x>", "<!-- jig:card v1 {} -->", "*",
            "https:", "//", "evil.example/", "https://evil.example/a.png", "www", ".", HOME, "/../../x", "é",
        ][..]), 0..14)) {
            let text = parts.concat();
            for safe in [redactor().prose(&text), redactor().line(&text), redactor().span(&text)] {
                prop_assert_eq!(harm(&safe), None, "{:?} became {:?}", text, safe);
            }
        }
    }

    #[test]
    fn ordinary_text_survives() {
        let text =
            format!("`a < b` is **wrong**, see {HOME}/issues/3.\n```py\n@cache\nx = [1]\n```");
        let expected =
            format!("`a < b` is **wrong**, see <{HOME}/issues/3>.\n\n```\n@cache\nx = [1]\n```");
        assert_eq!(redactor().prose(&text), expected);
    }

    #[test]
    fn links_stay_in_the_repository() {
        for url in ["-fork/a", "/../other", "/%2e%2e/other"].map(|end| format!("{HOME}{end}")) {
            assert_eq!(redactor().line(&url), "(link removed)");
        }
        assert_eq!(redactor().line("https://git.example.evil.example/acme/shop"), "(link removed)");
    }

    #[test]
    fn secrets_are_removed_whatever_their_length() {
        assert_eq!(SECRETS.len(), 8);
        let long = format!("ghs_1234_{}.{}", "aB3".repeat(90), "x-Y9".repeat(40));
        let aws = format!("AKIA{}", "A1".repeat(8));
        for secret in [&long, &aws, "hunter2hunter2", "hunter2\u{200b}hunter2"] {
            assert_eq!(redactor().plain(&format!("a {secret} b")), "a [redacted] b");
        }
        assert_eq!(redactor().plain("API_KEY = 'abcd1234efgh'"), "API_KEY = '[redacted]'");
        assert_eq!(redactor().plain("token = next(task-list)"), "token = next(task-list)");
    }
}
