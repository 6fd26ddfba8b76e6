use crate::errors::{Checks, python};
use crate::language::Quirks;
use crate::scopes::Scoping;
use crate::{DefinitionKind, Language, Position, Role};

pub(super) static PYTHON: Language = Language::new("python", tree_sitter_python::LANGUAGE)
    .files(&["*.py", "*.pyi", "*.pyw"])
    .interpreters(&["python", "pypy"])
    .with_line_comment("#")
    .roles(&[
        (Role::Name, "identifier"),
        (Role::Function, "function_definition"),
        (Role::Lambda, "lambda"),
        (Role::Container, "class_definition"),
        (Role::Annotation, "decorator"),
        (Role::Parameters, "parameters lambda_parameters"),
        (Role::Block, "module block"),
        (Role::Assignment, "assignment augmented_assignment"),
        (Role::Return, "return_statement"),
        (Role::Jump, "raise_statement break_statement continue_statement"),
        (Role::Assertion, "assert_statement"),
        (Role::Call, "call"),
        (Role::Arguments, "argument_list"),
        (Role::NamedArgument, "keyword_argument"),
        (Role::Member, "attribute"),
        (Role::Index, "subscript"),
        (Role::Binary, "binary_operator boolean_operator comparison_operator"),
        (Role::Unary, "not_operator unary_operator"),
        (Role::Choice, "conditional_expression"),
        (Role::Sequence, "tuple list expression_list pattern_list"),
        (Role::Number, "integer float"),
        (Role::String, "string"),
        (Role::Keyword, "true false none"),
        (Role::Comment, "comment"),
    ])
    .definitions(&[
        (DefinitionKind::Function, "function_definition"),
        (DefinitionKind::Container, "class_definition"),
        (DefinitionKind::Variable, "assignment.left type_alias_statement.left"),
    ])
    .wrappers("decorated_definition expression_statement")
    .positions(&[
        (
            Position::Binding,
            "function_definition.name class_definition.name parameters lambda_parameters
             default_parameter.name typed_default_parameter.name typed_parameter assignment.left
             for_statement.left for_in_clause.left named_expression.name as_pattern.alias
             except_clause.alias aliased_import.alias case_pattern keyword_pattern splat_pattern
             type_alias_statement.left function_definition.type_parameters
             class_definition.type_parameters",
        ),
        (Position::Global, "global_statement"),
        (
            Position::Inherited,
            "pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern
             as_pattern_target as_pattern tuple list list_splat parenthesized_expression dotted_name
             relative_import aliased_import.name union_pattern dict_pattern type generic_type
             type_parameter constrained_type splat_type union_type",
        ),
        (Position::Member, "attribute.attribute member_type"),
        (Position::Call, "call.function decorator"),
        (
            Position::Type,
            "typed_parameter.type typed_default_parameter.type assignment.type
             function_definition.return_type class_pattern",
        ),
        (Position::Import, "import_from_statement.name future_import_statement.name"),
        (Position::Module, "import_from_statement.module_name"),
        (Position::ImportedModule, "import_statement.name"),
        (Position::Ignored, "keyword_argument.name"),
    ])
    .quirks(&Quirks {
        checks: Checks {
            layout: Some(python::check),
            misreads_text: python::dedents_in_brackets,
            doubts: is_newer_syntax,
            ..Checks::GRAMMAR
        },
        scoping: Some(Scoping {
            builtins: BUILTINS,
            is_ambient: |name, _| name.starts_with("__") && name.ends_with("__"),
            wildcards: &["import *", "globals()", "exec("],
            classes_hide: true,
        }),
        stand_in: crate::hazards::without_comment_runs,
        // Python marks tests by the file they are in: `test_connection` may well be product code.
        ..Quirks::NONE
    });

/// The grammar lacks the defaults of type parameters, and lazy imports.
fn is_newer_syntax(error: crate::Node<'_>) -> bool {
    let line = error.first_line();
    let header =
        ["def ", "async def ", "class ", "type "].iter().find_map(|it| line.strip_prefix(it));
    let parameters =
        header.and_then(|it| it[crate::text::first_word(it).len()..].strip_prefix('['));
    parameters.is_some_and(|it| it.contains('=')) || line.starts_with("lazy ")
}

const BUILTINS: &str = "
    len str int isinstance print range super list dict set tuple bool float type object None True
    False NotImplemented Ellipsis abs aiter all anext any ascii bin breakpoint bytearray bytes
    callable chr classmethod compile complex copyright credits delattr dir divmod enumerate eval
    exec exit filter format frozenset getattr globals hasattr hash help hex id input issubclass
    iter license locals map max memoryview min next oct open ord pow property quit repr reversed
    round setattr slice sorted staticmethod sum vars zip _ reveal_type
    unicode basestring long xrange unichr raw_input
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError
    BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError
    ConnectionError ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError
    EncodingWarning EnvironmentError Exception ExceptionGroup FileExistsError FileNotFoundError
    FloatingPointError FutureWarning GeneratorExit IOError ImportError ImportWarning
    IndentationError IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt
    LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplementedError
    OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError
    PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError
    RuntimeWarning StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError
    SystemExit TabError TimeoutError TypeError UnboundLocalError UnicodeDecodeError
    UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError
    Warning WindowsError ZeroDivisionError";
