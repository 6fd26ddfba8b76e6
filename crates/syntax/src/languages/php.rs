use crate::errors::Checks;
use crate::language::Quirks;
use crate::{DefinitionKind, Language, Position, Role};

const TYPES: &str = "class_declaration interface_declaration trait_declaration enum_declaration";

pub(super) static PHP: Language = Language::new("php", tree_sitter_php::LANGUAGE_PHP)
    .files(&["*.php", "*.phtml"])
    .interpreters(&["php"])
    .with_line_comment("//")
    .doc_comments(&["/**"])
    .roles(&[
        (Role::Name, "name"),
        (Role::Function, "function_definition method_declaration"),
        (Role::Lambda, "anonymous_function arrow_function"),
        (Role::Container, TYPES),
        (Role::Constant, "const_declaration"),
        (Role::Annotation, "attribute_list"),
        (Role::Parameters, "formal_parameters"),
        (Role::Block, "program compound_statement case_statement default_statement"),
        (Role::Assignment, "assignment_expression augmented_assignment_expression"),
        (Role::Return, "return_statement"),
        (Role::Jump, "throw_expression break_statement continue_statement goto_statement"),
        (
            Role::Call,
            "function_call_expression member_call_expression nullsafe_member_call_expression
             scoped_call_expression object_creation_expression",
        ),
        (Role::Arguments, "arguments"),
        (Role::Member, "member_access_expression nullsafe_member_access_expression"),
        (Role::Index, "subscript_expression"),
        (Role::Binary, "binary_expression"),
        (Role::Unary, "unary_op_expression"),
        (Role::Sequence, "array_creation_expression"),
        (Role::Number, "integer float"),
        (Role::String, "string encapsed_string heredoc nowdoc"),
        (Role::Keyword, "boolean null"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_definition method_declaration"),
        (DefinitionKind::Container, TYPES),
        (DefinitionKind::Constant, "const_element"),
        (DefinitionKind::Variable, "property_element"),
    ])
    .wrappers("const_declaration property_declaration")
    .positions(&[
        (
            Position::Binding,
            "function_definition.name method_declaration.name class_declaration.name
             interface_declaration.name trait_declaration.name enum_declaration.name enum_case.name
             const_element namespace_use_clause.alias",
        ),
        (Position::Inherited, "namespace_name"),
        (
            Position::Member,
            "member_access_expression.name nullsafe_member_access_expression.name qualified_name",
        ),
        (Position::Qualifier, "scoped_call_expression.scope scoped_property_access_expression.scope qualified_name.prefix"),
        (
            Position::Call,
            "function_call_expression.function member_call_expression.name
             nullsafe_member_call_expression.name scoped_call_expression.name",
        ),
        (Position::Type, "named_type base_clause class_interface_clause object_creation_expression use_declaration attribute"),
        (Position::Module, "require_expression require_once_expression include_expression include_once_expression"),
        (Position::ImportedModule, "namespace_use_clause"),
        (Position::Ignored, "variable_name argument.name namespace_definition.name"),
    ])
    .quirks(&Quirks {
        checks: Checks { misreads: &["__halt_compiler"], ..Checks::GRAMMAR },
        is_test: |annotation| annotation.contains("#[Test]"),
        ..Quirks::NONE
    });
