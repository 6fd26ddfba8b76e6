//! The files as a reply's operations leave them, one after another.

use std::collections::HashMap;

use super::omission::{Claim, omitted};
use super::{FileEdit, Files, whole};
use crate::family::Family;
use crate::{Action, Edit, Error, Hunk, Operation, Reason, Recovery, Resolver};

const MAX_NAMESAKES: usize = 16;
const MAX_NAMES_SHOWN: usize = 8;

/// One path, before and now.
struct Draft {
    path: String,
    original: Option<String>,
    state: State,
    /// Hunks are placed together, when something else happens to the file or the reply ends.
    hunks: Vec<Hunk>,
    recovered: Vec<Recovery>,
    /// The draft whose file was renamed to this path.
    moved_from: Option<usize>,
    #[cfg(feature = "syntax")]
    parse: Option<jig_syntax::Parse>,
}

enum State {
    Untouched,
    /// By one set of hunks, whose changes are kept as they were made.
    Edited(Edit),
    Written(String),
    Gone,
}

pub(super) struct Drafts<'f> {
    files: &'f mut dyn Files,
    drafts: Vec<Draft>,
    by_path: HashMap<String, usize>,
    listed: Option<Vec<String>>,
    may_repeat: bool,
}

impl<'f> Drafts<'f> {
    pub(super) fn new(files: &'f mut dyn Files, may_repeat: bool) -> Self {
        Self { files, drafts: Vec::new(), by_path: HashMap::new(), listed: None, may_repeat }
    }

    pub(super) fn run(mut self, operations: &[Operation]) -> Result<Vec<FileEdit>, Error> {
        let edited = operations.iter().filter(|operation| operation.action.hunk().is_some());
        let edited: std::collections::HashSet<&str> = edited.map(|it| it.path.as_str()).collect();
        for Operation { path, action } in operations {
            let repeatable =
                action.hunk().filter(|_| self.may_repeat).cloned().map(Hunk::repeatable);
            let repeatable = repeatable.map(Action::Edit);
            let action = repeatable.as_ref().unwrap_or(action);
            let at =
                self.open(path, matches!(action, Action::Delete { .. } | Action::Rename { .. }))?;
            match action {
                Action::Rename { to } => self.rename(at, to)?,
                Action::Edit(hunk)
                    if self.drafts[at].text().is_none() && hunk.whole_text().is_none() =>
                {
                    let meant = self.respelled(path).unwrap_or(at);
                    self.drafts[meant].act(action)?;
                }
                Action::Show(_)
                    if edited.contains(&**path) && self.drafts[at].original.is_some() => {}
                Action::Show(new) | Action::Write(new) if self.drafts[at].text().is_none() => {
                    self.refuse_if_misfiled(path, new, operations)?;
                    self.drafts[at].act(action)?;
                }
                _ => self.drafts[at].act(action)?,
            }
        }
        self.drafts.iter_mut().try_for_each(Draft::settle)?;
        Ok(self.into_edits())
    }

    fn open(&mut self, path: &str, is_entry: bool) -> Result<usize, Error> {
        if path.trim().is_empty() {
            return Err(Error::malformed(
                "an edit names no file. Put the file's path on a line of its own above it",
            ));
        }
        if path.contains(['\n', '\r', '\u{8}', '\u{C}']) {
            return Err(Error::malformed(format!(
                "{path:?} is not a path. Write `/` between folders"
            )));
        }
        let path = if is_entry { self.files.entry(path) } else { self.files.name(path) }?;
        if let Some(&at) = self.by_path.get(&path) {
            return Ok(at);
        }
        let original = self.files.read(&path)?;
        self.by_path.insert(path.clone(), self.drafts.len());
        self.drafts.push(Draft {
            #[cfg(feature = "syntax")]
            parse: self.files.parse(&path),
            path,
            original,
            state: State::Untouched,
            hunks: Vec::new(),
            recovered: Vec::new(),
            moved_from: None,
        });
        Ok(self.drafts.len() - 1)
    }

    /// A file that exists, if a path that does not has only a diff's prefix, backslashes or some
    /// leading words too many.
    fn respelled(&mut self, path: &str) -> Option<usize> {
        let path = path.replace('\\', "/");
        let prefixed =
            ["a/", "b/", "new/", "path/to/"].into_iter().find_map(|it| path.strip_prefix(it));
        let bare =
            prefixed.or(path.rsplit_once(' ').filter(|it| !it.0.contains('/')).map(|it| it.1));
        [path.as_str()].into_iter().chain(bare).find_map(|path| {
            self.open(path, false).ok().filter(|&at| self.drafts[at].text().is_some())
        })
    }

    /// A new file that is nearly one in a deeper folder was probably meant to replace that one.
    fn refuse_if_misfiled(
        &mut self,
        path: &str,
        new: &str,
        all: &[Operation],
    ) -> Result<(), Error> {
        let (listed, ending) =
            (self.listed.get_or_insert_with(|| self.files.list()), format!("/{path}"));
        let namesakes = listed.iter().filter(|other| other.ends_with(&ending)).take(MAX_NAMESAKES);
        // A reply that names both knows of both.
        let namesakes: Vec<String> =
            namesakes.filter(|other| all.iter().all(|it| it.path != **other)).cloned().collect();
        for other in namesakes {
            let Ok(at) = self.open(&other, false) else { continue };
            if self.drafts[at].text().is_some_and(|old| whole::is_version_of(old, new)) {
                let message = format!(
                    "`{path}` does not exist, but `{other}` has nearly this text. Give that path to \
                     change it, or `./{path}` to make a second file"
                );
                return Err(Error::file(path, message));
            }
        }
        Ok(())
    }

    fn rename(&mut self, from: usize, to: &str) -> Result<(), Error> {
        let to = self.open(to, true)?;
        self.drafts[from].settle()?;
        let source = &self.drafts[from];
        let text = source.text().ok_or_else(|| source.missing())?.to_owned();
        if from == to {
            return Ok(());
        } else if self.drafts[to].text().is_some() {
            return Err(self.drafts[to].refuse("exists, so nothing can be renamed to it"));
        }
        let source = &mut self.drafts[from];
        let (origin, recovered) =
            (source.moved_from.take().unwrap_or(from), std::mem::take(&mut source.recovered));
        source.state = State::Gone;
        let target = &mut self.drafts[to];
        (target.state, target.moved_from, target.recovered) =
            (State::Written(text), Some(origin), recovered);
        Ok(())
    }

    fn into_edits(mut self) -> Vec<FileEdit> {
        // A move is told as one only from a path that ends up free to one that was free.
        let mut moves = HashMap::new();
        for to in 0..self.drafts.len() {
            let is_new = self.drafts[to].original.is_none() && self.drafts[to].text().is_some();
            let from =
                self.drafts[to].moved_from.filter(|_| is_new).map(|from| &mut self.drafts[from]);
            if let Some(from) = from.filter(|from| from.text().is_none())
                && let Some(text) = from.original.take()
            {
                moves.insert(to, (from.path.clone(), text));
            }
        }
        let edits = self.drafts.into_iter().enumerate().filter_map(|(at, draft)| {
            let Draft { path, original, state, mut recovered, .. } = draft;
            let (old_path, old) =
                moves.remove(&at).or(original.map(|text| (path.clone(), text))).unzip();
            let (new_path, edit) = match state {
                State::Untouched => return None,
                State::Edited(edit) => (Some(path), edit),
                State::Written(new) => (Some(path), Edit::between(old.unwrap_or_default(), new)),
                State::Gone => (None, Edit::between(old?, "")),
            };
            recovered.sort_unstable();
            recovered.dedup();
            (old_path != new_path || !edit.changes().is_empty()).then_some(FileEdit {
                old_path,
                new_path,
                edit,
                recovered,
                warnings: Vec::new(),
                parsed: false,
            })
        });
        edits.collect()
    }
}

impl Draft {
    fn text(&self) -> Option<&str> {
        match &self.state {
            State::Untouched => self.original.as_deref(),
            State::Edited(edit) => Some(edit.new_text()),
            State::Written(text) => Some(text),
            State::Gone => None,
        }
    }

    fn act(&mut self, action: &Action) -> Result<(), Error> {
        if let Action::Edit(hunk) = action {
            match self.text() {
                Some(_) => self.hunks.push(hunk.clone()),
                None => {
                    self.state = State::Written(hunk.whole_text().ok_or_else(|| self.missing())?)
                }
            }
            return Ok(());
        }
        self.settle()?;
        if let Action::Create(new) | Action::Write(new) | Action::Show(new) = action
            && let Some(why) = whole::wrapping(&self.path, self.text().unwrap_or(""), new)
        {
            return Err(self.refuse(why));
        }
        self.state = match (action, self.text()) {
            (Action::Create(new) | Action::Write(new) | Action::Show(new), None) => {
                State::Written(new.clone())
            }
            (Action::Create(new), Some(old)) if !old.trim().is_empty() => {
                let what =
                    if whole::is_same(old, new) { "already has this text" } else { "exists" };
                return Err(
                    self.refuse(&format!("{what}. To change it, quote the lines to change"))
                );
            }
            (Action::Show(new), Some(old)) if whole::is_excerpt(old, new) => {
                return Err(self.refuse(
                    "would be replaced by what looks like only a part of it. Send the whole file, or quote the \
                     lines to change in a SEARCH/REPLACE block. If it is whole, send it as JSON with \
                     `path` and `content`",
                ));
            }
            (Action::Create(new) | Action::Write(new) | Action::Show(new), Some(old)) => {
                let is_shown = matches!(action, Action::Show(_));
                self.refuse_omissions(
                    old,
                    new,
                    if is_shown { Claim::Shown } else { Claim::Stated },
                )?;
                State::Written(whole::in_style_of(old, new))
            }
            (Action::Delete { text: Some(quoted) }, Some(old)) if !whole::is_same(old, quoted) => {
                return Err(
                    self.refuse("does not hold the lines that the diff deletes. Read it again")
                );
            }
            (Action::Delete { .. }, Some(_)) => {
                self.moved_from = None;
                State::Gone
            }
            _ => return Err(self.missing()),
        };
        Ok(())
    }

    fn refuse_omissions(&self, old: &str, new: &str, claim: Claim) -> Result<(), Error> {
        let is_code = Family::of(&self.path).is_code();
        let mut lost = if is_code { omitted(old, new, claim) } else { Vec::new() };
        lost.truncate(MAX_NAMES_SHOWN);
        if lost.is_empty() {
            return Ok(());
        }
        Err(self.refuse(&format!(
            "would lose `{}`: the new text looks like only a part of it. Send the whole file, or \
             quote just the lines to change. If they are meant to go, first delete them in an edit \
             of their own",
            crate::view::clipped(&lost.join("`, `"))
        )))
    }

    fn settle(&mut self) -> Result<(), Error> {
        let hunks = std::mem::take(&mut self.hunks);
        let Some(text) = self.text().filter(|_| !hunks.is_empty()) else { return Ok(()) };
        let resolver = Resolver::new(&self.path, text);
        #[cfg(feature = "syntax")]
        let resolver = match (&self.state, &self.parse) {
            (State::Untouched, Some(parse)) => resolver.with_parse(parse.clone()),
            _ => resolver,
        };
        let resolved = match resolver.resolve(&hunks) {
            // Other files may still change, and if none does the plan says so.
            Err(error) if *error.reason() == Reason::NoChange => return Ok(()),
            resolved => resolved.map_err(|error| error.within(&self.path))?,
        };
        self.recovered.extend(resolved.recovered);
        self.state = match self.state {
            State::Untouched => State::Edited(resolved.edit),
            _ => State::Written(resolved.edit.into_new_text()),
        };
        Ok(())
    }

    fn missing(&self) -> Error {
        self.refuse("does not exist. Give the path from the project's root")
    }

    fn refuse(&self, why: &str) -> Error {
        Error::file(&self.path, format!("`{}` {why}", self.path))
    }
}
