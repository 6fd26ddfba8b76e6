//! Fitting items to a budget. Nothing here knows of a repository.

mod accounting;
mod draft;
mod item;
mod plan;
mod reads;
mod render;
mod window;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

pub use self::accounting::{Account, Accounting, Tokens};
use self::draft::Draft;
pub use self::item::{Fit, Item, Layer};
use self::plan::Planner;
use crate::{Error, O200k, Tokenizer};

/// Fits [`Item`]s into a number of tokens.
///
/// ```
/// use jig_context::{Assembler, Fit, Item, Layer};
///
/// let log = "collecting...\n".repeat(500) + "FAILED test_total";
/// let assembly = Assembler::new(60).assemble([
///     Item::text("Test output", &log).layer(Layer::Volatile).fit(Fit::Windowable),
///     Item::text("Rules", "Change as little as you can.").layer(Layer::Stable).fit(Fit::Exact),
/// ])?;
/// assert!(assembly.text.starts_with("## Rules\n"));
/// assert!(assembly.text.contains("FAILED test_total"));
/// assert!(assembly.tokens <= 60 && assembly.accounting.total.windowed > 900);
/// # Ok::<(), jig_context::Error>(())
/// ```
///
/// Required items get room first, then the stable layer, then the rest by priority. The stable
/// layer is therefore the same bytes whatever else is offered, unless required items need its room.
#[derive(Clone)]
#[must_use]
pub struct Assembler {
    budget: usize,
    tokenizer: Arc<dyn Tokenizer>,
    is_numbered: bool,
}

/// A prompt's text, and what is in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assembly {
    /// What the model reads.
    pub text: String,
    /// The length of `text`; never more than the budget.
    pub tokens: usize,
    /// The lines of files in `text`, in the same order. No two overlap.
    pub spans: Vec<Span>,
    /// What became of each item.
    pub accounting: Accounting,
}

/// Consecutive lines of one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Span {
    /// The path that the item was given.
    pub path: String,
    /// The first line, counted from 1.
    pub start_line: usize,
    /// The last line, which is included.
    pub end_line: usize,
}

impl Assembler {
    /// An assembler of texts of at most `budget` tokens, as [`O200k`] counts them.
    pub fn new(budget: usize) -> Self {
        Self { budget, tokenizer: Arc::new(O200k), is_numbered: false }
    }

    /// Counts with another tokenizer.
    pub fn tokenizer(self, tokenizer: impl Tokenizer + 'static) -> Self {
        Self { tokenizer: Arc::new(tokenizer), ..self }
    }

    /// Writes each line of a file as `12|text`, in place of one `[lines 12-30]` above each run.
    /// That leaves room for about a fifth less code.
    pub fn numbered(self, is_numbered: bool) -> Self {
        Self { is_numbered, ..self }
    }

    /// Writes the text. Of two items from one file, the later is the newer read.
    ///
    /// # Errors
    ///
    /// If the required items cannot fit.
    pub fn assemble(&self, items: impl IntoIterator<Item = Item>) -> Result<Assembly, Error> {
        let items: Vec<Item> = items.into_iter().collect();
        let mut planner = Planner::new(&items, &*self.tokenizer, self.is_numbered, self.budget);
        // The stable layer finds its size alone, or an error in another's estimate could change it.
        let (stable_room, ..) = self.settle(&mut planner, |planner, room| planner.plan(room, 0))?;
        let (_, draft, assembly) =
            self.settle(&mut planner, |planner, room| planner.plan(stable_room, room))?;
        let accounts = Account::of_each(&planner, &draft, &*self.tokenizer);
        let accounting = Accounting::new(self.budget, assembly.tokens, accounts);
        Ok(Assembly { accounting, ..assembly })
    }

    /// The room with which `plan` keeps to the budget, and what it gives then. Plans are made from
    /// estimates, so each is counted in full, and made again with less room if it is over.
    fn settle(
        &self,
        planner: &mut Planner<'_>,
        plan: impl Fn(&mut Planner<'_>, usize) -> Draft,
    ) -> Result<(usize, Draft, Assembly), Error> {
        let mut room = self.budget;
        loop {
            let draft = plan(planner, room);
            let (text, spans) = render::render(&draft, &planner.prices, self.is_numbered);
            let tokens = if text.is_empty() { 0 } else { self.tokenizer.count(&text) };
            if tokens <= self.budget {
                return Ok((room, draft, Assembly { text, tokens, spans, ..Assembly::default() }));
            }
            if room == 0 {
                return Err(Error::OverBudget { needed: tokens, budget: self.budget });
            }
            let spent = room.min(draft.spent);
            let scaled = spent as f64 * self.budget as f64 / tokens as f64;
            room = (scaled as usize).min(spent.saturating_sub(1));
        }
    }

    pub(crate) fn budget(&self) -> usize {
        self.budget
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        self.tokenizer.count(text)
    }
}

impl fmt::Debug for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assembler").field("budget", &self.budget).finish_non_exhaustive()
    }
}
