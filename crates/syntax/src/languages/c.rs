//! C and C++, whose grammars share most node kinds, and so these tables.

use crate::errors::{Checks, Lexicon};
use crate::language::Quirks;
use crate::text::{first_word, indentation_of_line, is_among, last_word};
use crate::{DefinitionKind, Language, LanguageFn, Node, Position, Role};

#[cfg(feature = "c")]
pub(super) static C: Language =
    family("c", tree_sitter_c::LANGUAGE).files(&["*.c", "*.h"]).quirks(&QUIRKS);

#[cfg(feature = "cpp")]
pub(super) static CPP: Language = family("cpp", tree_sitter_cpp::LANGUAGE)
    .files(&["*.cpp", "*.cc", "*.cxx", "*.c++", "*.hpp", "*.hh", "*.hxx", "*.h", "*.ipp", "*.tcc"])
    .quirks(&Quirks { overloads: true, ..QUIRKS });

const fn family(name: &'static str, grammar: LanguageFn) -> Language {
    Language::new(name, grammar)
        .with_line_comment("//")
        .doc_comments(&["/*", "//"])
        .roles(ROLES)
        .definitions(DEFINITIONS)
        .wrappers("template_declaration")
        .positions(POSITIONS)
}

static ROLES: &[(Role, &str)] = &[
    (Role::Name, "identifier field_identifier namespace_identifier destructor_name operator_name"),
    (Role::TypeName, "type_identifier"),
    (Role::Function, "function_definition preproc_function_def"),
    (Role::Lambda, "lambda_expression"),
    (
        Role::Container,
        "struct_specifier union_specifier enum_specifier class_specifier namespace_definition",
    ),
    (Role::Constant, "preproc_def"),
    (Role::Annotation, "attribute_declaration"),
    (Role::Parameters, "parameter_list preproc_params"),
    (Role::Block, "translation_unit compound_statement case_statement"),
    (Role::Assignment, "assignment_expression init_declarator"),
    (Role::Return, "return_statement"),
    (Role::Jump, "break_statement continue_statement goto_statement throw_statement"),
    (Role::Call, "call_expression"),
    (Role::Arguments, "argument_list"),
    (Role::Member, "field_expression"),
    (Role::Index, "subscript_expression"),
    (Role::Binary, "binary_expression"),
    (Role::Unary, "unary_expression"),
    (Role::Sequence, "initializer_list"),
    (Role::Number, "number_literal"),
    (Role::String, "string_literal raw_string_literal char_literal"),
    (Role::Keyword, "true false null"),
    (Role::Comment, "comment"),
];

static DEFINITIONS: &[(DefinitionKind, &str)] = &[
    (DefinitionKind::Function, "function_definition.declarator preproc_function_def"),
    (DefinitionKind::Declaration, "field_declaration.declarator"),
    (
        DefinitionKind::Container,
        "struct_specifier.name+body union_specifier.name+body enum_specifier.name+body
         class_specifier.name+body namespace_definition.name type_definition.declarator
         alias_declaration concept_definition",
    ),
    (DefinitionKind::Constant, "preproc_def"),
    (DefinitionKind::Variable, "declaration.declarator"),
];

static POSITIONS: &[(Position, &str)] = &[
    (
        Position::Binding,
        "function_definition.declarator declaration.declarator field_declaration.declarator
         parameter_declaration.declarator optional_parameter_declaration.declarator
         type_definition.declarator for_range_loop.declarator enumerator.name preproc_def.name
         preproc_function_def.name preproc_params namespace_definition.name alias_declaration.name
         concept_definition.name type_parameter_declaration",
    ),
    (
        Position::BindingIfBody,
        "struct_specifier.name union_specifier.name enum_specifier.name class_specifier.name",
    ),
    (
        Position::Inherited,
        "function_declarator.declarator pointer_declarator.declarator array_declarator.declarator
         init_declarator.declarator parenthesized_declarator reference_declarator
         structured_binding_declarator template_function.name template_method.name
         template_type.name qualified_identifier.name",
    ),
    (Position::Member, "field_identifier field_expression.field"),
    (Position::Qualifier, "qualified_identifier.scope"),
    (Position::Call, "call_expression.function"),
    (Position::Import, "using_declaration"),
    (Position::Module, "preproc_include.path"),
];

const QUIRKS: Quirks = Quirks {
    checks: Checks {
        lexicon: Some(&Lexicon { preprocessor: true, raw_string, ..Lexicon::PLAIN }),
        doubts: |error| !is_forgotten_semicolon(error),
        ..Checks::GRAMMAR
    },
    // A macro is redefined after an `#undef`, and `typedef struct A {} A` names two things.
    repeatable: "namespace_definition preproc_def preproc_function_def type_definition __catch",
    ..Quirks::NONE
};

fn raw_string(text: &str, quote: usize) -> Option<String> {
    let tag = text[quote + 1..].bytes().take(17).position(|byte| byte == b'(')?;
    is_among(last_word(&text[..quote]), "R LR uR UR u8R")
        .then(|| format!("){}\"", &text[quote + 1..][..tag]))
}

/// A macro can make almost any tokens valid. What none excuses is an assignment or a jump that
/// stops at the end of its line, above another statement at the same depth.
fn is_forgotten_semicolon(error: Node<'_>) -> bool {
    if !error.inner.is_missing() || error.inner.kind() != ";" {
        return false;
    }
    let Some(statement) = error.parent() else { return false };
    let (text, code) = (error.source, statement.text());
    let after = text.get(error.bytes().end..).unwrap_or_default();
    let next = after.trim_start();
    let is_macro = |word: &str| {
        word.starts_with('_')
            || word.len() > 1
                && word.starts_with(|c: char| c.is_ascii_uppercase())
                && !word.contains(char::is_lowercase)
    };
    let acts = matches!(statement.role(), Role::Return | Role::Jump)
        || statement.children().iter().any(|part| part.role() == Role::Assignment);
    acts && after[..after.len() - next.len()].contains('\n')
        && !is_macro(first_word(next))
        && !code.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_macro)
        && !next.starts_with('#')
        && !statement.parent().is_some_and(|block| block.role() != Role::Block)
        && indentation_of_line(text, text.len() - next.len()).len()
            <= indentation_of_line(text, statement.bytes().start).len()
}
