//! Which uses of a name nothing defines. The rules err towards "defined": a name counts throughout
//! the function that binds it, whatever the order and the blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::text::{is_among, last_word, merged, occurrences};
use crate::walk::{Frame, Step};
use crate::{Position, Reference, ReferenceKind, Role, Tree};

/// Beyond this many names, one walk is quicker than searching the text for each.
const MOST_SEARCHES: usize = 48;

/// How names come to be in a language where a file imports what it uses.
pub(crate) struct Scoping {
    /// The names that every file has.
    pub(crate) builtins: &'static str,
    /// Whether a name, given the text after it, may come from outside the file all the same.
    pub(crate) is_ambient: fn(name: &str, after: &str) -> bool,
    /// Text that brings unknown names into the function or module that holds it.
    pub(crate) wildcards: &'static [&'static str],
    /// What a class defines is out of reach in its methods' bodies.
    pub(crate) classes_hide: bool,
}

/// A place that gives a name its meaning: a definition, import, parameter or variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding<'text> {
    /// The name.
    pub name: &'text str,
    /// The bytes in which it has that meaning.
    pub scope: Range<usize>,
    is_in_class: bool,
}

/// Uses that are not yet explained, by name and offset, each with the start of the innermost
/// function body that holds it.
type Pending<'text> = BTreeMap<(&'text str, usize), (Reference<'text>, usize)>;

impl<'text> Tree<'text> {
    /// The bindings in `ranges`, which ascend.
    pub fn bindings_in(&self, ranges: &[Range<usize>]) -> Vec<Binding<'text>> {
        let mut found = Vec::new();
        self.walk(ranges, |frame, path| {
            found.extend(self.binding(frame, path).filter(|_| frame.position != Position::Opaque));
            frame.step()
        });
        found
    }

    /// The references in `ranges`, which ascend, that certainly have no meaning.
    ///
    /// That can be told in Python, Rust, JavaScript and TypeScript, and for Go's standard packages,
    /// unless the tree [is partial](Self::is_partial).
    pub fn undefined_in(&self, ranges: &[Range<usize>]) -> Vec<Reference<'text>> {
        let scoping = self.language.quirks.scoping.as_ref();
        let Some(scoping) = scoping.filter(|_| !self.is_partial()) else { return Vec::new() };
        self.unexplained(ranges, |reference, frame| {
            frame.position != Position::Opaque
                && !(scoping.is_ambient)(
                    reference.name,
                    self.slice(reference.bytes.end..self.text.len()),
                )
        })
    }

    /// The unqualified uses of `names`, each within its range, that nothing in this text binds.
    /// Another file may.
    pub(crate) fn unbound_uses(&self, names: &[(&str, Range<usize>)]) -> Vec<Reference<'text>> {
        let wanted: BTreeSet<&str> = names.iter().map(|(name, _)| *name).collect();
        self.unexplained(&self.places_of(names), |reference, _| wanted.contains(reference.name))
    }

    /// Ranges that hold every occurrence of each name within its range.
    fn places_of(&self, names: &[(&str, Range<usize>)]) -> Vec<Range<usize>> {
        let clamped = |range: &Range<usize>| range.start..range.end.min(self.text.len());
        if names.iter().map(|(_, range)| clamped(range).len()).sum::<usize>()
            > MOST_SEARCHES * self.text.len()
        {
            return merged(names.iter().map(|(_, range)| range.clone()).collect());
        }
        merged(
            names
                .iter()
                .flat_map(|(name, range)| occurrences(self.text, name, clamped(range)))
                .collect(),
        )
    }

    fn unexplained(
        &self,
        ranges: &[Range<usize>],
        is_wanted: impl Fn(&Reference<'_>, &Frame<'_>) -> bool,
    ) -> Vec<Reference<'text>> {
        let (mut pending, mut bindings, mut nearby) = (Pending::new(), Vec::new(), Vec::new());
        self.walk(ranges, |frame, path| {
            if let Some(binding) = self.binding(frame, path) {
                bindings.push(binding);
            } else if let Some(reference) = self.reference(frame)
                && !reference.is_qualified
                && reference.kind != ReferenceKind::Import
                && is_wanted(&reference, frame)
            {
                if frame.function != 0 {
                    nearby.push((reference.name, path[frame.function].node.byte_range()));
                }
                pending.insert(
                    (reference.name, reference.bytes.start),
                    (reference, body_start(frame, path)),
                );
            }
            frame.step()
        });
        bindings.iter().for_each(|binding| explain(&mut pending, binding));

        // Most names are local, and those have many namesakes in the rest of the file.
        let names = |pending: &Pending<'text>| {
            pending.keys().map(|(name, _)| *name).collect::<BTreeSet<_>>()
        };
        let left = names(&pending);
        nearby.retain(|(name, _)| left.contains(name));
        nearby.sort_unstable_by_key(|(name, range)| (*name, range.start));
        nearby.dedup();
        self.explain_from(&nearby, &mut pending);
        let scoping = self.language.quirks.scoping.as_ref();
        let (builtin, others): (BTreeSet<_>, BTreeSet<_>) = names(&pending)
            .into_iter()
            .partition(|name| scoping.is_some_and(|it| is_among(name, it.builtins)));
        pending.retain(|(name, _), _| !builtin.contains(name));
        let everywhere: Vec<_> =
            others.into_iter().map(|name| (name, 0..self.text.len())).collect();
        self.explain_from(&everywhere, &mut pending);

        let mut found: Vec<_> = pending.into_values().map(|(reference, _)| reference).collect();
        if let Some(scoping) = scoping.filter(|_| !found.is_empty()) {
            let hidden = self.reach_of(scoping.wildcards);
            found.retain(|it| {
                let next = hidden.partition_point(|range| range.end <= it.bytes.start);
                hidden.get(next).is_none_or(|range| range.start > it.bytes.start)
            });
        }
        found.sort_unstable_by_key(|reference| reference.bytes.start);
        found
    }

    fn explain_from(&self, names: &[(&str, Range<usize>)], pending: &mut Pending<'text>) {
        let mut search = |names: &[(&str, Range<usize>)]| {
            let is_pending = |name: &str, pending: &Pending<'_>| {
                pending.range((name, 0)..=(name, usize::MAX)).next().is_some()
            };
            self.walk(&self.places_of(names), |frame, path| {
                let Some(binding) = self.binding(frame, path) else { return frame.step() };
                explain(pending, &binding);
                let is_done = matches!(names, [(name, _)] if !is_pending(name, pending));
                if is_done || pending.is_empty() { Step::Stop } else { Step::Over }
            });
        };
        // One at a time, each search ends at the import or definition, which is usually early.
        if names.len() <= MOST_SEARCHES { names.chunks(1).for_each(search) } else { search(names) }
    }

    /// The functions and modules that hold one of `markers`.
    fn reach_of(&self, markers: &[&str]) -> Vec<Range<usize>> {
        let find =
            |marker| memchr::memmem::find_iter(self.text.as_bytes(), marker).map(|at| at..at + 1);
        let places = merged(markers.iter().flat_map(find).collect());
        let mut reach = Vec::new();
        for place in places {
            let path = self.path_to(place.start);
            if !path.iter().any(|node| matches!(node.role(), Role::Comment | Role::String)) {
                let module = path.iter().rfind(|node| node.role() == Role::Container);
                let is_class =
                    self.language.quirks.scoping.as_ref().is_some_and(|it| it.classes_hide);
                reach.push(
                    module.filter(|_| !is_class).map_or(0..usize::MAX, |module| module.bytes()),
                );
            }
        }
        merged(reach)
    }

    fn binding(&self, frame: &Frame<'_>, path: &[Frame<'_>]) -> Option<Binding<'text>> {
        let is_package =
            frame.position == Position::ImportedModule && frame.kind.role == Role::String;
        if !frame.is_name() && !is_package {
            return None;
        }
        let scoping = self.language.quirks.scoping.as_ref();
        let (bytes, is_member) =
            (frame.node.byte_range(), frame.is_member || frame.kind.position == Position::Member);
        let binds = match frame.position {
            // In Java or C++ a member is used without its owner.
            Position::Binding => !is_member || scoping.is_none(),
            Position::Global | Position::Import => true,
            // Rust's `use a::{b, c}` defines `a` only if the list has `self`.
            Position::ImportedModule => {
                let list = self.slice(bytes.end..self.text.len()).strip_prefix("::");
                list.is_none_or(|list| {
                    list.split(['}', ';']).next().is_some_and(|it| it.contains("self"))
                })
            }
            Position::Opaque => {
                let is_used = self.slice(bytes.end..self.text.len()).starts_with(['(', '.', '!']);
                !is_used
                    || frame.owner == 0
                    || is_among(last_word(self.slice(0..bytes.start).trim_end()), "fn struct")
            }
            _ => false,
        };
        if !binds {
            return None;
        }
        let mut name = self.slice(bytes.clone());
        if is_package {
            name = last_word(name.trim_end_matches(['"', '`']));
        }

        // A definition's own name belongs to the scope around it.
        let classes_hide = scoping.is_some_and(|scoping| scoping.classes_hide);
        let scope_of = |frame: &Frame<'_>| if classes_hide { frame.owner } else { frame.function };
        let mut depth = scope_of(frame);
        let owner = &path[depth];
        let parameters = || path[depth..].iter().any(|it| it.kind.role == Role::Parameters);
        let body = owner.node.child_by_field_name("body");
        if owner.kind.role != Role::Lambda
            && body.is_none_or(|body| bytes.end <= body.start_byte())
            && !parameters()
        {
            depth = scope_of(owner);
        }
        let is_global = depth == 0 || frame.position == Position::Global;
        Some(Binding {
            name,
            scope: if is_global { 0..self.text.len() } else { path[depth].node.byte_range() },
            is_in_class: !is_global && path[depth].kind.role == Role::Container,
        })
    }
}

fn explain<'text>(pending: &mut Pending<'text>, binding: &Binding<'text>) {
    let uses = (binding.name, binding.scope.start)..(binding.name, binding.scope.end);
    let sees =
        |_: &_, (_, body): &mut (_, usize)| !binding.is_in_class || *body <= binding.scope.start;
    pending.extract_if(uses, sees).for_each(drop);
}

/// Where the body of the innermost function starts, if the node is in it. A default value or an
/// annotation of a parameter is not.
fn body_start(frame: &Frame<'_>, path: &[Frame<'_>]) -> usize {
    let body = path[frame.function].node.child_by_field_name("body").map(|body| body.start_byte());
    body.filter(|&start| start <= frame.node.start_byte()).unwrap_or(0)
}
