use super::prose::Prose;
use super::thoughts::Thoughts;
use crate::{Delta, OnDelta};

/// Passes on the part of a stream that [`mend`](super::mend) is sure to leave in the text.
///
/// From the first thing that may be a call, the text is held until the reply is whole: what it
/// means can depend on how the reply ends.
#[derive(Debug, Default)]
pub(super) struct Filter {
    may_leak: bool,
    thoughts: Thoughts,
    prose: Prose,
    answer: String,
    /// How much of `answer` has been passed on.
    shown: usize,
    /// How much of it has been either passed on or found to be white space.
    settled: usize,
}

impl Filter {
    pub(super) fn new(may_leak: bool) -> Self {
        Self { may_leak, ..Self::default() }
    }

    pub(super) fn push(&mut self, delta: Delta<'_>, out: OnDelta<'_>) {
        match delta {
            Delta::Text(piece) => self.text(piece, false, out),
            Delta::Reasoning(_) | Delta::Proposed(_) => out(delta),
            Delta::Restart => {
                *self = Self::new(self.may_leak);
                out(delta);
            }
        }
    }

    /// Passes on the rest of `text`, which is what the mended reply says.
    pub(super) fn finish(mut self, text: &str, out: OnDelta<'_>) {
        self.text("", true, out);
        let rest = text.strip_prefix(&self.answer[..self.shown]).unwrap_or_else(|| {
            // The model's reply is not what it streamed.
            out(Delta::Restart);
            text
        });
        if !rest.is_empty() {
            out(Delta::Text(rest));
        }
    }

    fn text(&mut self, piece: &str, is_last: bool, out: OnDelta<'_>) {
        self.thoughts.push(piece, is_last, &mut |delta| match delta {
            Delta::Text(text) => self.answer.push_str(text),
            _ => out(delta),
        });
        let fresh = if self.may_leak {
            self.prose.find(&self.answer, false);
            // The white space before a call goes with it.
            self.answer[self.settled..self.prose.at()].trim_end()
        } else {
            &self.answer[self.settled..]
        };
        if !fresh.is_empty() {
            let end = self.settled + fresh.len();
            out(Delta::Text(&self.answer[self.shown..end]));
            self.shown = end;
        }
        self.settled = self.shown.max(self.prose.at());
    }
}
