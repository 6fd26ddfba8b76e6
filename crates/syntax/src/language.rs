use std::sync::OnceLock;

use crate::errors::Checks;
use crate::kinds::Kinds;
use crate::overrun::Guarded;
use crate::scopes::Scoping;
use crate::{DefinitionKind, LanguageFn, Parse, Position, Role, Tree};

/// A grammar, and what its node kinds mean.
///
/// The meaning is given by tables, in which a string lists node kinds separated by white space.
/// They are resolved to the grammar's ids on first use, so there is no query to compile.
///
/// ```
/// use jig_syntax::{DefinitionKind, Language, Position, Role};
///
/// static STARLARK: Language = Language::new("starlark", tree_sitter_python::LANGUAGE)
///     .files(&["*.bzl", "BUILD"])
///     .with_line_comment("#")
///     .roles(&[(Role::Name, "identifier"), (Role::Function, "function_definition")])
///     .definitions(&[(DefinitionKind::Function, "function_definition")])
///     .positions(&[
///         (Position::Call, "call.function"),
///         (Position::Binding, "function_definition.name parameters"),
///     ]);
///
/// STARLARK.register()?;
/// assert_eq!(Language::for_path("tools/BUILD").map(Language::name), Some("starlark"));
/// # Ok::<(), jig_syntax::InvalidLanguage>(())
/// ```
pub struct Language {
    pub(crate) name: &'static str,
    pub(crate) grammar: LanguageFn,
    pub(crate) files: &'static [&'static str],
    pub(crate) interpreters: &'static [&'static str],
    pub(crate) line_comment: &'static str,
    pub(crate) doc_comments: &'static [&'static str],
    pub(crate) is_code: bool,
    pub(crate) roles: &'static [(Role, &'static str)],
    pub(crate) definitions: &'static [(DefinitionKind, &'static str)],
    pub(crate) wrappers: &'static str,
    pub(crate) positions: &'static [(Position, &'static str)],
    pub(crate) quirks: &'static Quirks,
    kinds: OnceLock<Kinds>,
    guarded: OnceLock<Guarded>,
}

/// What a built-in language knows beyond its tables.
pub(crate) struct Quirks {
    pub(crate) checks: Checks,
    /// `None` where a name may come from another file without an import.
    pub(crate) scoping: Option<Scoping>,
    /// Whether a definition with this annotation exists only to test others.
    pub(crate) is_test: fn(annotation: &str) -> bool,
    /// Whether a text would crash the grammar.
    pub(crate) is_hazard: fn(text: &str) -> bool,
    /// For a text that would stall the grammar, one with the same code at the same offsets.
    pub(crate) stand_in: fn(text: &str) -> Option<Vec<u8>>,
    /// Functions that load the module that their argument names.
    pub(crate) loaders: &'static str,
    /// Functions of one name may differ in their parameters.
    pub(crate) overloads: bool,
    /// Kinds of definition, and names, that may be repeated.
    pub(crate) repeatable: &'static str,
}

impl Quirks {
    pub(crate) const NONE: Self = Self {
        checks: Checks::GRAMMAR,
        scoping: None,
        is_test: |_| false,
        is_hazard: |_| false,
        stand_in: |_| None,
        loaders: "",
        overloads: false,
        repeatable: "",
    };
}

impl Language {
    /// A language that so far only parses. Every error that its grammar finds is believed.
    pub const fn new(name: &'static str, grammar: LanguageFn) -> Self {
        Self {
            name,
            grammar,
            files: &[],
            interpreters: &[],
            line_comment: "",
            doc_comments: &[],
            is_code: true,
            roles: &[],
            definitions: &[],
            wrappers: "",
            positions: &[],
            quirks: &Quirks::NONE,
            kinds: OnceLock::new(),
            guarded: OnceLock::new(),
        }
    }

    /// Its files: names such as `Makefile` or `*.mk`, with at most one `*`, in any case.
    #[must_use]
    pub const fn files(mut self, patterns: &'static [&'static str]) -> Self {
        self.files = patterns;
        self
    }

    /// The programs that a `#!` line names for it, without a version.
    #[must_use]
    pub const fn interpreters(mut self, programs: &'static [&'static str]) -> Self {
        self.interpreters = programs;
        self
    }

    /// What starts a comment that runs to the end of the line.
    #[must_use]
    pub const fn with_line_comment(mut self, marker: &'static str) -> Self {
        self.line_comment = marker;
        self
    }

    /// How those comments start that belong to the definition directly below them.
    #[must_use]
    pub const fn doc_comments(mut self, markers: &'static [&'static str]) -> Self {
        self.doc_comments = markers;
        self
    }

    /// Marks it as a format for data or configuration.
    #[must_use]
    pub const fn for_data(mut self) -> Self {
        self.is_code = false;
        self
    }

    /// The node kinds that have each role.
    #[must_use]
    pub const fn roles(mut self, roles: &'static [(Role, &'static str)]) -> Self {
        self.roles = roles;
        self
    }

    /// The node kinds that define something.
    ///
    /// `kind` takes its name from the field `name`, or else from its first identifier, and
    /// `kind.field` from that field. With `+field` after either, only a node that has that field
    /// is a definition.
    #[must_use]
    pub const fn definitions(mut self, rules: &'static [(DefinitionKind, &'static str)]) -> Self {
        self.definitions = rules;
        self
    }

    /// The node kinds that are part of the one definition inside them, such as an `export`.
    #[must_use]
    pub const fn wrappers(mut self, kinds: &'static str) -> Self {
        self.wrappers = kinds;
        self
    }

    /// What names mean in each place. `kind.field` is one field of a node, and `kind` is all its
    /// other children. An identifier's own kind may be listed as a `Member`.
    #[must_use]
    pub const fn positions(mut self, rules: &'static [(Position, &'static str)]) -> Self {
        self.positions = rules;
        self
    }

    pub(crate) const fn quirks(mut self, quirks: &'static Quirks) -> Self {
        self.quirks = quirks;
        self
    }

    /// The lower-case name, such as `python`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What starts a comment that runs to the end of the line. Empty if nothing does.
    pub fn line_comment(&self) -> &'static str {
        self.line_comment
    }

    /// Whether programs are written in it, rather than data or configuration.
    pub fn is_code(&self) -> bool {
        self.is_code
    }

    /// Parses `text`, recovering from errors. `None` past the limits of [`Parse::new`].
    pub fn parse<'text>(&'static self, text: &'text str) -> Option<Tree<'text>> {
        Some(Parse::new(self, text)?.tree(text))
    }

    pub(crate) fn guarded(&self) -> &Guarded {
        self.guarded.get_or_init(|| Guarded::new(self.grammar))
    }

    pub(crate) fn kinds(&self) -> &Kinds {
        self.kinds.get_or_init(|| Kinds::resolve(self))
    }
}

impl std::fmt::Debug for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Language").field(&self.name).finish()
    }
}
