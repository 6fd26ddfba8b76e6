//! The languages that are off by default.
#![allow(unused_imports, reason = "each feature uses some")]

use crate::errors::{Checks, Lexicon, Quote};
use crate::language::Quirks;
use crate::{DefinitionKind, Language, Position, Role};

#[cfg(feature = "csharp")]
pub(super) static CSHARP: Language = Language::new("csharp", tree_sitter_c_sharp::LANGUAGE)
    .files(&["*.cs"])
    .with_line_comment("//")
    .doc_comments(&["///", "/**"])
    .roles(&[
        (Role::Name, "identifier"),
        (Role::Function, "method_declaration constructor_declaration local_function_statement"),
        (Role::Lambda, "lambda_expression"),
        (Role::Annotation, "attribute_list"),
        (Role::Parameters, "parameter_list"),
        (Role::Block, "compilation_unit block"),
        (Role::Return, "return_statement"),
        (Role::Jump, "throw_statement break_statement continue_statement"),
        (Role::Call, "invocation_expression"),
        (Role::String, "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression"),
        (Role::Comment, "comment documentation_comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "method_declaration constructor_declaration local_function_statement"),
        (
            DefinitionKind::Container,
            "class_declaration struct_declaration interface_declaration enum_declaration
             record_declaration namespace_declaration",
        ),
        (DefinitionKind::Variable, "property_declaration"),
    ])
    .positions(&[
        (
            Position::Binding,
            "method_declaration.name constructor_declaration.name local_function_statement.name
             class_declaration.name struct_declaration.name interface_declaration.name
             enum_declaration.name record_declaration.name property_declaration.name
             enum_member_declaration.name variable_declarator.name parameter.name",
        ),
        (Position::Inherited, "generic_name qualified_name"),
        (Position::Member, "member_access_expression.name"),
        (Position::Call, "invocation_expression.function"),
        (Position::Type, "base_list parameter.type variable_declaration.type object_creation_expression.type"),
        (Position::Module, "using_directive"),
    ])
    .quirks(&Quirks {
        checks: Checks { misreads_text: |text| text.contains("#if"), ..Checks::GRAMMAR },
        overloads: true,
        repeatable: "class_declaration struct_declaration namespace_declaration",
        ..Quirks::NONE
    });

/// For grammars that lag far behind their language, so that only delimiters are believed.
#[cfg(any(feature = "kotlin", feature = "swift"))]
static BRACKETS_ONLY: Quirks = Quirks {
    checks: Checks {
        lexicon: Some(&Lexicon {
            comments_nest: true,
            quotes: &[
                Quote::raw("\"\"\""),
                Quote { interpolates: true, ..Quote::line("\"") },
                Quote::line("`"),
            ],
            raw_string: |text, quote| text[..quote].ends_with('#').then(|| "\"#".to_owned()),
            ..Lexicon::PLAIN
        }),
        misreads_text: |_| true,
        ..Checks::GRAMMAR
    },
    overloads: true,
    repeatable: "class_declaration",
    ..Quirks::NONE
};

#[cfg(feature = "kotlin")]
pub(super) static KOTLIN: Language = Language::new("kotlin", tree_sitter_kotlin_ng::LANGUAGE)
    .files(&["*.kt", "*.kts"])
    .with_line_comment("//")
    .doc_comments(&["/**"])
    .roles(&[
        (Role::Name, "identifier"),
        (Role::Function, "function_declaration"),
        (Role::Lambda, "lambda_literal"),
        (Role::Annotation, "annotation"),
        (Role::Block, "source_file block"),
        (Role::String, "string_literal multiline_string_literal"),
        (Role::Comment, "line_comment block_comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_declaration"),
        (DefinitionKind::Container, "class_declaration object_declaration"),
    ])
    .positions(&[
        (Position::Binding, "function_declaration.name class_declaration.name object_declaration.name variable_declaration parameter"),
        (Position::Inherited, "qualified_identifier"),
        (Position::Call, "call_expression"),
        (Position::Type, "user_type"),
        (Position::ImportedModule, "import"),
    ])
    .quirks(&BRACKETS_ONLY);

#[cfg(feature = "swift")]
pub(super) static SWIFT: Language = Language::new("swift", tree_sitter_swift::LANGUAGE)
    .files(&["*.swift"])
    .with_line_comment("//")
    .doc_comments(&["///", "/**"])
    .roles(&[
        (Role::Name, "simple_identifier"),
        (Role::TypeName, "type_identifier"),
        (Role::Function, "function_declaration"),
        (Role::Lambda, "lambda_literal"),
        (Role::Annotation, "attribute"),
        (Role::Block, "source_file statements"),
        (Role::String, "line_string_literal multi_line_string_literal raw_string_literal"),
        (Role::Comment, "comment multiline_comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_declaration"),
        (DefinitionKind::Declaration, "protocol_function_declaration"),
        (DefinitionKind::Container, "class_declaration protocol_declaration typealias_declaration"),
    ])
    .positions(&[
        (Position::Binding, "function_declaration.name class_declaration.name protocol_declaration.name pattern parameter"),
        (Position::Inherited, "navigation_expression.suffix"),
        (Position::Member, "navigation_suffix.suffix"),
        (Position::Call, "call_expression"),
        (Position::Module, "import_declaration"),
    ])
    .quirks(&BRACKETS_ONLY);

#[cfg(feature = "zig")]
pub(super) static ZIG: Language = Language::new("zig", tree_sitter_zig::LANGUAGE)
    .files(&["*.zig"])
    .with_line_comment("//")
    .doc_comments(&["///"])
    .roles(&[
        (Role::Name, "identifier"),
        (Role::Function, "function_declaration"),
        (Role::Parameters, "parameters"),
        (Role::Block, "source_file block"),
        (Role::String, "string multiline_string"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_declaration"),
        (DefinitionKind::Variable, "variable_declaration"),
    ])
    .positions(&[
        (Position::Binding, "function_declaration.name parameter.name"),
        (Position::Member, "field_expression.member"),
        (Position::Call, "call_expression.function"),
    ]);
