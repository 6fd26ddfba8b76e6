//! Parts the reasoning that leads a text from the answer that follows it.

use super::cursor::Start;
use crate::Delta;

#[derive(Debug)]
struct Section {
    opener: &'static str,
    closers: &'static [&'static str],
    is_thought: bool,
}

const fn thought(opener: &'static str, closers: &'static [&'static str]) -> Section {
    Section { opener, closers, is_thought: true }
}

const fn answer(opener: &'static str) -> Section {
    Section { opener, closers: &["<|end|>", "<|return|>"], is_thought: false }
}

static SECTIONS: [Section; 7] = [
    thought("<think>", &["</think>"]),
    thought("<thinking>", &["</thinking>"]),
    thought("<seed:think>", &["</seed:think>"]),
    thought("[THINK]", &["[/THINK]"]),
    thought("<|channel|>analysis<|message|>", &["<|end|>"]),
    answer("<|channel|>commentary<|message|>"),
    answer("<|channel|>final<|message|>"),
];

/// Harmony without its special tokens. The opener is a plain word, so only a closer proves it.
static UNMARKED: Section = thought("analysis", &["assistantfinal", "assistantcommentary"]);

/// Dropped between sections, as closers are.
const FILLERS: [&str; 2] = ["<|start|>assistant", "assistantfinal"];

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Between,
    Inside(&'static Section),
    Unproven,
    /// From here on, tags are literal text.
    Answer,
}

/// Takes a text in pieces. Where they are cut makes no difference to what comes out.
#[derive(Debug, Default)]
pub(super) struct Thoughts {
    state: State,
    held: String,
    /// How much of `held` is known not to start a marker.
    searched: usize,
    has_markup: bool,
}

type Out<'a> = &'a mut dyn FnMut(Delta<'_>);

/// The reasoning and the answer in a whole text.
pub(super) fn split(text: &str) -> (String, String) {
    let (mut reasoning, mut answer) = (String::new(), String::new());
    Thoughts::default().push(text, true, &mut |delta| match delta {
        Delta::Reasoning(text) => reasoning.push_str(text),
        Delta::Text(text) => answer.push_str(text),
        Delta::Restart | Delta::Proposed(_) => {}
    });
    (reasoning, answer)
}

impl Thoughts {
    pub(super) fn push(&mut self, piece: &str, is_last: bool, out: Out<'_>) {
        let mut held = std::mem::take(&mut self.held);
        held.push_str(piece);
        let mut rest = held.as_str();
        while self.step(&mut rest, is_last, out) {}
        held.drain(..held.len() - rest.len());
        self.held = held;
    }

    /// Takes what it can from `rest`, and says whether the state changed.
    fn step(&mut self, rest: &mut &str, is_last: bool, out: Out<'_>) -> bool {
        let state = self.state;
        let next = match state {
            State::Between => self.between(rest, is_last),
            State::Inside(section) => {
                let is_closed = self.search(rest, section.closers, is_last);
                let text;
                (text, *rest) = rest.split_at(std::mem::take(&mut self.searched));
                if !text.is_empty() {
                    out(if section.is_thought {
                        Delta::Reasoning(text)
                    } else {
                        Delta::Text(text)
                    });
                }
                is_closed.then_some(State::Between)
            }
            State::Unproven if self.search(rest, UNMARKED.closers, is_last) => {
                *rest = &rest.trim_start()[UNMARKED.opener.len()..];
                self.has_markup = true;
                Some(State::Inside(&UNMARKED))
            }
            State::Unproven => is_last.then_some(State::Answer),
            State::Answer => {
                if !rest.is_empty() {
                    out(Delta::Text(std::mem::take(rest)));
                }
                None
            }
        };
        if let Some(state) = next {
            (self.state, self.searched) = (state, 0);
        }
        next.is_some()
    }

    fn between(&mut self, rest: &mut &str, is_last: bool) -> Option<State> {
        let text = rest[self.searched..].trim_start();
        self.searched = rest.len() - text.len();
        let closers = SECTIONS.iter().flat_map(|it| it.closers).copied();
        let markers = SECTIONS.iter().map(|it| it.opener).chain(closers).chain(FILLERS);
        let unmarked = (!self.has_markup).then_some(UNMARKED.opener);
        match Start::of(text.as_bytes(), markers.chain(unmarked)) {
            Start::Is(marker) if Some(marker) == unmarked => {
                match text[marker.len()..].chars().next() {
                    None if !is_last => None,
                    Some(next) if next.is_uppercase() => Some(State::Unproven),
                    _ => Some(State::Answer),
                }
            }
            Start::Is(marker) => {
                (*rest, self.has_markup) = (&text[marker.len()..], true);
                let section = SECTIONS.iter().find(|it| it.opener == marker);
                Some(section.map_or(State::Between, State::Inside))
            }
            verdict if !is_last && (verdict == Start::MayBe || text.is_empty()) => None,
            _ => {
                if self.has_markup {
                    // The answer's first line keeps its indentation.
                    let line_break = rest[..self.searched].rfind('\n').filter(|_| !text.is_empty());
                    *rest = line_break.map_or(text, |at| &rest[at + 1..]);
                }
                Some(State::Answer)
            }
        }
    }

    /// Moves `searched` up to a closer, or to what may become one, and says whether it is one.
    fn search(&mut self, text: &str, closers: &[&'static str], is_last: bool) -> bool {
        while self.searched < text.len() {
            match Start::of(&text.as_bytes()[self.searched..], closers.iter().copied()) {
                Start::Is(_) => return true,
                Start::MayBe if !is_last => break,
                _ => self.searched += 1,
            }
        }
        false
    }
}
