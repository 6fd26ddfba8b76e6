//! Finds a reply that ends on a promise to act, by its English wording.
//!
//! Sending back a good answer costs a step and shows it twice, so every doubt goes to "no promise".

use std::sync::LazyLock;

use regex::Regex;

/// A promise is a short sentence near the end.
const MOST_SENTENCE_BYTES: usize = 400;
const MOST_SENTENCES_AFTER: usize = 12;

/// What only a tool can do.
const LOOK_UP: &str = "search|look (?:up|for|into|through|in)|look \\w+ up|fetch|download|browse|\
    google|grep|re-?run|run|execute|investigate|research|re-?read|read|open|inspect|scan|query|\
    locate|find out|dig|call|navigate|\
    use (?:the )?(?:\\S+ (?:tool|command)|x to)|do (?:a|some) (?:\\w+ )?(?:search|research|digging)";
/// What a reply can also do in its own words, with what follows it.
const WORK: &str = "check|double-check|verify|confirm|test|find|look at|(?:take|have) a (?:\\w+ )?look|\
    examine|explore|review|list|try|fix|edit|update|change|modify|create|write|add|remove|delete|\
    rename|replace|apply|implement|refactor|install|build|pull up|get started|get (?:the|that)|\
    correct|submit|commit|paste|debug|reproduce|analy[sz]e|decode|extract|connect|print|\
    see (?:if|whether|what|how)|do (?:that|this|it|so|the following)|make (?:the|that|this|these|those)";
const SUBJECT: &str = "i'll|i will|i shall|i'm (?:now )?(?:going|about) to|\
    i am (?:now )?(?:going|about) to|let me|let's|i (?:first |now |still )?need to|i'll need to|\
    (?:we'll|we will) (?:now|first|next|try to)|now,? (?:we'll|we will)";
const ADVERB: &str = "now|first|next|then|just|quickly|also|go ahead and|go and|go|proceed to|\
    try to|carefully|further";
const UNDER_WAY: &str = "searching|checking|fetching|running|looking|reading";
/// What makes a promise wait on something, or turns it into a manner of speaking.
const HEDGES: [&str; 7] = [
    r"\?|^(?:if|once|when|after|until|unless|with|otherwise|should)\b",
    r"\b(?:if|once|when|whenever|after|until|unless|as soon as) (?:you|your|needed|necessary|asked|approved|that)\b",
    // It is for another time, or is a habit.
    r"\b(?:next time|from (?:now|here) on|in (?:the )?future|going forward|later|tomorrow|anything else|(?:before|after|on|with) (?:every|each))\b",
    // The user is to act first.
    r"^(?:just )?(?:say|send|paste|share|give|confirm|reply|switch|type|run|try|ask)\b|(?:^|\s)/(?:code|apply)\b|\b(?:cod(?:e|ing) mode|let me know|tell me|say the word|your (?:approval|permission|go-ahead))\b",
    r"\b(?:can't|cannot|unable|(?:no|don't have) (?:\w+ )?(?:tool|access))\b",
    // Figures of speech.
    r"\b(?:run (?:you )?through|run with (?:it|that|this)|call (?:it|this|that|them|the new)|read (?:it|this|that) as|my understanding|i'll write in|how it goes|add that|by (?:saying|noting|admitting|thanking)|try (?:not )?to (?:be|keep))\b",
    // Somebody else's words.
    r"\b(?:means|says|said|reads|wrote|translates (?:to|as)):",
];

struct Patterns {
    look_up: Regex,
    work: Regex,
    hedge: Regex,
    /// What may come after a promise without keeping it.
    filler: Regex,
    quotation: Regex,
    sentence: Regex,
    item: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    let opening = r"(?:^|[,;:—–] ?|\b(?:so|and|but|now|first|next|then|okay|ok) )";
    let intent = format!("{opening}(?:{SUBJECT})(?:,? (?:{ADVERB}),?)*");
    let under_way = format!(
        r"^(?:(?:i'm|i am) (?:now )?(?:{UNDER_WAY})\b.*(?:\bnow\W*|\.\.\.|…)$|(?:{UNDER_WAY})\b.*(?:\.\.\.|…)$)"
    );
    let by_doing = r"(?:start|begin|proceed|continue) by \w+ing";
    let new = |pattern: &str| Regex::new(pattern).ok();
    Some(Patterns {
        look_up: new(&format!(r"{intent} (?:{LOOK_UP})\b|{under_way}"))?,
        work: new(&format!(r"{intent} (?:{WORK}|{by_doing})\b"))?,
        hedge: new(&HEDGES.join("|"))?,
        filler: new(
            r"^(?:(?:please )?(?:one|just a|give me a|wait a) (?:moment|second|sec|minute)|(?:please )?(?:hold on|hang on|wait|stand by|bear with me)|(?:this|that|it) (?:will|should|may) (?:help|tell|show|give|take|let|reveal|confirm)|(?:then|after that|afterwards),? (?:i|we)|i'll (?:get back|report|let you know))\b",
        )?,
        quotation: new(r#"`[^`]*`|"[^"]*"|“[^”]*”"#)?,
        sentence: new(r"\S.*?(?:[.!?…]+(?:\s|$)|$)")?,
        item: new(r"^\s*(?:[-*•]|[0-9]+[.)])\s")?,
    })
});

enum Piece<'a> {
    Sentence(&'a str),
    /// A line of a list.
    Item,
    /// A line of code or of a quotation.
    Quoted,
}

/// The sentence in which `text` promises an action, if it ends without going beyond that.
pub(super) fn find(text: &str) -> Option<&str> {
    let patterns = PATTERNS.as_ref()?;
    let pieces = pieces(text, patterns);
    let (mut has_items, mut has_code, mut found) = (false, false, None);
    for (after, piece) in pieces.iter().rev().enumerate().take(MOST_SENTENCES_AFTER) {
        let sentence = match *piece {
            Piece::Sentence(it) if it.len() <= MOST_SENTENCE_BYTES => it,
            Piece::Sentence(_) => break,
            Piece::Item | Piece::Quoted if found.is_some() => break,
            Piece::Item => {
                has_items = true;
                continue;
            }
            Piece::Quoted => {
                has_code = true;
                continue;
            }
        };
        let plain = patterns.quotation.replace_all(sentence, "x").replace('’', "'");
        let plain = plain.replace(['*', '_'], "").to_lowercase();
        let is_last = after == 0;
        if patterns.hedge.is_match(&plain) && (found.is_none() || plain.contains('?')) {
            // "Shall I? I'll run it then" waits for the user.
            return None;
        }
        if found.is_some() {
            break;
        }
        // What follows a colon, a list or code may be the very thing that was promised.
        let delivers = has_code || has_items || plain.trim_end_matches(':').contains(": ");
        let is_plan = has_items && !has_code && plain.contains("do the following");
        let shows_command = has_code && !has_items && pieces.len() - after <= 2;
        // A lone quotation after a colon, which is `x.` here, is what is to be looked up.
        let is_result = |rest: &str| rest.len() > 2 && !patterns.look_up.is_match(rest);
        let has_result = plain.rsplit_once(": ").is_some_and(|(_, rest)| is_result(rest));
        let looks_up = patterns.look_up.is_match(&plain) && !has_result;
        if looks_up && (!has_code && !has_items || shows_command)
            || patterns.work.is_match(&plain) && (!delivers || is_plan)
        {
            found = Some(sentence);
        } else if !patterns.filler.is_match(&plain) || !is_last && (has_code || has_items) {
            break;
        }
    }
    found
}

fn pieces<'a>(text: &'a str, patterns: &Patterns) -> Vec<Piece<'a>> {
    let (mut pieces, mut fence) = (Vec::new(), None::<&str>);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let bare = line.trim_start();
        let marks =
            ['`', '~'].map(|mark| &bare[..bare.len() - bare.trim_start_matches(mark).len()]);
        let marks = marks.into_iter().find(|it| it.len() >= 3);
        if let Some(open) = fence {
            fence = fence.filter(|_| !marks.is_some_and(|it| it.starts_with(open)));
        } else if patterns.item.is_match(line) {
            pieces.push(Piece::Item);
        } else if marks.is_some()
            || bare.starts_with(['>', '|'])
            || line.starts_with("    ")
            || line.starts_with('\t')
        {
            fence = marks;
            pieces.push(Piece::Quoted);
        } else {
            // A full stop inside a quotation ends no sentence. Blanking keeps every offset.
            let blank = |it: &regex::Captures<'_>| "x".repeat(it[0].len());
            let blanked = patterns.quotation.replace_all(line, blank);
            let sentences =
                patterns.sentence.find_iter(&blanked).filter_map(|it| line.get(it.range()));
            pieces.extend(sentences.map(|it| Piece::Sentence(it.trim_end())));
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::find;

    /// Model-labelled replies, separated by lines of `--`.
    fn cases(file: &str) -> impl Iterator<Item = &str> {
        file.split("\n--\n")
    }

    #[test]
    fn promises_are_found() {
        let missed: Vec<_> =
            cases(include_str!("promises.txt")).filter(|it| find(it).is_none()).collect();
        assert!(missed.is_empty(), "{missed:#?}");
        let text = "Good question. I’ll grep for `a. b` now. One moment.";
        assert_eq!(find(text), Some("I’ll grep for `a. b` now."));
    }

    #[test]
    fn answers_offers_and_quotations_are_left_alone() {
        let found: Vec<_> = cases(include_str!("not_promises.txt")).filter_map(find).collect();
        assert!(found.is_empty(), "{found:#?}");
    }

    proptest::proptest! {
        #[test]
        fn nothing_inside_a_fence_is_a_promise(before in "[^`~]{0,30}", after in "[^`~]{0,30}") {
            let text = format!("{before}\nI'll search for it.\n{after}");
            proptest::prop_assert!(find(&text).is_none_or(|it| text.contains(it)));
            let fenced = format!("It says:\n```\n{text}\n```");
            proptest::prop_assert_eq!(find(&fenced), None);
        }
    }
}
