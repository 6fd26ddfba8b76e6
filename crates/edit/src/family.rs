//! The little that matching needs to know of a file's language, without a parser.

/// Languages that write comments and multi-line strings alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Python,
    Rust,
    Go,
    JavaScript,
    C,
    /// Comments as in C, and strings in triple quotes.
    Java,
    /// Comments after `#`, and here-documents.
    Shell,
    Php,
    Lua,
    Make,
    /// Configuration, markup and style sheets.
    Data,
    Prose,
    Unknown,
}

/// Whether a file's strings mean the same in single and in double quotes.
pub(crate) fn has_twin_quotes(path: &str) -> bool {
    Family::of(path) == Family::JavaScript
        || [".py", ".pyi", ".lua"].iter().any(|it| path.ends_with(it))
}

impl Family {
    pub(crate) fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        match name.rsplit('.').next().unwrap_or_default() {
            "py" | "pyi" | "pyx" | "bzl" | "toml" | "ex" | "exs" | "jl" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
                Self::JavaScript
            }
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "m" | "mm" | "zig" | "proto" => {
                Self::C
            }
            "java" | "kt" | "kts" | "scala" | "swift" | "cs" | "dart" | "groovy" | "gradle" => {
                Self::Java
            }
            "sh" | "bash" | "zsh" | "rb" | "pl" | "tf" | "hcl" | "dockerfile" => Self::Shell,
            "php" => Self::Php,
            "lua" => Self::Lua,
            "mk" | "makefile" | "gnumakefile" => Self::Make,
            "json" | "yaml" | "yml" | "xml" | "html" | "css" | "scss" | "ini" | "cfg" | "sql" => {
                Self::Data
            }
            "md" | "mdx" | "markdown" | "rst" | "txt" | "adoc" | "tex" => Self::Prose,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_code(self) -> bool {
        !matches!(self, Self::Prose | Self::Unknown)
    }

    pub(crate) fn has_braces(self) -> bool {
        matches!(self, Self::Rust | Self::Go | Self::JavaScript | Self::C | Self::Java | Self::Php)
    }

    pub(crate) fn comment_markers(self) -> &'static [&'static str] {
        match self {
            Self::Python | Self::Shell | Self::Make => &["#"],
            Self::Rust | Self::Go | Self::JavaScript | Self::C | Self::Java => &["//", "/*"],
            Self::Php => &["//", "/*", "# "],
            Self::Lua => &["--"],
            Self::Data | Self::Unknown => &["# ", "// ", "/*", "-- ", "; ", "<!--"],
            Self::Prose => &[],
        }
    }

    pub(crate) fn is_comment(self, line: &str) -> bool {
        let (line, markers) = (line.trim(), self.comment_markers());
        let continues_block = line.starts_with("* ") || matches!(line, "*" | "*/");
        markers.iter().any(|marker| line.starts_with(marker))
            || (continues_block && markers.contains(&"/*") && !line.ends_with(';'))
    }

    /// Whether the line is for a preprocessor, and so may stand at the margin of any block.
    pub(crate) fn is_directive(self, line: &str) -> bool {
        const IN_CSHARP_OR_SWIFT: [&str; 12] = [
            "if",
            "elif",
            "elseif",
            "else",
            "endif",
            "define",
            "undef",
            "pragma",
            "nullable",
            "region",
            "endregion",
            "line",
        ];
        line.trim_start().strip_prefix('#').is_some_and(|rest| {
            let word = crate::text::words(rest).next().unwrap_or_default();
            self == Self::C || (self == Self::Java && IN_CSHARP_OR_SWIFT.contains(&word))
        })
    }

    /// The line up to a comment that follows its code.
    pub(crate) fn code_of(self, line: &str) -> &str {
        let (bytes, mut quote, mut at) = (line.as_bytes(), None, 0);
        while let Some(&byte) = bytes.get(at) {
            let starts = |marker: &&str| {
                bytes[at + 1..].starts_with(marker.as_bytes())
                    && (*marker != "/*" || line.trim_end().ends_with("*/"))
            };
            match (quote, byte) {
                (Some(_), b'\\') => at += 1,
                (Some(open), _) if open == byte => quote = None,
                (None, b'"' | b'`') => quote = Some(byte),
                (None, b'\'') if self != Self::Rust => quote = Some(byte),
                (None, b' ' | b'\t') if self.comment_markers().iter().any(starts) => {
                    return line[..at].trim_end();
                }
                _ => {}
            }
            at += 1;
        }
        line.trim_end()
    }
}
