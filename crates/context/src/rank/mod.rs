//! Ranking by rule: every file from the index, then the passages of the best few from their text.

mod files;
mod links;
mod mentions;
mod reading;
mod scores;
mod signals;
mod texts;

use self::links::Links;
use self::mentions::Mentions;
use self::reading::{Passage, Reading};
use self::scores::{Scores, best_first};
use self::signals::{Signal, discount, file, passage};
pub use self::texts::{RankedText, rank_texts};
use crate::paths::Role;
use crate::query::{Bm25, Matches, Part};
use crate::task::{Task, clean};
use crate::words::Vocabulary;
use crate::{Hit, Index, Ranked, Retrieval, Retriever, Search};

/// How many strong passages have their calls followed, and how many tests.
const SEEDS: usize = 3;
/// How many more files are read because those lead to them.
const FOLLOWED_FILES: usize = 5;
const MAX_FILES: usize = 100;
/// Below this share of the best passage, code only distracts.
const MIN_SHARE: f64 = 0.2;

/// Ranks by words, names, paths, stack frames, quoted messages and calls, with no model.
///
/// It gives the best 100 files, and hits in the few dozen that it reads.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Rules;

impl Retriever for Rules {
    fn retrieve(&self, search: &Search<'_>) -> Retrieval {
        let &Search { index, task } = search;
        let files = &index.files;
        let mut vocabulary = Vocabulary::default();
        let task = clean(task);
        let task = Task::parse(&task, &mut vocabulary);
        let mentions = Mentions::new(files, &task);
        let (mut file_scores, shortlist) = files::survey(files, &task, &mentions);
        let readings = Reading::of_each(index, shortlist.iter().copied());
        let mut passages = Passage::of_each(&readings, &task, &mentions, &mut vocabulary);

        let scores = score(&passages, &task, &file_scores);
        let strong = Links::new(files, &strongest(&passages, &scores, &file_scores));
        let tests = passages.iter().filter(|passage| passage.is_given_test());
        let tested = Links::new(files, &tests.take(SEEDS).map(|it| (it, 1.0)).collect::<Vec<_>>());
        file_scores.add(file::CALLEE, strong.files.iter().copied());
        file_scores.add(file::UNDER_TEST, tested.files.iter().copied());
        let followed = (file_scores.best_first().into_iter())
            .filter(|&id| strong.files[id] + tested.files[id] > 0.0 && !shortlist.contains(&id));
        let followed = Reading::of_each(index, followed.take(FOLLOWED_FILES));
        passages.extend(Passage::of_each(&followed, &task, &mentions, &mut vocabulary));

        let mut scores = score(&passages, &task, &file_scores);
        for &(signal, source) in file::BY_PASSAGE {
            let mut best = vec![0.0; files.len()];
            for (at, value) in scores.values(source).iter().enumerate() {
                // A file's own discount is applied to its sum.
                let id = passages[at].reading.file;
                let factor = f64::min(scores.factor(at) / file_scores.factor(id), 1.0);
                best[id] = f64::max(best[id], value * factor);
            }
            file_scores.add(signal, best);
        }
        let best_file = file_scores.best();
        let file_share = |it: &Passage<'_>| file_scores.of(it.reading.file) / best_file;
        scores.add(passage::FILE, passages.iter().map(file_share));
        scores.add(passage::UNDER_TEST, passages.iter().map(|it| tested.callee(it)));
        scores.add(passage::CALLEE, passages.iter().map(|it| strong.callee(it)));
        scores.add(passage::CALLER, passages.iter().map(|it| strong.caller(it)));

        let ranked = |id: usize| Ranked {
            path: files[id].path.clone(),
            score: file_scores.of(id),
            reasons: file_scores.reasons(id),
        };
        Retrieval {
            files: file_scores.best_first().into_iter().take(MAX_FILES).map(ranked).collect(),
            hits: hits(index, &passages, &scores),
        }
    }
}

/// Scores passages by what they say themselves.
fn score(passages: &[Passage<'_>], task: &Task<'_>, file_scores: &Scores) -> Scores {
    let discount_of = |it: &Passage<'_>| match it.symbol {
        _ if it.is_given_test() => None,
        Some(symbol) if symbol.is_test => discount(Role::Test, task.subject),
        _ => (file_scores.discount(it.reading.file))
            .or(it.chunk.is_comment.then_some(passage::COMMENT)),
    };
    let mut scores = Scores::new(passages.iter().map(discount_of).collect());
    add_words(&mut scores, task, passages.iter().map(|it| &it.words), TEXT_SIGNALS);
    let definitions = passages.iter().map(|it| it.definition_words.as_deref().unwrap_or(&it.words));
    add_words(&mut scores, task, definitions, &[(passage::DEFINITION_WORDS, Part::Whole)]);
    let names = passages.iter().map(|it| &it.name_words);
    add_words(&mut scores, task, names, &[(passage::NAME_WORDS, Part::Whole)]);
    scores.add(passage::PHRASES, task.phrases.evidence(passages.iter().map(|it| &*it.phrases)));
    scores.add(passage::NAMED, passages.iter().map(|it| it.named.min(2.0) / 2.0));
    scores.add(passage::OWNER_NAMED, passages.iter().map(|it| it.owner_named.min(2.0) / 2.0));
    scores.add(passage::FRAME, passages.iter().map(|it| it.framed));
    scores
}

const TEXT_SIGNALS: &[(Signal, Part)] =
    &[(passage::WORDS, Part::Whole), (passage::PROSE, Part::Prose), (passage::TITLE, Part::Title)];

fn add_words<'a>(
    scores: &mut Scores,
    task: &Task<'_>,
    texts: impl Iterator<Item = &'a Matches> + Clone,
    signals: &[(Signal, Part)],
) {
    let bm25 = Bm25::new(&task.query, texts.clone());
    for &(signal, part) in signals {
        scores.add_scaled(signal, texts.clone().map(|text| bm25.score(text, part)));
    }
}

/// The best passages of the best files, each with its share of the first's strength.
fn strongest<'p, 'r>(
    passages: &'p [Passage<'r>],
    scores: &Scores,
    file_scores: &Scores,
) -> Vec<(&'p Passage<'r>, f64)> {
    let strength = |at: usize| scores.of(at) * file_scores.of(passages[at].reading.file);
    let order = best_first((0..passages.len()).map(strength));
    let seeds = order.iter().take(SEEDS).filter(|&&at| strength(at) > 0.0);
    seeds.map(|&at| (&passages[at], strength(at) / strength(order[0]))).collect()
}

fn hits(index: &Index, passages: &[Passage<'_>], scores: &Scores) -> Vec<Hit> {
    let least = MIN_SHARE * scores.best();
    let hit = |at: usize| {
        let Passage { reading, chunk, symbol, focus, .. } = &passages[at];
        Hit {
            path: index.files[reading.file].path.clone(),
            lines: chunk.lines.start + 1..=chunk.lines.end,
            focus: focus.map(|line| line + 1),
            definition: symbol.map(|symbol| symbol.full_name()),
            score: scores.of(at),
            reasons: scores.reasons(at),
        }
    };
    // What the best passages call may share no word with the task, and is still worth spare room.
    let called = [passage::CALLEE, passage::UNDER_TEST].map(|signal| scores.values(signal));
    let is_worthy = |&at: &usize| scores.of(at) >= least || called.iter().any(|it| it[at] > 0.0);
    scores.best_first().into_iter().filter(is_worthy).map(hit).collect()
}
