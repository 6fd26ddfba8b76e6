//! Shell scripts, Lua, and the files that describe a build.

use crate::errors::{Checks, make};
use crate::language::Quirks;
use crate::text::{first_word, is_among};
use crate::{DefinitionKind, Language, Node, Position, Role};

#[cfg(feature = "bash")]
pub(super) static BASH: Language = Language::new("bash", tree_sitter_bash::LANGUAGE)
    .files(&["*.sh", "*.bash", ".bashrc", ".bash_profile", ".profile", "PKGBUILD"])
    .interpreters(&["sh", "bash", "dash", "ash"])
    .with_line_comment("#")
    .doc_comments(&["#"])
    .roles(&[
        (Role::Name, "command_name"),
        (Role::Function, "function_definition"),
        (Role::Block, "program compound_statement do_group"),
        (Role::Assignment, "variable_assignment"),
        (Role::Call, "command"),
        (Role::Number, "number"),
        (Role::String, "string raw_string ansi_c_string heredoc_body"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[(DefinitionKind::Function, "function_definition")])
    .positions(&[(Position::Call, "command.name")])
    .quirks(&Quirks {
        // The grammar knows only the common forms of expansions, tests and here-documents.
        checks: Checks {
            misreads: &["${", "$((", "((", "<<", "[[", "`", "<>", "\\"],
            ..Checks::GRAMMAR
        },
        ..Quirks::NONE
    });

#[cfg(feature = "lua")]
pub(super) static LUA: Language = Language::new("lua", tree_sitter_lua::LANGUAGE)
    .files(&["*.lua", "*.rockspec"])
    .interpreters(&["lua", "luajit"])
    .with_line_comment("--")
    .doc_comments(&["--"])
    .roles(&[
        (Role::Name, "identifier"),
        (Role::Function, "function_declaration"),
        (Role::Lambda, "function_definition"),
        (Role::Parameters, "parameters"),
        (Role::Block, "chunk block"),
        (Role::Assignment, "assignment_statement"),
        (Role::Return, "return_statement"),
        (Role::Jump, "break_statement goto_statement"),
        (Role::Call, "function_call"),
        (Role::Arguments, "arguments"),
        (Role::Member, "dot_index_expression method_index_expression"),
        (Role::Binary, "binary_expression"),
        (Role::Number, "number"),
        (Role::String, "string"),
        (Role::Keyword, "true false nil"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[(DefinitionKind::Function, "function_declaration")])
    .positions(&[
        (
            Position::Binding,
            "function_declaration.name parameters variable_list for_numeric_clause.name",
        ),
        (Position::Member, "dot_index_expression.field method_index_expression.method"),
        (Position::Call, "function_call.name"),
        (Position::Ignored, "field.name"),
    ])
    .quirks(&Quirks { loaders: "require", ..Quirks::NONE });

#[cfg(feature = "make")]
pub(super) static MAKE: Language = Language::new("make", tree_sitter_make::LANGUAGE)
    .files(&["Makefile", "GNUmakefile", "*.mk", "Makefile.*"])
    .with_line_comment("#")
    .doc_comments(&["#"])
    .for_data()
    .roles(&[(Role::Name, "word"), (Role::Comment, "comment")])
    .definitions(&[(DefinitionKind::Variable, "variable_assignment define_directive")])
    .positions(&[(Position::Binding, "targets variable_assignment.name define_directive.name")])
    .quirks(&Quirks {
        // What a line is depends on what its variables expand to.
        checks: Checks { layout: Some(make::check), misreads_text: |_| true, ..Checks::GRAMMAR },
        ..Quirks::NONE
    });

#[cfg(feature = "dockerfile")]
pub(super) static DOCKERFILE: Language =
    Language::new("dockerfile", tree_sitter_containerfile::LANGUAGE)
        .files(&["Dockerfile", "Containerfile", "*.dockerfile", "Dockerfile.*", "Containerfile.*"])
        .with_line_comment("#")
        .for_data()
        .roles(&[
            (Role::String, "double_quoted_string single_quoted_string json_string heredoc_block"),
            (Role::Comment, "comment"),
        ])
        .quirks(&Quirks {
            checks: Checks {
                misreads_text: |text| {
                    ["<<", "escape=", "{{", "{%"].iter().any(|it| text.contains(it))
                },
                doubts: |error| !starts_no_instruction(error),
                ..Checks::GRAMMAR
            },
            ..Quirks::NONE
        });

/// The arguments of an instruction are free text. The usual fault is a lost `\` above a line.
fn starts_no_instruction(error: Node<'_>) -> bool {
    let instructions = "ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL MAINTAINER
                        ONBUILD RUN SHELL STOPSIGNAL USER VOLUME WORKDIR";
    let before = error.source.get(..error.bytes().start).unwrap_or_default();
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let above = before.lines().rev().map(str::trim).find(is_code);
    before.trim_end_matches([' ', '\t']).ends_with('\n')
        && above.is_none_or(|line| !line.ends_with('\\'))
        && !is_among(&first_word(error.text()).to_ascii_uppercase(), instructions)
}
