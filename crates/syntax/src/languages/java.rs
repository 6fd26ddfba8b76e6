use crate::errors::{Checks, Lexicon, Quote};
use crate::language::Quirks;
use crate::{DefinitionKind, Language, Position, Role};

const TYPES: &str = "class_declaration interface_declaration enum_declaration record_declaration
                     annotation_type_declaration";
const FUNCTIONS: &str =
    "method_declaration constructor_declaration compact_constructor_declaration";

pub(super) static JAVA: Language = Language::new("java", tree_sitter_java::LANGUAGE)
    .files(&["*.java"])
    .with_line_comment("//")
    .doc_comments(&["/**", "///"])
    .roles(&[
        (Role::Name, "identifier"),
        (Role::TypeName, "type_identifier"),
        (Role::Function, FUNCTIONS),
        (Role::Lambda, "lambda_expression"),
        (Role::Container, TYPES),
        (Role::Annotation, "annotation marker_annotation"),
        (Role::Parameters, "formal_parameters inferred_parameters"),
        (Role::Block, "program block constructor_body switch_block_statement_group"),
        (Role::Assignment, "assignment_expression variable_declarator"),
        (Role::Return, "return_statement"),
        (Role::Jump, "throw_statement break_statement continue_statement"),
        (Role::Assertion, "assert_statement"),
        (Role::Call, "method_invocation object_creation_expression"),
        (Role::Arguments, "argument_list"),
        (Role::Member, "field_access"),
        (Role::Index, "array_access"),
        (Role::Binary, "binary_expression"),
        (Role::Unary, "unary_expression"),
        (Role::Sequence, "array_initializer"),
        (Role::Number, "decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
        (Role::String, "string_literal character_literal"),
        (Role::Keyword, "true false null_literal"),
        (Role::Comment, "line_comment block_comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, FUNCTIONS),
        (DefinitionKind::Container, TYPES),
        (DefinitionKind::Constant, "constant_declaration.declarator"),
        (DefinitionKind::Variable, "field_declaration.declarator"),
    ])
    .positions(&[
        (
            Position::Binding,
            "class_declaration.name interface_declaration.name enum_declaration.name
             record_declaration.name annotation_type_declaration.name method_declaration.name
             constructor_declaration.name compact_constructor_declaration.name enum_constant.name
             annotation_type_element_declaration.name variable_declarator.name formal_parameter.name
             catch_formal_parameter.name enhanced_for_statement.name resource.name
             instanceof_expression.name inferred_parameters lambda_expression.parameters
             type_parameter",
        ),
        (Position::Inherited, "generic_type scoped_type_identifier"),
        (Position::Member, "field_access.field scoped_identifier.name"),
        (Position::Qualifier, "scoped_identifier.scope"),
        (Position::Call, "method_invocation.name"),
        (Position::Type, "annotation.name marker_annotation.name"),
        (Position::ImportedModule, "import_declaration"),
        (Position::Ignored, "package_declaration element_value_pair.key labeled_statement break_statement continue_statement"),
    ])
    .quirks(&Quirks {
        checks: Checks {
            lexicon: Some(&Lexicon { quotes: &[Quote::block("\"\"\""), Quote::line("\"")], ..Lexicon::PLAIN }),
            // Module imports, and statements before a constructor's call of another.
            misreads: &["import module ", "super(", "this("],
            ..Checks::GRAMMAR
        },
        is_test: |annotation| matches!(annotation.split('(').next(), Some("@Test" | "@ParameterizedTest")),
        overloads: true,
        ..Quirks::NONE
    });
