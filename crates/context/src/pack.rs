//! From a project and a task to the code part of a prompt.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::layout::layout;
use crate::paths::folder_of;
use crate::{
    Account, Accounting, Assembler, Fit, Hit, Index, Item, Layer, Ranked, Retrieval, Retriever,
    Rules, Search, Span, Tokenizer,
};

const INSTRUCTIONS: &str = "AGENTS.md";
/// The most of the budget, as a divisor, that instructions and the list of files may each take.
const INSTRUCTIONS_SHARE: usize = 4;
const LAYOUT_SHARE: usize = 30;
/// Even a small budget has room to list a small project.
const MIN_LAYOUT_TOKENS: usize = 200;
/// Hits are offered until they come to this many bytes for each token of the budget: about one and
/// a half times what can fit, so that small ones can fill what large ones leave.
const BYTES_OFFERED_PER_TOKEN: usize = 7;
const MOST_UNCUT_LINES: usize = 30;

/// Ranks a project's code for a task, and assembles the best of it.
///
/// The text is the root's `AGENTS.md` and the project's layout, which are the same for every task;
/// then any `AGENTS.md` nearer to the best file; then the hits, grouped by file.
#[derive(Clone)]
#[must_use]
pub struct Packer {
    assembler: Assembler,
    retriever: Arc<dyn Retriever>,
}

/// The code part of a prompt.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Packed {
    /// What the model reads.
    pub text: String,
    /// The length of `text`; never more than the budget.
    pub tokens: usize,
    /// The lines of files in `text`, in the same order. No two overlap.
    pub spans: Vec<Span>,
    /// The files, best first.
    pub ranking: Vec<Ranked>,
    /// The hits that are in `text`, wholly or in part, best first.
    pub hits: Vec<Hit>,
    /// What became of everything that was offered.
    pub accounting: Accounting,
}

impl Index {
    /// The best files and lines for `task`, by [`Rules`].
    pub fn rank(&self, task: &str) -> Retrieval {
        Rules.retrieve(&Search::new(self, task))
    }

    /// Packs as a [`Packer`] does by default. `task` may hold the output of failing checks.
    pub fn pack(&self, task: &str, budget: usize) -> Packed {
        Packer::new(budget).pack(self, task)
    }
}

impl Packer {
    /// A packer that ranks by [`Rules`], into `budget` tokens as [`O200k`](crate::O200k) counts
    /// them.
    pub fn new(budget: usize) -> Self {
        Self { assembler: Assembler::new(budget), retriever: Arc::new(Rules) }
    }

    /// Ranks in another way. Hits in files that the index leaves out are ignored.
    pub fn retriever(self, retriever: impl Retriever + 'static) -> Self {
        Self { retriever: Arc::new(retriever), ..self }
    }

    /// Counts with another tokenizer.
    pub fn tokenizer(self, tokenizer: impl Tokenizer + 'static) -> Self {
        Self { assembler: self.assembler.tokenizer(tokenizer), ..self }
    }

    /// See [`Assembler::numbered`].
    pub fn numbered(self, is_numbered: bool) -> Self {
        Self { assembler: self.assembler.numbered(is_numbered), ..self }
    }

    /// Ranks and assembles. Budget that nothing relevant needs is left unspent.
    pub fn pack(&self, index: &Index, task: &str) -> Packed {
        let Retrieval { files, hits } = self.retriever.retrieve(&Search::new(index, task));
        let mut items = self.preamble(index, files.first().filter(|best| best.score > 0.0));
        let preamble = items.len();
        let (hits, offers): (Vec<Hit>, Vec<Item>) = self.offers(index, hits).into_iter().unzip();
        items.extend(offers);

        // Only required items can fail an assembly, and there are none.
        let assembly = self.assembler.assemble(items).unwrap_or_default();
        let is_shown = |account: &Account| account.tokens.included > 0;
        let accounts = assembly.accounting.items.iter().skip(preamble);
        Packed {
            hits: hits
                .into_iter()
                .zip(accounts)
                .filter(|it| is_shown(it.1))
                .map(|it| it.0)
                .collect(),
            text: assembly.text,
            tokens: assembly.tokens,
            spans: assembly.spans,
            ranking: files,
            accounting: assembly.accounting,
        }
    }

    fn preamble(&self, index: &Index, best: Option<&Ranked>) -> Vec<Item> {
        let budget = self.assembler.budget();
        let count = |text: &str| self.assembler.count(text);
        let mut room = budget / INSTRUCTIONS_SHARE;
        let mut instructions = |path: &str| {
            let (path, document) = index.read_instructions(path)?;
            let item = Item::of_document(path, document);
            Some(item.at_most(&mut room, count).fit(Fit::Windowable))
        };
        let mut items: Vec<Item> =
            instructions(INSTRUCTIONS).map(|it| it.layer(Layer::Stable)).into_iter().collect();

        let room = (budget / LAYOUT_SHARE).max(MIN_LAYOUT_TOKENS.min(budget / 4));
        items.push(Item::text("Project files", &layout(index, room, count)).layer(Layer::Stable));

        let folder = best.map_or("", |best| folder_of(&best.path));
        let folders = std::iter::successors(Some(folder), |folder| Some(folder_of(folder)));
        let nearer = folders.take_while(|folder| !folder.is_empty());
        items.extend(nearer.filter_map(|folder| instructions(&format!("{folder}/{INSTRUCTIONS}"))));
        items
    }

    /// The best hits, each with its item.
    fn offers(&self, index: &Index, hits: Vec<Hit>) -> Vec<(Hit, Item)> {
        let mut bytes_left = self.assembler.budget().saturating_mul(BYTES_OFFERED_PER_TOKEN);
        let mut files: BTreeMap<String, Option<Item>> = BTreeMap::new();
        let mut offers = Vec::new();
        for hit in hits {
            let read =
                || Some(Item::of_document(hit.path.clone(), index.read(index.find(&hit.path)?)?));
            let Some(file) = files.entry(hit.path.clone()).or_insert_with(read) else { continue };
            // The start of a short function passes for all of it, and its fault may be in the rest.
            let is_short = hit.lines.end().saturating_sub(*hit.lines.start()) < MOST_UNCUT_LINES;
            let fit = if is_short && !offers.is_empty() { Fit::Droppable } else { Fit::Windowable };
            let item = file.clone().lines(hit.lines.clone()).with_blanks_after();
            let item = hit.focus.into_iter().fold(item, Item::focus).fit(fit);
            // One huge hit, of which little will fit, must not shut the others out.
            bytes_left = bytes_left.saturating_sub(item.bytes().min(self.assembler.budget()));
            offers.push((hit, item));
            if bytes_left == 0 {
                break;
            }
        }
        offers
    }
}

impl fmt::Debug for Packer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packer").field("assembler", &self.assembler).finish_non_exhaustive()
    }
}
