use crate::errors::{Checks, Lexicon, Quote};
use crate::language::Quirks;
use crate::scopes::Scoping;
use crate::text::is_among;
use crate::{DefinitionKind, Language, Position, Role};

pub(super) static GO: Language = Language::new("go", tree_sitter_go::LANGUAGE)
    .files(&["*.go"])
    .with_line_comment("//")
    .doc_comments(&["//", "/*"])
    .roles(&[
        (Role::Name, "identifier field_identifier package_identifier"),
        (Role::TypeName, "type_identifier"),
        (Role::Function, "function_declaration method_declaration"),
        (Role::Lambda, "func_literal"),
        (Role::Container, "type_spec type_alias"),
        (Role::Constant, "const_spec"),
        (Role::Parameters, "parameter_list"),
        (Role::Block, "source_file block statement_list"),
        (Role::Assignment, "assignment_statement short_var_declaration var_spec"),
        (Role::Return, "return_statement"),
        (Role::Jump, "break_statement continue_statement goto_statement"),
        (Role::Call, "call_expression"),
        (Role::Arguments, "argument_list"),
        (Role::Member, "selector_expression"),
        (Role::Index, "index_expression"),
        (Role::Binary, "binary_expression"),
        (Role::Unary, "unary_expression"),
        (Role::Sequence, "literal_value"),
        (Role::Number, "int_literal float_literal"),
        (Role::String, "interpreted_string_literal raw_string_literal rune_literal"),
        (Role::Keyword, "true false nil"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_declaration method_declaration"),
        (DefinitionKind::Declaration, "method_elem"),
        (DefinitionKind::Container, "type_spec type_alias"),
        (DefinitionKind::Constant, "const_spec.name"),
        (DefinitionKind::Variable, "var_spec.name"),
    ])
    .wrappers("type_declaration const_declaration var_declaration")
    .positions(&[
        (
            Position::Binding,
            "function_declaration.name method_declaration.name method_elem.name type_spec.name
             type_alias.name const_spec.name var_spec.name parameter_declaration.name
             variadic_parameter_declaration.name type_parameter_declaration.name
             field_declaration.name short_var_declaration.left range_clause.left
             receive_statement.left type_switch_statement.alias import_spec.name",
        ),
        (Position::Inherited, "expression_list generic_type.type"),
        (Position::Member, "field_identifier selector_expression.field qualified_type.name"),
        (Position::Call, "call_expression.function"),
        (Position::ImportedModule, "import_spec.path"),
        (Position::Ignored, "package_clause"),
    ])
    .quirks(&Quirks {
        checks: Checks {
            lexicon: Some(&Lexicon { quotes: &[Quote::line("\""), Quote::raw("`")], ..Lexicon::PLAIN }),
            // Since Go 1.26 `new` takes any expression.
            misreads: &["new("],
            ..Checks::GRAMMAR
        },
        scoping: Some(Scoping {
            builtins: "_ len cap min max new make append copy delete clear close panic print any error",
            // Any other name may be defined in another file of the package.
            is_ambient: |name, after| !after.starts_with('.') || !is_among(name, PACKAGES),
            wildcards: &[],
            classes_hide: false,
        }),
        repeatable: "init",
        ..Quirks::NONE
    });

/// The standard packages whose names are seldom given to a variable of a package.
const PACKAGES: &str = "atomic base64 bufio bytes context errors filepath fmt http io ioutil json
    maps math os reflect regexp runtime slices sort strconv strings sync testing time unicode utf8";
