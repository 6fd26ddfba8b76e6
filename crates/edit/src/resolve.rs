//! Hunks in, an edit out.

use std::fmt;
use std::ops::RangeInclusive;

use crate::anchor::{Search, Written, is_renesting};
use crate::outline::Outline;
use crate::source::Source;
use crate::text::is_cr_only;
use crate::write::join;
use crate::{Edit, Error, Hunk, Reason, Recovery, limits};

/// Each hunk that builds on an earlier one costs a pass over the text.
const MAX_PASSES: usize = 64;

/// Ties `hunks` to a text of no particular language. See [`Resolver::resolve`].
///
/// # Errors
/// If any hunk has no single place, if two overlap, or if the text would stay the same.
pub fn resolve(text: &str, hunks: &[Hunk]) -> Result<Edit, Error> {
    Ok(Resolver::new("", text).resolve(hunks)?.edit)
}

/// One text, indexed so that hunks can be found in it.
///
/// ```
/// use jig_edit::{Hunk, Recovery, Resolver};
///
/// let resolver = Resolver::new("wait.py", "def wait():\n\tretries = 1\n");
/// let hunk = Hunk::replace("    retries = 1", "    retries = 3");
/// assert_eq!(resolver.locate(&hunk), Some(2..=2));
/// let resolved = resolver.resolve(&[hunk])?;
/// assert_eq!(resolved.edit.new_text(), "def wait():\n\tretries = 3\n");
/// assert_eq!(resolved.recovered, [Recovery::Indentation]);
/// # Ok::<(), jig_edit::Error>(())
/// ```
pub struct Resolver<'a> {
    path: &'a str,
    /// `None` for a text past the limit, which is not even indexed.
    source: Option<Source<'a>>,
    outline: Outline<'a>,
}

/// An edit, and what it took to arrive at it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resolved {
    /// The edit. No gate has seen it yet.
    pub edit: Edit,
    /// How the hunks differed from the text. Empty if they matched exactly.
    pub recovered: Vec<Recovery>,
}

impl<'a> Resolver<'a> {
    /// For `text`, whose `path` tells its language. No file is read.
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let source = (text.len() <= limits::MAX_TEXT_BYTES).then(|| Source::new(path, text));
        Self { path, source, outline: Outline::new(path, text) }
    }

    /// Supplies a parse of the text, which would otherwise be made when a hunk first needs one.
    #[cfg(feature = "syntax")]
    #[must_use]
    pub(crate) fn with_parse(mut self, parse: jig_syntax::Parse) -> Self {
        self.outline.set_parse(parse);
        self
    }

    /// The lines, from 1, that `hunk` quotes, if they have exactly one place. The hunk may be one
    /// that is [still arriving](crate::Stream::pending).
    pub fn locate(&self, hunk: &Hunk) -> Option<RangeInclusive<usize>> {
        let lines = self.search(hunk, 1).ok()?.locate()?;
        Some(lines.start + 1..=lines.end.max(lines.start + 1))
    }

    /// Ties `hunks` to the text. All are looked for in the text as it is before the edit, so their
    /// order does not matter. Only a hunk that has no place there is tried on what the hunks
    /// before it leave.
    ///
    /// # Errors
    /// If any hunk has no single place, if two overlap, or if the text would stay the same.
    pub fn resolve(&self, hunks: &[Hunk]) -> Result<Resolved, Error> {
        limits::check(hunks.len(), limits::MAX_OPERATIONS, "hunks")?;
        let text = self.source()?.text;
        if is_cr_only(text) && !hunks.iter().any(Hunk::states_endings) {
            let resolved = Resolver::new(self.path, &text.replace('\r', "\n")).resolve(hunks)?;
            let edit = Edit::between(text, resolved.edit.new_text().replace('\n', "\r"));
            return Ok(Resolved { edit, ..resolved });
        }
        let Pass { mut resolved, mut done } = self.pass(hunks, 0)?;
        if done < hunks.len() {
            for passes in 1.. {
                limits::check(passes, MAX_PASSES, "hunks that build on earlier ones")?;
                let next = Resolver::new(self.path, resolved.edit.new_text()).pass(hunks, done);
                // Only a refusal from the first text has line numbers that are true of the file.
                let next = next.map_err(|later| self.pass(hunks, done).err().unwrap_or(later))?;
                resolved.recovered.extend(next.resolved.recovered);
                (resolved.edit, done) = (next.resolved.edit, next.done);
                if done == hunks.len() {
                    break;
                }
            }
            resolved.edit = Edit::between(self.source()?.text, resolved.edit.into_new_text());
            resolved.recovered.push(Recovery::Sequence);
        }
        if resolved.edit.old_text() == resolved.edit.new_text() {
            return Err(Reason::NoChange.into());
        }
        resolved.recovered.sort_unstable();
        resolved.recovered.dedup();
        Ok(resolved)
    }

    /// Places hunks from index `from` on, until one may depend on those before it.
    fn pass(&self, hunks: &[Hunk], from: usize) -> Result<Pass, Reason> {
        let (mut splices, mut recovered) = (Vec::new(), Vec::new());
        let mut done = from;
        // Later passes often place only a few hunks.
        if from == 0 {
            self.source()?.expect(hunks.iter().filter_map(Hunk::old_text));
        }
        let (is_alone, is_renesting) =
            (hunks.len() == 1, is_renesting(hunks, self.source()?.family));
        for hunk in &hunks[from..] {
            match (Search { is_alone, is_renesting, ..self.search(hunk, done + 1)? }).write() {
                Ok(Written { splices: more, recovered: also }) => {
                    splices.extend(more.into_iter().map(|splice| (done + 1, splice)));
                    recovered.extend(also);
                }
                Err(error) if done > from && may_depend_on_others(hunk, &error) => break,
                Err(error) => return Err(error),
            }
            done += 1;
        }
        let edit = join(self.source()?, splices)?;
        Ok(Pass { resolved: Resolved { edit, recovered }, done })
    }

    fn source(&self) -> Result<&Source<'a>, Reason> {
        let limit = limits::MAX_TEXT_BYTES;
        self.source.as_ref().ok_or(Reason::TooLarge { what: "bytes in the file", limit })
    }

    fn search<'s>(&'s self, hunk: &'s Hunk, number: usize) -> Result<Search<'s, 'a>, Reason> {
        let (source, outline) = (self.source()?, &self.outline);
        Ok(Search { source, outline, hunk, number, is_alone: false, is_renesting: false })
    }
}

struct Pass {
    resolved: Resolved,
    /// How many hunks have been placed so far.
    done: usize,
}

fn may_depend_on_others(hunk: &Hunk, error: &Reason) -> bool {
    match error {
        Reason::NotFound { .. } | Reason::NoDefinition { .. } | Reason::AlreadyApplied { .. } => {
            true
        }
        // A diff's hunks all speak of the old text, while replacements are often meant in turn.
        Reason::Ambiguous { .. } => hunk.diff().is_none() && hunk.near.is_none(),
        _ => false,
    }
}

impl fmt::Debug for Resolver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").field("path", &self.path).finish_non_exhaustive()
    }
}
