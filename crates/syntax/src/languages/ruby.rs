use crate::language::Quirks;
use crate::{DefinitionKind, Language, Position, Role};

pub(super) static RUBY: Language = Language::new("ruby", tree_sitter_ruby::LANGUAGE)
    .files(&["*.rb", "*.rake", "*.gemspec", "*.ru", "Gemfile", "Rakefile", "Vagrantfile", "Podfile"])
    .interpreters(&["ruby"])
    .with_line_comment("#")
    .doc_comments(&["#"])
    .roles(&[
        (Role::Name, "identifier setter operator"),
        (Role::TypeName, "constant"),
        (Role::Function, "method singleton_method"),
        (Role::Lambda, "lambda"),
        (Role::Container, "class module singleton_class"),
        (Role::Parameters, "method_parameters lambda_parameters block_parameters"),
        (Role::Block, "program body_statement block_body then else do begin ensure"),
        (Role::Assignment, "assignment operator_assignment"),
        (Role::Return, "return"),
        (Role::Jump, "break next redo retry"),
        (Role::Call, "call"),
        (Role::Arguments, "argument_list"),
        (Role::Index, "element_reference"),
        (Role::Binary, "binary"),
        (Role::Unary, "unary"),
        (Role::Sequence, "array"),
        (Role::Number, "integer float"),
        (Role::String, "string heredoc_body regex subshell"),
        (Role::Keyword, "true false nil"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "method singleton_method"),
        (DefinitionKind::Container, "class module"),
        (DefinitionKind::Variable, "assignment.left"),
    ])
    .positions(&[
        (
            Position::Binding,
            "method.name singleton_method.name class.name module.name assignment.left
             operator_assignment.left method_parameters lambda_parameters block_parameters
             optional_parameter.name keyword_parameter.name splat_parameter.name
             hash_splat_parameter.name block_parameter.name for.pattern exception_variable",
        ),
        (Position::Inherited, "left_assignment_list destructured_left_assignment destructured_parameter rest_assignment"),
        (Position::Member, "scope_resolution.name"),
        (Position::Qualifier, "scope_resolution.scope"),
        (Position::Call, "call.method"),
    ])
    .quirks(&Quirks { is_hazard: crate::hazards::has_long_heredoc_word, loaders: "require require_relative load", repeatable: "class module", ..Quirks::NONE });
