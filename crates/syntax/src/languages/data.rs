//! Formats for data and configuration.

use crate::errors::{Checks, Lexicon, Quote};
use crate::language::Quirks;
use crate::{Language, Node, Role};

const JSON_ROLES: &[(Role, &str)] = &[
    (Role::String, "string"),
    (Role::Number, "number"),
    (Role::Keyword, "true false null"),
    (Role::Comment, "comment"),
];
const JSON_CHECKS: Checks = Checks {
    lexicon: Some(&Lexicon { characters: false, ..Lexicon::PLAIN }),
    // The grammar lacks a `+` in an exponent, and Python writes these constants.
    doubts: |error| {
        error.text().len() < 20
            && ["+", "NaN", "Infinity"].iter().any(|it| error.text().contains(it))
    },
    misreads_text: is_template,
    ..Checks::GRAMMAR
};

#[cfg(feature = "json")]
pub(super) static JSON: Language = Language::new("json", tree_sitter_json::LANGUAGE)
    .files(&["*.json", "*.ipynb", "*.webmanifest", "composer.lock"])
    .for_data()
    .roles(JSON_ROLES)
    .quirks(&Quirks {
        // A file that has comments is read by something that takes trailing commas too.
        checks: Checks {
            doubts: |error| {
                (JSON_CHECKS.doubts)(error)
                    || is_trailing_comma(error) && starts_with_comments(error.source)
            },
            ..JSON_CHECKS
        },
        ..Quirks::NONE
    });

#[cfg(feature = "json")]
pub(super) static JSONC: Language = Language::new("jsonc", tree_sitter_json::LANGUAGE)
    .files(&[
        "*.jsonc",
        "tsconfig*.json",
        "jsconfig*.json",
        "*devcontainer.json",
        ".eslintrc.json",
        "settings.json",
        "launch.json",
        "tasks.json",
        "extensions.json",
        "keybindings.json",
        "*.code-workspace",
    ])
    .with_line_comment("//")
    .for_data()
    .roles(JSON_ROLES)
    .quirks(&Quirks {
        checks: Checks {
            doubts: |error| (JSON_CHECKS.doubts)(error) || is_trailing_comma(error),
            ..JSON_CHECKS
        },
        ..Quirks::NONE
    });

#[cfg(feature = "yaml")]
pub(super) static YAML: Language = Language::new("yaml", tree_sitter_yaml::LANGUAGE)
    .files(&["*.yaml", "*.yml", ".clang-format", "CITATION.cff"])
    .with_line_comment("#")
    .for_data()
    .roles(&[
        (Role::String, "double_quote_scalar single_quote_scalar block_scalar"),
        (Role::Comment, "comment"),
    ])
    .quirks(&Quirks {
        checks: Checks {
            // The grammar counts lines in sixteen bits.
            misreads_text: |text| is_template(text) || text.lines().count() >= i16::MAX as usize,
            ..Checks::GRAMMAR
        },
        ..Quirks::NONE
    });

#[cfg(feature = "toml")]
pub(super) static TOML: Language = Language::new("toml", tree_sitter_toml_ng::LANGUAGE)
    .files(&["*.toml", "Cargo.lock", "Pipfile", "poetry.lock", "uv.lock"])
    .with_line_comment("#")
    .for_data()
    .roles(&[(Role::String, "string"), (Role::Number, "integer float"), (Role::Comment, "comment")])
    .quirks(&Quirks {
        // TOML 1.1 lets an inline table span lines and end in a comma.
        checks: Checks {
            layout: Some(crate::errors::toml::check),
            misreads: &[", }", ",}", "\\e", "\\x"],
            misreads_text: |text| {
                is_template(text) || text.lines().any(|line| line.trim_end().ends_with("= {"))
            },
            ..Checks::GRAMMAR
        },
        ..Quirks::NONE
    });

#[cfg(feature = "xml")]
pub(super) static XML: Language = Language::new("xml", tree_sitter_xml::LANGUAGE_XML)
    .files(&["*.xml", "*.xsd", "*.xsl", "*.xslt", "*.svg", "*.csproj", "*.xaml"])
    .for_data()
    .roles(&[(Role::String, "AttValue CDSect"), (Role::Comment, "Comment")])
    .quirks(&Quirks {
        checks: Checks {
            misreads: &["<?", "<!DOCTYPE", "<!ENTITY", "]]"],
            misreads_text: is_template,
            ..Checks::GRAMMAR
        },
        ..Quirks::NONE
    });

#[cfg(feature = "css")]
pub(super) static CSS: Language = Language::new("css", tree_sitter_css::LANGUAGE)
    .files(&["*.css"])
    .for_data()
    .roles(&[
        (Role::Block, "stylesheet block"),
        (Role::String, "string_value"),
        (Role::Comment, "comment"),
    ])
    .quirks(&Quirks {
        // CSS is made to be extended: a browser skips what it does not know.
        checks: Checks {
            lexicon: Some(&Lexicon {
                line_comments: false,
                quotes: &[Quote::line("\""), Quote::line("'")],
                characters: false,
                ..Lexicon::PLAIN
            }),
            misreads_text: |_| true,
            ..Checks::GRAMMAR
        },
        ..Quirks::NONE
    });

#[cfg(feature = "hcl")]
pub(super) static HCL: Language = Language::new("hcl", tree_sitter_hcl::LANGUAGE)
    .files(&["*.tf", "*.tfvars", "*.hcl"])
    .with_line_comment("#")
    .for_data()
    .roles(&[
        (Role::String, "string_lit quoted_template heredoc_template"),
        (Role::Comment, "comment"),
    ])
    .quirks(&Quirks {
        checks: Checks { misreads: &["provider::"], ..Checks::GRAMMAR },
        ..Quirks::NONE
    });

/// Whether a line or a value starts with a tag of Jinja, Helm or ERB. One inside quotes is data.
fn is_template(text: &str) -> bool {
    ["{{", "{%", "<%"].iter().flat_map(|tag| text.match_indices(tag)).any(|(at, _)| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', ':', '-', '='])
    })
}

fn is_trailing_comma(error: Node<'_>) -> bool {
    let after = error.source.get(error.bytes().end..).unwrap_or_default().trim_start();
    error.text().starts_with(',') && after.starts_with(['}', ']', '/'])
        || error.inner.is_missing() && after.starts_with(']')
}

fn starts_with_comments(text: &str) -> bool {
    text[..text.floor_char_boundary(4000)].lines().any(|line| line.trim_start().starts_with('/'))
}
