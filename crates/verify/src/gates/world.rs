//! The project as it was before a change, or as it is after it, read lazily.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use jig_syntax::{Definition, Language, Parse, Tree};

use crate::family::{Family, family};
use crate::words::mentions;
use crate::{Change, Files};

/// Larger files are generated.
const MOST_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub(super) enum Side {
    Before,
    After,
}

pub(super) struct World<'a> {
    pub(super) paths: BTreeSet<&'a str>,
    /// The files that the change deletes, in the world after it.
    deleted: BTreeSet<&'a str>,
    code: OnceCell<Vec<(&'a str, Family)>>,
    files: &'a dyn Files,
    texts: RefCell<HashMap<String, Option<Rc<str>>>>,
    sources: RefCell<HashMap<String, Option<Rc<Source>>>>,
}

/// A parsed file.
pub(super) struct Source {
    pub(super) path: String,
    pub(super) text: Rc<str>,
    parse: Parse,
    /// The names that it defines or imports outside any function.
    pub(super) globals: BTreeSet<String>,
    /// The names that it defines or imports anywhere.
    pub(super) bound: BTreeSet<String>,
    /// The names that a function binds, which may hide one of the file's.
    pub(super) locals: BTreeSet<String>,
    definitions: OnceCell<Vec<Definition>>,
}

impl Source {
    pub(super) fn definitions(&self) -> &[Definition] {
        self.definitions.get_or_init(|| self.tree().definitions())
    }

    pub(super) fn tree(&self) -> Tree<'_> {
        self.parse.tree(&self.text)
    }
}

impl<'a> World<'a> {
    pub(super) fn new(
        side: Side,
        changes: &[&'a Change],
        files: &'a dyn Files,
        paths: &'a [String],
    ) -> Self {
        let mut paths: BTreeSet<&str> = paths.iter().map(String::as_str).collect();
        let mut texts = HashMap::new();
        for change in changes {
            let text = match side {
                Side::Before => change.before.as_deref(),
                Side::After => change.after.as_deref(),
            };
            match text {
                Some(_) => paths.insert(&change.path),
                None => paths.remove(&*change.path),
            };
            texts.insert(change.path.clone(), text.map(Rc::from));
        }
        let deleted = changes.iter().filter(|it| it.after.is_none() && matches!(side, Side::After));
        let deleted = deleted.map(|change| &*change.path).collect();
        Self {
            paths,
            deleted,
            code: OnceCell::new(),
            files,
            texts: RefCell::new(texts),
            sources: RefCell::default(),
        }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// Whether the change deleted a file at one of `places`, or a Python module there.
    pub(super) fn was_deleted(&self, places: &[String]) -> bool {
        let files = places
            .iter()
            .flat_map(|it| [it.clone(), format!("{it}.py"), format!("{it}/__init__.py")]);
        files.into_iter().any(|path| self.deleted.contains(&*path))
    }

    /// The paths that start with `start`.
    pub(super) fn starting<'s>(&'s self, start: &'s str) -> impl Iterator<Item = &'s str> {
        let paths: &BTreeSet<&'s str> = &self.paths;
        paths.range(start..).copied().take_while(move |path| path.starts_with(start))
    }

    pub(super) fn text(&self, path: &str) -> Option<Rc<str>> {
        let mut texts = self.texts.borrow_mut();
        texts.entry(path.to_owned()).or_insert_with(|| self.files.read(path).map(Rc::from)).clone()
    }

    pub(super) fn source(&self, path: &str) -> Option<Rc<Source>> {
        let parsed = || {
            let text = self.text(path).filter(|text| text.len() <= MOST_BYTES)?;
            let parse = Parse::new(Language::for_path(path)?, &text)?;
            let (mut globals, mut locals) = (BTreeSet::new(), BTreeSet::new());
            for binding in parse.tree(&text).bindings_in(std::slice::from_ref(&(0..text.len()))) {
                let is_global = binding.scope == (0..text.len());
                if is_global { &mut globals } else { &mut locals }.insert(binding.name.to_owned());
            }
            let (path, bound, definitions) = (path.to_owned(), &globals | &locals, OnceCell::new());
            Some(Rc::new(Source { path, text, parse, globals, bound, locals, definitions }))
        };
        self.sources.borrow_mut().entry(path.to_owned()).or_insert_with(parsed).clone()
    }

    /// The files of a `kin` of languages in which the word `name` stands.
    pub(super) fn mentioning(&self, kin: Family, name: &str) -> impl Iterator<Item = &'a str> {
        let code = self.code.get_or_init(|| {
            self.paths.iter().filter_map(|&path| Some((path, family(path)?))).collect()
        });
        let own = code.iter().filter(move |(_, own)| *own == kin).map(|(path, _)| *path);
        own.filter(move |path| self.text(path).is_some_and(|text| mentions(&text, name)))
    }
}
