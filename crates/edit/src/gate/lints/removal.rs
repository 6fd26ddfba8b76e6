use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use jig_syntax::internal::TreeExt;
use jig_syntax::{Definition, DefinitionKind, Reference, ReferenceKind, Tree};

use super::{program, report};
use crate::edit::Block;
use crate::gate::mapping::Side;
use crate::gate::{Gate, Objection, ObjectionKind, Subject};

/// Each removed method costs a search of the file, so an edit that removes more is only sampled.
const MOST_METHODS: usize = 64;
/// With more words removed, parsing the old text is quicker than looking for each in the new.
const MOST_SUSPECTS: usize = 24;
/// These would be found everywhere, and are never what was defined.
const KEYWORDS: &str = "if else elif for while return in is not and or self this let const var def fn func \
                        function import from use pub as None null true false True False new";

/// Objects to removing or renaming a definition, import or variable that the file still uses.
#[derive(Debug, Clone, Copy, Default)]
pub struct RemovalGate;

impl Gate for RemovalGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let blocks = subject.blocks();
        let removed = Side::Old.changed(blocks);
        let Some(new) = removed.first().and_then(|_| program(subject)) else { return Ok(()) };
        if !subject.has_old_tree() && !has_suspect(subject, new) {
            return Ok(());
        }
        let Some(old) = subject.old_tree() else { return Ok(()) };
        let mut uses = dangling_names(old, new, blocks);
        let is_removed = |it: &Definition| Side::Old.trace(blocks, it.name_bytes.start).is_err();
        let methods = (old.definitions_in(&removed).into_iter().filter(is_removed))
            .filter(|it| it.kind == DefinitionKind::Function && !it.scope.is_empty());
        uses.extend(
            methods.take(MOST_METHODS).filter_map(|method| dangling_method(old, new, &method)),
        );

        if new.is_partial() && !uses.is_empty() {
            // A definition may have been rewritten in a way that the grammar misreads.
            let written = blocks
                .iter()
                .flat_map(|it| new.text()[it.new_bytes.clone()].split(|c| !is_word(c)));
            let written: HashSet<&str> = written.collect();
            uses.retain(|it| !written.contains(it.name));
        }

        uses.sort_by_key(|it| it.line);
        let mut seen = HashSet::new();
        let findings = (uses.iter().filter(|it| seen.insert(it.name))).map(|it| {
            (it.line, format!("`{}` is removed, but line {} still uses it", it.name, it.line))
        });
        report(
            ObjectionKind::RemovedDefinition,
            findings,
            "Keep the definition, or change its uses too",
        )
    }
}

/// Whether the new text alone shows that a removed word may have been a definition still in use.
fn has_suspect(subject: &Subject<'_>, new: &Tree<'_>) -> bool {
    let (old, text) = (subject.edit().old_text(), new.text());
    let mut words = BTreeSet::new();
    for block in subject.blocks().iter().filter(|block| !block.old_bytes.is_empty()) {
        // With a word on each side: without its `let`, a name that stays is no longer defined.
        let range = differing(block, old, text);
        let start = old[block.old_bytes.start..range.start].trim_end_matches(|c| !is_word(c));
        let end = old[range.end..block.old_bytes.end].trim_start_matches(|c| !is_word(c));
        let start = block.old_bytes.start + start.trim_end_matches(is_word).len();
        let end = block.old_bytes.end - end.trim_start_matches(is_word).len();
        let removed = old[start..end].split(|c| !is_word(c));
        let is_keyword = |word: &str| KEYWORDS.split(' ').any(|it| it == word);
        // A name that is on these lines as often as before lost nothing, unless what defined it went.
        let lost = &old[range];
        let undefines = lost.contains('=') || lost.split(|c| !is_word(c)).any(is_keyword);
        let written = if undefines { "" } else { &text[block.new_bytes.clone()] };
        let mut surplus: HashMap<&str, isize> = HashMap::new();
        for (lines, weight) in [(&old[block.old_bytes.clone()], 1), (written, -1)] {
            lines.split(|c| !is_word(c)).for_each(|it| *surplus.entry(it).or_default() += weight);
        }
        words.extend(removed.filter(|word| {
            word.starts_with(|c: char| !c.is_numeric())
                && !is_keyword(word)
                && surplus.get(word).is_some_and(|count| *count > 0)
        }));
        if words.len() > MOST_SUSPECTS {
            return true;
        }
    }
    let is_lost_method = |word: &&str| {
        let places = places(text, word);
        places.iter().any(|it| text[..it.start].ends_with(['.', ':', '>']))
            && !new.definitions_in(&places).iter().any(|it| it.name == *word)
    };
    let is_header = |word: &&str| {
        let mut removed = subject.blocks().iter().map(|block| &old[block.old_bytes.clone()]);
        removed.any(|lines| {
            places(lines, word).into_iter().any(|it| !lines[..it.start].ends_with('.'))
        })
    };
    let names: Vec<_> = words.iter().map(|word| (*word, 0..text.len())).collect();
    !new.unbound_uses(&names).is_empty()
        || words.into_iter().filter(is_header).any(|it| is_lost_method(&it))
}

/// The old bytes of `block` without what both of its sides start and end with.
fn differing(block: &Block, old: &str, new: &str) -> Range<usize> {
    let (was, is) = (&old[block.old_bytes.clone()], &new[block.new_bytes.clone()]);
    let shared = |(one, other): (char, char)| (one == other).then(|| one.len_utf8());
    let head: usize = was.chars().zip(is.chars()).map_while(shared).sum();
    let tail: usize =
        was[head..].chars().rev().zip(is[head..].chars().rev()).map_while(shared).sum();
    block.old_bytes.start + head..block.old_bytes.end - tail
}

/// Where `word` stands on its own.
fn places(text: &str, word: &str) -> Vec<Range<usize>> {
    let found = memchr::memmem::find_iter(text.as_bytes(), word).map(|at| at..at + word.len());
    found
        .filter(|it| !text[..it.start].ends_with(is_word) && !text[it.end..].starts_with(is_word))
        .collect()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn dangling_names<'a>(old: &Tree<'a>, new: &Tree<'a>, blocks: &[Block]) -> Vec<Reference<'a>> {
    let rebound = new.bindings_in(&Side::New.changed(blocks));
    let mut seen: HashSet<_> = rebound.into_iter().map(|it| (it.name, it.scope)).collect();
    let scope_now = |scope: &Range<usize>| {
        if scope.len() == old.text().len() {
            0..new.text().len()
        } else {
            Side::Old.counterpart(blocks, scope)
        }
    };
    let lost: Vec<_> = (old.bindings_in(&Side::Old.changed(blocks)).iter())
        .map(|binding| (binding.name, scope_now(&binding.scope)))
        .filter(|binding| seen.insert(binding.clone()))
        .collect();
    let mut uses = new.unbound_uses(&lost);
    // A use on a new line is the concern of the gate for undefined names.
    let mut before = Vec::new();
    uses.retain(|it| {
        let origin = Side::New.trace(blocks, it.bytes.start);
        origin.map(|start| before.push((it.name, start..start + it.name.len()))).is_ok()
    });
    let unbound: HashSet<usize> =
        old.unbound_uses(&before).iter().map(|it| it.bytes.start).collect();
    let mut origins = before.iter().map(|(_, bytes)| bytes.start);
    uses.retain(|_| origins.next().is_some_and(|origin| !unbound.contains(&origin)));
    uses
}

/// A use of `method` on its own class or on `self`, if nothing of that name is left.
fn dangling_method<'a>(
    old: &Tree<'a>,
    new: &Tree<'a>,
    method: &Definition,
) -> Option<Reference<'a>> {
    let (text, name) = (new.text(), method.name.as_str());

    let places = places(text, name);
    // Go names the receiver as it likes.
    let header = old.text()[method.bare_start..].strip_prefix("func (");
    let receiver = header.and_then(|it| it.split(' ').next());
    let owner_at = |at: usize| {
        let before = text[..at].strip_suffix(['.', ':', '>'])?.trim_end_matches([':', '-', '?']);
        before.rsplit(|c| !is_word(c)).next()
    };
    let is_own = |owner: &str| {
        ["self", "Self", "this", "cls", "static"].contains(&owner)
            || Some(owner) == receiver
            || method.scope.last().is_some_and(|class| class == owner)
    };
    let own: Vec<_> =
        places.iter().filter(|it| owner_at(it.start).is_some_and(is_own)).cloned().collect();
    let uses = new.references_in(&own).into_iter().filter(|it| it.name == name);
    let uses: Vec<_> = uses
        .filter(|it| matches!(it.kind, ReferenceKind::MethodCall | ReferenceKind::Member))
        .collect();
    let is_assigned = |it: &Reference<'_>| {
        let after = text[it.bytes.end..].trim_start();
        after.starts_with('=') && !after.starts_with("==")
    };
    let first = uses.first().filter(|_| !uses.iter().any(is_assigned))?;
    let is_left = new.definitions_in(&places).iter().any(|it| it.name == name);
    // Where `self.name` may be a field, only a call is a use of the method.
    let is_field = matches!(new.language().name(), "rust" | "java" | "cpp" | "php");
    let first =
        if is_field { uses.iter().find(|it| it.kind == ReferenceKind::MethodCall)? } else { first };
    (!is_left).then(|| first.clone())
}
