//! Which language a file is in.

use std::sync::{PoisonError, RwLock};

use crate::text::{first_word, is_among};
use crate::{Language, languages};

static REGISTERED: RwLock<Vec<&'static Language>> = RwLock::new(Vec::new());

/// Why a language could not be registered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidLanguage {
    /// The grammar is too old or too new.
    #[error("the grammar has ABI version {abi}, which this tree-sitter cannot load")]
    #[non_exhaustive]
    Version {
        /// The grammar's ABI version.
        abi: usize,
    },
    /// A table names something that the grammar lacks.
    #[error("the grammar has no node kind or field called {}", names.join(", "))]
    #[non_exhaustive]
    Unknown {
        /// Each such name.
        names: Vec<&'static str>,
    },
}

impl Language {
    /// Makes the language known to this whole process, ahead of the built-in ones.
    ///
    /// # Errors
    /// If the grammar cannot be loaded, or lacks a node kind or field that the tables name.
    pub fn register(&'static self) -> Result<(), InvalidLanguage> {
        let grammar = tree_sitter::Language::from(self.grammar);
        if tree_sitter::Parser::new().set_language(&grammar).is_err() {
            return Err(InvalidLanguage::Version { abi: grammar.abi_version() });
        }
        if !self.kinds().unknown.is_empty() {
            return Err(InvalidLanguage::Unknown { names: self.kinds().unknown.clone() });
        }
        let mut registered = REGISTERED.write().unwrap_or_else(PoisonError::into_inner);
        registered.retain(|known| !std::ptr::eq(*known, self));
        registered.insert(0, self);
        Ok(())
    }

    /// Every language: those registered, the latest first, and then those built in.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let registered = REGISTERED.read().unwrap_or_else(PoisonError::into_inner).clone();
        registered.into_iter().chain(languages::ALL.iter().copied())
    }

    /// The language with this [name](Self::name).
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|language| language.name == name)
    }

    /// The language of a file, by its name. A `.h` file is taken for C.
    pub fn for_path(path: &str) -> Option<&'static Self> {
        let file = path.rsplit(['/', '\\']).next()?;
        // An extension says more than a prefix: `Dockerfile.py` is Python.
        let find = |ends_open: bool| {
            let fits =
                |pattern: &&str| pattern.ends_with('*') == ends_open && matches(pattern, file);
            Self::all().find(|language| language.files.iter().any(fits))
        };
        find(false).or_else(|| find(true).filter(|_| !is_prose_or_template(file)))
    }

    /// The language of a file, by its name and its text. That tells a C++ header from a C one,
    /// knows a script by its `#!` line, and sees that a `.ts` file of XML is no TypeScript.
    pub fn detect(path: &str, text: &str) -> Option<&'static Self> {
        let text = text.trim_start_matches('\u{feff}');
        let interpreter = interpreter(text);
        let by_interpreter = || {
            Self::all().find(|it| interpreter.is_some_and(|name| it.interpreters.contains(&name)))
        };
        let Some(language) = Self::for_path(path) else {
            let file = path.rsplit(['/', '\\']).next()?;
            return by_interpreter().filter(|_| !is_prose_or_template(file));
        };
        match language.name {
            "c" if is_cpp(text) => Self::named("cpp").or(Some(language)),
            "typescript" if text.starts_with("<?xml") => Self::named("xml"),
            "bash" if interpreter.is_some() => by_interpreter(),
            _ => Some(language),
        }
    }
}

fn matches(pattern: &str, file: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern.eq_ignore_ascii_case(file);
    };
    let file = file.as_bytes();
    file.len() >= head.len() + tail.len()
        && file[..head.len()].eq_ignore_ascii_case(head.as_bytes())
        && file[file.len() - tail.len()..].eq_ignore_ascii_case(tail.as_bytes())
}

fn is_prose_or_template(file: &str) -> bool {
    let endings = "md rst txt in j2 jinja erb tmpl tpl template dockerignore";
    file.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, endings))
}

/// The program that a `#!` line runs, without its version.
fn interpreter(text: &str) -> Option<&str> {
    let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let mut programs = words.filter(|word| !word.starts_with('-') && !word.contains('='));
    let program =
        programs.find_map(|word| word.rsplit('/').next().filter(|name| *name != "env"))?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// Whether some line starts as only C++ does.
fn is_cpp(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| {
        let word = first_word(line);
        let rest = line[word.len()..].trim_start();
        match word {
            "template" => rest.starts_with('<'),
            "public" | "private" | "protected" => rest == ":",
            "using" => {
                rest.ends_with(';') && (rest.contains("::") || rest.starts_with("namespace"))
            }
            "class" | "namespace" => {
                let after_name = rest[first_word(rest).len()..].trim_start();
                !rest.is_empty() && (after_name.is_empty() || after_name.starts_with(['{', ':']))
            }
            "std" => rest.starts_with("::"),
            _ => false,
        }
    })
}
