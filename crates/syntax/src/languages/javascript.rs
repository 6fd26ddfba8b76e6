//! JavaScript, TypeScript and TSX, whose grammars share most node kinds, and so these tables.

use crate::errors::{Checks, Lexicon, Quote};
use crate::language::Quirks;
use crate::scopes::Scoping;
use crate::{DefinitionKind, Language, LanguageFn, Position, Role};

#[cfg(feature = "javascript")]
pub(super) static JAVASCRIPT: Language = script("javascript", tree_sitter_javascript::LANGUAGE)
    .files(&["*.js", "*.jsx", "*.mjs", "*.cjs"])
    .interpreters(&["node", "nodejs"]);

#[cfg(feature = "typescript")]
pub(super) static TYPESCRIPT: Language =
    script("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
        .files(&["*.ts", "*.mts", "*.cts"]);

#[cfg(feature = "typescript")]
pub(super) static TSX: Language =
    script("tsx", tree_sitter_typescript::LANGUAGE_TSX).files(&["*.tsx"]);

const fn script(name: &'static str, grammar: LanguageFn) -> Language {
    Language::new(name, grammar)
        .with_line_comment("//")
        .doc_comments(&["/**"])
        .roles(ROLES)
        .definitions(DEFINITIONS)
        .wrappers("export_statement lexical_declaration variable_declaration expression_statement ambient_declaration")
        .positions(POSITIONS)
        .quirks(&QUIRKS)
}

static ROLES: &[(Role, &str)] = &[
    (
        Role::Name,
        "identifier property_identifier private_property_identifier shorthand_property_identifier
         shorthand_property_identifier_pattern",
    ),
    (Role::TypeName, "type_identifier"),
    (Role::Function, "function_declaration generator_function_declaration method_definition"),
    (Role::Lambda, "arrow_function function_expression generator_function"),
    (
        Role::Container,
        "class class_declaration abstract_class_declaration interface_declaration enum_declaration
         type_alias_declaration internal_module module",
    ),
    (Role::Annotation, "decorator"),
    (Role::Parameters, "formal_parameters"),
    (Role::Block, "program statement_block switch_case switch_default"),
    (Role::Assignment, "assignment_expression augmented_assignment_expression variable_declarator"),
    (Role::Return, "return_statement"),
    (Role::Jump, "throw_statement break_statement continue_statement"),
    (Role::Call, "call_expression new_expression"),
    (Role::Arguments, "arguments"),
    (Role::Member, "member_expression"),
    (Role::Index, "subscript_expression"),
    (Role::Binary, "binary_expression"),
    (Role::Unary, "unary_expression"),
    (Role::Sequence, "array"),
    (Role::Number, "number"),
    (Role::String, "string template_string regex"),
    (Role::Keyword, "true false null undefined"),
    (Role::Comment, "comment"),
];

static DEFINITIONS: &[(DefinitionKind, &str)] = &[
    (
        DefinitionKind::Function,
        "function_declaration generator_function_declaration method_definition
         assignment_expression.left pair.key",
    ),
    (DefinitionKind::Declaration, "function_signature method_signature abstract_method_signature"),
    (
        DefinitionKind::Container,
        "class_declaration abstract_class_declaration interface_declaration enum_declaration
         type_alias_declaration internal_module module",
    ),
    (
        DefinitionKind::Variable,
        "variable_declarator field_definition.property public_field_definition",
    ),
];

static POSITIONS: &[(Position, &str)] = &[
    (
        Position::Binding,
        "function_declaration.name generator_function_declaration.name function_expression.name
         generator_function.name function_signature.name method_definition.name
         method_signature.name abstract_method_signature.name property_signature.name class.name
         class_declaration.name abstract_class_declaration.name interface_declaration.name
         enum_declaration.name enum_body.name enum_assignment.name type_alias_declaration.name
         internal_module.name module.name variable_declarator.name field_definition.property
         public_field_definition.name formal_parameters required_parameter.pattern
         required_parameter.name optional_parameter.pattern optional_parameter.name
         arrow_function.parameter catch_clause.parameter for_in_statement.left type_parameter.name
         mapped_type_clause.name index_signature.name infer_type import_alias",
    ),
    (
        Position::Inherited,
        "object_pattern array_pattern rest_pattern assignment_pattern.left pair_pattern.value
         object_assignment_pattern.left generic_type.name non_null_expression
         nested_identifier.object",
    ),
    (
        Position::Member,
        "property_identifier private_property_identifier member_expression.property
         nested_type_identifier.name",
    ),
    (Position::Call, "call_expression.function new_expression.constructor decorator"),
    (Position::Type, "class_heritage extends_clause.value"),
    (Position::Tag, "jsx_opening_element.name jsx_self_closing_element.name"),
    (
        Position::Import,
        "import_clause import_specifier namespace_import import_require_clause export_specifier",
    ),
    (
        Position::Module,
        "import_statement.source export_statement.source import_require_clause.source",
    ),
    (
        Position::Ignored,
        "pair.key jsx_closing_element jsx_attribute jsx_namespace_name export_specifier.alias
         namespace_export",
    ),
];

static QUIRKS: Quirks = Quirks {
    checks: Checks {
        lexicon: Some(&Lexicon {
            quotes: &[
                Quote::line("\""),
                Quote::line("'"),
                Quote { interpolates: true, ..Quote::block("`") },
            ],
            characters: false,
            is_script: true,
            ..Lexicon::PLAIN
        }),
        misreads: &[
            "export type *",
            "<in ",
            "<out ",
            " in out ",
            ", out ",
            ", in ",
            "accessor ",
            "import defer ",
            "import source ",
            "using ",
            " with {",
            " assert {",
            "import(\"",
            "(any)",
            "import('",
        ],
        misreads_text: |text| text[..text.floor_char_boundary(2000)].contains("@flow"),
        // A generic call signature, after a member that has no `;`.
        doubts: |error| error.first_line().starts_with('<') && error.first_line().contains(">("),
        ..Checks::GRAMMAR
    },
    scoping: Some(Scoping {
        builtins: GLOBALS,
        is_ambient,
        wildcards: &["eval(", "with ("],
        classes_hide: false,
    }),
    loaders: "require import",
    repeatable: "interface_declaration internal_module module enum_declaration",
    ..Quirks::NONE
};

/// The browser has hundreds of classes, and bundlers define constants such as `__DEV__`.
fn is_ambient(name: &str, _after: &str) -> bool {
    let prefixes =
        "__ HTML SVG DOM CSS RTC Web GPU IDB XML Media Audio Video Canvas Image Performance
        Readable Writable Transform Intersection Mutation Resize Abort Request Response File Worker
        Service Message Crypto Array Async Iterable Iterator Readonly Promise Property RegExp Weak
        Node Scroll Text Window Document Element Event URL Headers Body Buffer";
    prefixes.split_whitespace().any(|prefix| name.starts_with(prefix))
        || name.contains("Decorator")
        || ["Event", "Array", "Constructor", "Iterator", "Handler"]
            .iter()
            .any(|suffix| name.ends_with(suffix))
}

const GLOBALS: &str = "
    console require module exports process global globalThis window document undefined arguments
    Object String Number Boolean Symbol BigInt Function Math JSON Date Map Set Proxy Reflect Intl
    Error TypeError RangeError SyntaxError ReferenceError EvalError URIError AggregateError NaN
    Infinity DataView SharedArrayBuffer Atomics FinalizationRegistry Temporal parseInt parseFloat
    isNaN isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent escape unescape eval
    setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate queueMicrotask
    structuredClone fetch atob btoa crypto performance navigator location history screen self top
    parent localStorage sessionStorage indexedDB caches customElements alert confirm prompt open
    close postMessage importScripts addEventListener removeEventListener dispatchEvent matchMedia
    getComputedStyle getSelection requestAnimationFrame cancelAnimationFrame requestIdleCallback
    cancelIdleCallback reportError innerWidth innerHeight devicePixelRatio Blob FormData Range
    Selection Storage Location History Navigator Notification BroadcastChannel ShadowRoot Option
    Touch DataTransfer Path2D OffscreenCanvas Deno Bun chrome browser define $ jQuery React JSX
    describe it test expect suite context before after beforeEach afterEach beforeAll afterAll jest
    vi cy Cypress jasmine spyOn fail xit xdescribe
    Partial Required Record Pick Omit Exclude Extract NonNullable Parameters ConstructorParameters
    ReturnType InstanceType Awaited NoInfer ThisType ThisParameterType OmitThisParameter Uppercase
    Lowercase Capitalize Uncapitalize Generator GeneratorFunction CallableFunction NewableFunction
    IArguments Disposable ErrorOptions ImportMeta Console TypedPropertyDescriptor VoidFunction
    bigint const intrinsic await BuiltinIteratorReturn";
