//! Calls of methods, in any language. The type of a receiver is seldom known, so a call counts only
//! if its name is defined nowhere in the project and there is a sign that it meant the project's.

use std::collections::BTreeSet;

use jig_syntax::{Definition, DefinitionKind, Reference, ReferenceKind};

use super::{Source, Use, World, owners, used};
use crate::Change;
use crate::family::{Family, family};
use crate::words::{after, before, is_among, mentions, parts, words};

/// Methods of standard libraries, whose calls say nothing of a namesake in the project. They are in
/// lower case and without underscores.
const COMMON: &str = "abort abs accept add addeventlistener all andthen any append apply args asbytes asmut
    aspath asptr asref asslice asstr at bind borrow build bytes call cancel capacity catch chain chars check
    clear clone close cmp collect commit compare compile concat connect contains containskey context copy
    count create data debug decode default delete deref dict done drain drop dump emit encode end endswith
    entries entry eq equal equals err error every exec execute exists exit expect extend filename fill
    filter finally find finish first flags flush fmt foreach format from fromstr get getmut getvalue has
    hash hasownproperty header headers id includes index indexof info init insert into intoinner intoiter
    isdir isempty iserr isfile isnone isok issome items iter itermut join json key keys kill kind last len
    length lines list listen load lock log lookup lower map maperr match matches max message metadata min
    name new next now off ok on once open parent parse path peek pipe poll pop position post print printf
    println push pushstr put read readall readline readtoend readtostring recv reduce remove rename render
    replace reset resolve retain reverse run save scan search seek send set setdefault setheader size skip
    slice some sort split start startswith stat status stop string strip sub sum take tell test text then
    tobytes tojson toowned tostring tovec trim tryfrom type unlock unwrap unwrapor update upper use validate
    value valueof values wait warn withcapacity wrap write writeall writebyte writestring";

const MOST_ANCESTORS: usize = 5;

/// The methods, and in languages without rules of their own the functions, that a change removes from
/// the whole project.
pub(super) struct Lost(Vec<Method>);

struct Method {
    kin: Family,
    path: String,
    name: String,
    owner: Option<String>,
    /// Whether it has the name of something that it wraps or overrides.
    is_borrowed: bool,
    /// Whether its owner may still inherit or derive one of that name.
    may_inherit: bool,
}

impl Lost {
    pub(super) fn of(changes: &[(&Change, Family)], before: &World<'_>, after: &World<'_>) -> Self {
        let mut lost = Vec::new();
        for &(change, kin) in changes {
            let Some(old) = before.source(&change.path) else { continue };
            let (had, new) = (old.definitions(), after.source(&change.path));
            let has: BTreeSet<String> =
                new.iter().flat_map(|it| it.definitions()).map(|it| it.name.clone()).collect();
            for method in had
                .iter()
                .filter(|it| it.kind == DefinitionKind::Function && !has.contains(&it.name))
            {
                let around = owner_of(method, had);
                let owner = method.scope.last().filter(|it| {
                    kin == Family::Go
                        || around.is_some()
                            && !(kin == Family::Rust && it.starts_with(char::is_lowercase))
                });
                let has_rules = !matches!(kin, Family::C | Family::Other(_));
                if owner.is_none() && (has_rules || !method.scope.is_empty())
                    || method.name.starts_with("__")
                    || is_defined(after, kin, &method.name)
                {
                    continue;
                }
                let head = around.map_or("", |it| head(&old.text, it));
                let body =
                    old.text.get(method.name_bytes.end..method.bytes.end).unwrap_or_default();
                let delegates = [".", "::"]
                    .iter()
                    .any(|joint| body.contains(&format!("{joint}{}(", method.name)));
                let may_inherit = match kin {
                    Family::Rust => {
                        mentions(head, "for")
                            || head.contains("trait ")
                            || old.text.contains("Deref")
                    }
                    Family::Go => delegates,
                    _ => inherits(after, kin, head, MOST_ANCESTORS),
                };
                let (path, name) = (change.path.clone(), method.name.clone());
                let is_borrowed = delegates || kin == Family::Rust && mentions(head, "for");
                lost.push(Method {
                    kin,
                    path,
                    name,
                    owner: owner.cloned(),
                    is_borrowed,
                    may_inherit,
                });
            }
        }
        Self(lost)
    }

    pub(super) fn called_in(&self, source: &Source, world: &World<'_>) -> Vec<Use> {
        let lost = self
            .0
            .iter()
            .filter(|it| family(&source.path) == Some(it.kin) && mentions(&source.text, &it.name));
        let lost: Vec<&Method> = lost.collect();
        let references = if lost.is_empty() { Vec::new() } else { source.tree().references() };
        let is_lost = |it: &&Reference<'_>| {
            lost.iter().any(|method| method.name == it.name && method.is_meant(it, source, world))
        };
        references.iter().filter(is_lost).map(used).collect()
    }
}

impl Method {
    fn is_meant(&self, call: &Reference<'_>, source: &Source, world: &World<'_>) -> bool {
        let text = &*source.text;
        let is_telling = !is_among(&parts(&self.name).concat(), COMMON) && !self.is_borrowed;
        let is_compound = parts(&self.name).len() > 1;
        let Some(owner) = &self.owner else {
            return call.kind == ReferenceKind::Call && is_telling && is_compound;
        };
        if call.kind == ReferenceKind::Call && matches!(self.kin, Family::C | Family::Other(_)) {
            return source.path == self.path && is_telling && !self.may_inherit;
        }
        if call.kind != ReferenceKind::MethodCall {
            return false;
        }
        let lead = [".", "::", "->"]
            .iter()
            .map(|joint| owners(text, call.bytes.start, joint))
            .find(|it| !it.is_empty());
        let receiver = lead.as_ref().and_then(|it| it.last().copied()).unwrap_or_default();
        let is_self = is_among(receiver, "self Self this $this cls");
        let is_within = || {
            let definitions = source.definitions();
            definitions
                .iter()
                .any(|it| it.bytes.contains(&call.bytes.start) && it.scope.contains(owner))
        };
        let is_typed = receiver == owner
            || if is_self {
                is_within()
            } else {
                is_declared_as(before(text, call.bytes.start), receiver, owner)
            };
        // A package's function is not a method, and a type's own is not another's.
        let is_foreign = source.globals.contains(receiver)
            && !is_typed
            && self.kin != Family::Python
            || source
                .tree()
                .imports()
                .iter()
                .any(|it| it.rsplit(['/', ':']).next() == Some(receiver))
            || receiver.starts_with(char::is_uppercase) && self.kin == Family::Rust && !is_typed;
        let survives = || world.mentioning(self.kin, owner).next().is_some();
        is_typed
            && !self.is_borrowed
            && (!self.may_inherit || is_telling && self.kin == Family::Rust)
            || is_telling
                && !is_foreign
                && !is_self
                && !self.may_inherit
                && survives()
                && (is_compound || mentions(text, owner))
    }
}

/// Whether the last line of `text` that declares `variable` names the type `owner`, or its maker.
fn is_declared_as(text: &str, variable: &str, owner: &str) -> bool {
    let mut places = text.rmatch_indices(variable).filter(|_| !variable.is_empty());
    let declared = places.find_map(|(at, _)| {
        let rest = after(text, at + variable.len());
        let is_whole = !before(text, at).ends_with(crate::words::is_name_part)
            && rest.starts_with([' ', ':', '=']);
        let rest = rest.trim_start_matches([' ', ':', '=', '&', '*']);
        is_whole.then(|| rest.trim_start_matches("mut ").trim_start_matches("new "))
    });
    declared.is_some_and(|rest| {
        let written = rest
            .split(|c: char| !crate::words::is_name_part(c) && c != '.')
            .next()
            .unwrap_or_default();
        written
            .rsplit('.')
            .next()
            .is_some_and(|name| name.strip_prefix("New").unwrap_or(name) == owner)
    })
}

/// Calls on `self` or `this`, in a class that inherits nothing, of a name that is only ever called.
pub(super) fn never_defined(world: &World<'_>, source: &Source) -> Vec<Use> {
    let Some(kin @ (Family::Python | Family::Script)) = family(&source.path) else {
        return Vec::new();
    };
    let (text, definitions, references) =
        (&*source.text, source.definitions(), source.tree().references());
    let is_dynamic = ["__getattr", "setattr(", "__dict__", "Object.assign", "this[", "prototype["]
        .iter()
        .any(|it| text.contains(it));
    let calls = references.iter().filter(|call| {
        let is_own = matches!(owners(text, call.bytes.start, ".")[..], ["self" | "this"]);
        let is_plain = || {
            let method = definitions.iter().rfind(|it| it.bytes.contains(&call.bytes.start));
            let class = method.and_then(|method| owner_of(method, definitions));
            class.is_some_and(|class| {
                let is_decorated =
                    before(text, class.bare_start).trim_end().lines().next_back().is_some_and(
                        |it| it.trim_start().starts_with('@') && !it.contains("dataclass"),
                    );
                // In a `function`, `this` is another's.
                let rebinds = text
                    .get(class.bytes.start..call.bytes.start)
                    .is_some_and(|it| mentions(it, "function"));
                !(inherits(world, kin, head(text, class), MOST_ANCESTORS)
                    || class.name.contains("Mixin")
                    || is_decorated
                    || kin == Family::Script && rebinds)
            })
        };
        call.kind == ReferenceKind::MethodCall
            && is_own
            && !is_dynamic
            && !call.name.starts_with("__")
            && !source.bound.contains(call.name)
            && is_plain()
            && !is_defined(world, kin, call.name)
    });
    calls.map(used).collect()
}

/// The type that directly holds `method`.
fn owner_of<'a>(method: &Definition, all: &'a [Definition]) -> Option<&'a Definition> {
    let around = all.iter().rfind(|it| it.bytes.contains(&method.bytes.start) && *it != method);
    around.filter(|it| it.kind == DefinitionKind::Container)
}

fn head<'a>(text: &'a str, container: &Definition) -> &'a str {
    let text = after(text, container.bare_start);
    let end = [":\n", ":\r", ": ", "{"]
        .iter()
        .filter_map(|it| text.find(it).filter(|_| *it == "{" || text.starts_with("class ")))
        .min();
    before(text, end.unwrap_or(text.len()).min(text.floor_char_boundary(400)))
}

/// Whether the class with this `head` may have methods from outside the project.
fn inherits(world: &World<'_>, kin: Family, head: &str, depth: usize) -> bool {
    let bases = match kin {
        Family::Python => head.split_once('(').map_or("", |(_, bases)| bases),
        Family::Script => head.split_once(" extends ").map_or("", |(_, base)| base),
        _ => return [" extends ", " < ", " : "].iter().any(|it| head.contains(it)),
    };
    // Type arguments are no bases.
    let mut open = 0_usize;
    let bases = bases.split(" implements ").next().unwrap_or(bases).chars().filter(|c| {
        open += usize::from("[<".contains(*c));
        let is_outside = open == 0;
        open = open.saturating_sub(usize::from("]>".contains(*c)));
        is_outside
    });
    let bases: String = bases.collect();
    bases.split(',').filter_map(|base| words(base).next_back()).any(|base| {
        let sources = world.mentioning(kin, base).filter_map(|path| world.source(path));
        let is_open = sources.flat_map(|source| {
            let classes = source.definitions().iter();
            let classes =
                classes.filter(|it| it.name == base && it.kind == DefinitionKind::Container);
            let is_open = |class: &Definition| {
                let own = self::head(&source.text, class);
                let is_dynamic =
                    source.text.get(class.bytes.clone()).is_some_and(|it| it.contains("__getattr"));
                own == head || depth == 0 || is_dynamic || inherits(world, kin, own, depth - 1)
            };
            classes.map(is_open).collect::<Vec<_>>()
        });
        !is_among(base, "ABC ABCMeta Generic Protocol object")
            && is_open.reduce(|a, b| a || b).unwrap_or(true)
    })
}

/// Whether `name` stands anywhere in the project other than in a call of a method or in a comment.
fn is_defined(world: &World<'_>, kin: Family, name: &str) -> bool {
    world.mentioning(kin, name).any(|path| {
        let Some(source) = world.source(path) else { return true };
        let (tree, text) = (source.tree(), &*source.text);
        let references = tree.references();
        let is_call = |at: usize| {
            let found = references
                .binary_search_by_key(&at, |it| it.bytes.start)
                .ok()
                .and_then(|it| references.get(it));
            found.is_some_and(|it| {
                it.kind == ReferenceKind::MethodCall
                    || it.kind == ReferenceKind::Call && matches!(kin, Family::C | Family::Other(_))
            })
        };
        let mut places = text.match_indices(name).map(|(at, _)| at..at + name.len());
        places.any(|place| {
            let around = (before(text, place.start), after(text, place.end));
            let is_whole = !around.0.ends_with(crate::words::is_name_part)
                && !around.1.starts_with(crate::words::is_name_part);
            // A string that is just the name may set it; one that is prose does not.
            let is_quoted = around.0.ends_with(['"', '\'']) && around.1.starts_with(['"', '\'']);
            let is_prose = || {
                !tree.comments(place.clone()).is_empty()
                    || !is_quoted && !tree.strings(place.clone()).is_empty()
            };
            // In a compiled language a variable of that name cannot be what a call means.
            let is_variable = || match kin {
                Family::Rust => {
                    !around.0.ends_with("fn ") && !around.0.trim_end().ends_with(['(', ','])
                        || references.iter().any(|it| it.bytes == place)
                }
                _ => references.iter().any(|it| {
                    it.bytes == place
                        && !it.is_qualified
                        && it.kind == ReferenceKind::Value
                        && kin != Family::Script
                }),
            };
            is_whole && !is_call(place.start) && !is_prose() && !is_variable()
        })
    })
}
