use crate::errors::{Checks, Lexicon, Quote};
use crate::language::Quirks;
use crate::scopes::Scoping;
use crate::text::last_word;
use crate::{DefinitionKind, Language, Node, Position, Role};

pub(super) static RUST: Language = Language::new("rust", tree_sitter_rust::LANGUAGE)
    .files(&["*.rs"])
    .with_line_comment("//")
    .doc_comments(&["///", "/**"])
    .roles(&[
        (Role::Name, "identifier field_identifier shorthand_field_identifier"),
        (Role::TypeName, "type_identifier"),
        (Role::Function, "function_item"),
        (Role::Lambda, "closure_expression"),
        (
            Role::Container,
            "struct_item enum_item union_item trait_item impl_item mod_item macro_definition",
        ),
        (Role::Constant, "const_item static_item"),
        (Role::Annotation, "attribute_item"),
        (Role::Parameters, "parameters closure_parameters"),
        (Role::Block, "source_file block"),
        (Role::Assignment, "let_declaration assignment_expression compound_assignment_expr"),
        (Role::Return, "return_expression"),
        (Role::Jump, "break_expression continue_expression"),
        (Role::Call, "call_expression"),
        (Role::Arguments, "arguments"),
        (Role::NamedArgument, "field_initializer"),
        (Role::Member, "field_expression"),
        (Role::Index, "index_expression"),
        (Role::Binary, "binary_expression range_expression"),
        (Role::Unary, "unary_expression"),
        (Role::Sequence, "tuple_expression tuple_pattern array_expression"),
        (Role::Number, "integer_literal float_literal"),
        (Role::String, "string_literal raw_string_literal char_literal"),
        (Role::Keyword, "boolean_literal"),
        (Role::Comment, "line_comment block_comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_item"),
        (DefinitionKind::Declaration, "function_signature_item"),
        (
            DefinitionKind::Container,
            "struct_item enum_item union_item trait_item impl_item.type mod_item macro_definition
             type_item",
        ),
        (DefinitionKind::Constant, "const_item static_item"),
    ])
    .positions(&[
        (
            Position::Binding,
            "function_item.name function_signature_item.name struct_item.name enum_item.name
             union_item.name trait_item.name mod_item.name macro_definition.name type_item.name
             associated_type.name const_item.name static_item.name enum_variant.name
             field_declaration.name let_declaration.pattern let_condition.pattern
             for_expression.pattern parameter.pattern variadic_parameter.pattern closure_parameters
             match_pattern type_parameter.name const_parameter.name use_as_clause.alias
             field_pattern",
        ),
        (Position::Value, "match_pattern.condition"),
        (
            Position::Inherited,
            "tuple_pattern tuple_struct_pattern slice_pattern ref_pattern mut_pattern or_pattern
             reference_pattern captured_pattern generic_function.function generic_type.type
             generic_type_with_turbofish.type use_list scoped_use_list use_wildcard",
        ),
        (
            Position::Member,
            "field_identifier field_expression.field scoped_identifier.name
             scoped_type_identifier.name type_binding.name",
        ),
        (Position::Qualifier, "scoped_identifier.path scoped_type_identifier.path"),
        (Position::Call, "call_expression.function macro_invocation.macro"),
        (Position::Type, "tuple_struct_pattern.type"),
        (Position::Module, "use_as_clause.path"),
        (Position::ImportedModule, "use_declaration.argument extern_crate_declaration"),
        (
            Position::Opaque,
            "token_tree token_repetition token_tree_pattern token_repetition_pattern",
        ),
        (Position::Ignored, "lifetime label attribute"),
    ])
    .quirks(&Quirks {
        checks: Checks {
            lexicon: Some(&Lexicon {
                comments_nest: true,
                quotes: &[Quote::block("\"")],
                raw_string,
                ..Lexicon::PLAIN
            }),
            // It takes anything up to the next `*` for the separator of a repetition.
            careless_after: Some("$("),
            misreads: &[
                "unsafe extern",
                "safe fn",
                "safe static",
                "const trait",
                "impl const",
                "~const",
                "[const]",
                "macro ",
                "str!",
                "try!",
                "default!",
                "union!",
            ],
            doubts: |error| is_in_macro(error) || is_foreign_type(error),
            ..Checks::GRAMMAR
        },
        scoping: Some(Scoping {
            builtins: PRELUDE,
            // Another crate, or a macro that `#[macro_use]` brought in.
            is_ambient: |name, after| {
                after.starts_with('!')
                    || after.starts_with("::") && !name.starts_with(char::is_uppercase)
            },
            wildcards: &["::*", "*}", "*,", "include!"],
            classes_hide: false,
        }),
        is_test,
        repeatable: "impl_item macro_definition",
        ..Quirks::NONE
    });

fn raw_string(text: &str, quote: usize) -> Option<String> {
    let before = text[..quote].trim_end_matches('#');
    matches!(last_word(before), "r" | "br" | "cr")
        .then(|| format!("\"{}", &text[before.len()..quote]))
}

/// A macro takes any tokens whose brackets pair, and the grammar takes only some.
fn is_in_macro(error: Node<'_>) -> bool {
    error.parent().is_some_and(|parent| parent.inner.kind().starts_with("token_"))
}

/// `type A;` in an `extern` block.
fn is_foreign_type(error: Node<'_>) -> bool {
    let line = error.first_line();
    line.split(' ').take(2).any(|word| word == "type") && line.ends_with(';') && !line.contains('=')
}

fn is_test(annotation: &str) -> bool {
    let compact: String = annotation.split_whitespace().collect();
    ["#[test]", "::test]", "::test(", "#[cfg(test)]", "#[cfg(all(test,", "#[rstest"]
        .iter()
        .any(|marker| compact.contains(marker))
}

const PRELUDE: &str = "
    Self Some None Ok Err Option Result String Vec Box Default Clone Copy Send Sync Sized Unpin Drop
    Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce From Into TryFrom TryInto AsRef AsMut ToOwned
    ToString Iterator IntoIterator FromIterator Extend DoubleEndedIterator ExactSizeIterator Future
    IntoFuture PartialEq Eq PartialOrd Ord drop size_of size_of_val align_of align_of_val _ f16 f128
    std core alloc u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char str";
