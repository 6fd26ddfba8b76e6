//! What a goal asks to have changed, as opposed to what it mentions.
//!
//! A target is the object of an order, in English: "update `fees.py` and `shop.py`", "add a flag to
//! `cli.py`". What follows "like", "using" or "so that" is not, nor is anything in a sentence that
//! forbids, offers a choice or sets a condition.

use crate::words::{is_among, is_name_part, parts};

const CHANGING: &str =
    "adjust change delete edit extend modify refactor remove rename replace rewrite update";
const CREATING: &str = "add create define implement introduce write";
const MENDING: &str = "correct fix repair";
/// What may come before an order's verb.
const LEADING: &str = ", also and finally first must next now please should then";
const FILLERS: &str =
    "a also an both class constant existing file files function functions method methods
    module new struct the called named helper type";
const HEDGES: &str =
    "avoid can't cannot consider could don't either if instead maybe may might necessary
    needed never no not optionally or perhaps shouldn't unless without";
/// After these, the names in a clause are not what the verb acts on.
const ASIDES: &str =
    "about after as because before by call calls e.g for like match matching of on see
    similar since so than that use used uses using via when where which while with";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Change,
    /// It is to exist afterwards.
    Create,
    /// It shows a fault, whose cause may lie in what it uses.
    Mend,
}

pub(super) struct Target {
    pub(super) name: String,
    pub(super) order: Order,
}

pub(super) fn targets(goal: &str) -> Vec<Target> {
    let prose = goal.split("```").step_by(2).flat_map(str::lines);
    // What is quoted or indented is someone else's words, or a log.
    let prose = prose.filter(|line| !line.starts_with('>') && !line.starts_with("    "));
    let mut sentences = vec![Vec::new()];
    for line in prose {
        let is_item =
            line.trim_start().starts_with(|c: char| c == '-' || c == '*' || c.is_ascii_digit());
        sentences.extend((is_item || line.trim().is_empty()).then(Vec::new));
        for word in line.split_whitespace().skip(usize::from(is_item)) {
            let bare = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
            let mark = word.get(bare.len()..).unwrap_or_default();
            if let Some(sentence) = sentences.last_mut() {
                sentence.push(bare);
                sentence.extend(mark.starts_with([',', ':']).then_some(","));
                sentence.extend(mark.contains('?').then_some("maybe"));
            }
            sentences.extend((mark.contains(['.', ';', '!', '?']) && bare != "e.g").then(Vec::new));
        }
    }
    sentences.iter().flat_map(|sentence| in_sentence(sentence)).collect()
}

fn in_sentence(sentence: &[&str]) -> Vec<Target> {
    let lower: Vec<String> =
        sentence.iter().map(|word| word.to_lowercase().replace('’', "'")).collect();
    if lower.iter().any(|word| is_among(word, HEDGES)) {
        return Vec::new();
    }
    let mut found: Vec<Target> = Vec::new();
    // The verb in force, the order that a name would be given here, and whether one just was.
    let (mut verb, mut open, mut follows_target) = ("", None, false);
    let (mut previous, mut place) = (",", None);
    for (at, (word, plain)) in sentence.iter().zip(&lower).enumerate() {
        let order = [(CHANGING, Order::Change), (CREATING, Order::Create), (MENDING, Order::Mend)]
            .into_iter()
            .find(|(verbs, _)| is_among(plain, verbs) && is_among(previous, LEADING));
        if let Some((_, order)) = order {
            (verb, open, follows_target) = (plain, Some(order), false);
            found.extend(place.take().map(|name| Target { name, order: order.of_place() }));
        } else if let Some(name) = code_name(word) {
            if at == 1 && previous == "in" {
                place = Some(name);
            } else if let Some(order) = open {
                // Each of a list is meant, whatever they have to do with each other.
                let is_listed = follows_target && order == Order::Mend;
                if let Some(last) = found.last_mut().filter(|_| is_listed) {
                    last.order = Order::Change;
                }
                found.push(Target { name, order: if is_listed { Order::Change } else { order } });
                follows_target = true;
            }
        } else if is_among(plain, ASIDES) {
            (verb, open) = ("", None);
        } else if !verb.is_empty() && leads_to_place(verb, plain) {
            let order = if is_among(verb, MENDING) { Order::Mend } else { Order::Change };
            (open, follows_target) = (Some(order), false);
        } else if is_among(plain, "to into from") {
            (verb, open) = ("", None);
        } else if !(is_among(plain, FILLERS) || follows_target && is_among(plain, ", and")) {
            // "`a.py` calls `b`" makes a statement of what looked like the next in a list.
            if follows_target
                && found.len() > 1
                && lower.get(at.wrapping_sub(2)).is_some_and(|it| is_among(it, ", and"))
                && !is_among(plain, LEADING)
            {
                found.pop();
            }
            (open, follows_target) = (None, false);
            verb = if plain == "," || plain == "and" { "" } else { verb };
        }
        previous = plain;
    }
    found
}

impl Order {
    fn of_place(self) -> Self {
        if self == Self::Mend { self } else { Self::Change }
    }
}

fn leads_to_place(verb: &str, word: &str) -> bool {
    word == "in"
        || (verb, word) == ("add", "to")
        || is_among(verb, "delete remove") && word == "from"
}

/// A path or a name, if `word` is marked as one or cannot be English.
fn code_name(word: &str) -> Option<String> {
    let unquoted = word.trim_matches(['`', '\'', '"']);
    let name = unquoted.split('(').next()?.trim_start_matches("./");
    let is_marked = word.starts_with('`') || unquoted.contains('(');
    let is_whole = word.matches('`').count() != 1 || unquoted.contains('(');
    let is_name = name.starts_with(|c: char| is_name_part(c) || c == '.')
        && name.chars().all(|c| is_name_part(c) || "./-:".contains(c));
    let is_code = name.contains(['.', '_'])
        || !name.contains(['-', '/'])
            && parts(name).len() > 1
            && name.starts_with(char::is_lowercase);
    (is_name && is_whole && (is_marked || is_code)).then(|| name.to_owned())
}
