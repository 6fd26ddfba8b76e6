//! Walking a reply line by line, and handing each edit to its dialect.

use super::lines::{Fence, first_line};
use super::{Block, Cursor, Dialects, search_replace};
use crate::text::BOM;
use crate::{Error, Operation, limits};

/// Drafts between these tags are the model's thoughts, not its answer.
const THOUGHTS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// It can stop where the text does, and go on when there is more.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    pub(crate) operations: Vec<Operation>,
    /// Everything before this has been read for good.
    pub(crate) offset: usize,
    /// What had been read turned out to be drafts, and was dropped.
    pub(crate) has_restarted: bool,
    prose_start: usize,
    fence: Option<Fence>,
}

impl Scanner {
    /// Reads on. If the text ends within an edit, gives the operations of that edit.
    pub(crate) fn scan(
        &mut self,
        text: &str,
        dialects: &Dialects,
        is_final: bool,
    ) -> Result<Option<Vec<Operation>>, Error> {
        if self.offset == 0 && text.starts_with(BOM) {
            (self.offset, self.prose_start) = (BOM.len_utf8(), BOM.len_utf8());
        }
        let mut whole_line = "";
        while let Some(rest) = text.get(self.offset..).filter(|rest| !rest.is_empty()) {
            if whole_line.is_empty() {
                whole_line = first_line(rest);
            }
            let line = crate::source::without_ending(whole_line);
            let cursor = Cursor {
                prose: &text[self.prose_start..self.offset],
                rest,
                line,
                last_path: self.operations.last().map_or("", |operation| &operation.path),
                is_fenced: self.fence.is_some(),
                is_final,
            };
            let mut read = dialects.0.iter().map(|dialect| dialect.read(&cursor).transpose());
            let block = match thoughts(&cursor) {
                None => read.find_map(|block| block).transpose()?,
                thoughts => thoughts,
            };
            let length = match block {
                Some(Block { length: None, operations }) => return Ok(Some(operations)),
                Some(Block { length: Some(length), mut operations }) => {
                    self.operations.append(&mut operations);
                    limits::check(
                        self.operations.len(),
                        limits::MAX_OPERATIONS,
                        "edits in the reply",
                    )?;
                    let length = rest.ceil_char_boundary(length.max(1));
                    self.prose_start = self.offset + length;
                    length
                }
                None if !is_final && !whole_line.ends_with('\n') => break,
                None => {
                    self.pass_prose(line)?;
                    whole_line.len()
                }
            };
            self.offset += length;
            whole_line = whole_line.get(length..).unwrap_or("");
        }
        let stops_in_marker =
            !text.ends_with('\n') && is_start_of_edit(text.rsplit('\n').next().unwrap_or(""));
        Ok((is_final && stops_in_marker && self.prose_start < text.len()).then(Vec::new))
    }

    fn pass_prose(&mut self, line: &str) -> Result<(), Error> {
        // Leaving out a broken edit would apply only a part of what was meant.
        if search_replace::is_closer(line) {
            return Err(Error::malformed(format!(
                "`{}` has no `<<<<<<< SEARCH` line above it",
                line.trim()
            )));
        }
        let word = line.trim_matches(['*', '#', ':', ' ']);
        if word == "REPLACE" || (line.starts_with(">>>>>>> ") && !self.operations.is_empty()) {
            return Err(Error::malformed(
                "a block lacks its markers. Write `<<<<<<< SEARCH`, the old lines, `=======`, the new \
                 lines and `>>>>>>> REPLACE`",
            ));
        }
        if ["<parameter=old_", "<old_str"].iter().any(|tag| line.trim_start().starts_with(tag)) {
            return Err(Error::malformed(
                "an edit is written in XML tags. Send it as JSON, with `path`, `old_string` and `new_string`",
            ));
        }
        // A chat template may open the thoughts itself, so that the reply only closes them.
        if THOUGHTS.iter().any(|(_, closer)| line.trim() == *closer) {
            (self.operations, self.fence, self.has_restarted) = (Vec::new(), None, true);
        }
        self.fence = match self.fence {
            Some(fence) if fence.is_closed_by(line) => None,
            None => Fence::opened_by(line),
            open => open,
        };
        Ok(())
    }
}

fn thoughts(at: &Cursor<'_>) -> Option<Block> {
    let (_, closer) =
        THOUGHTS.iter().find(|(opener, _)| at.line.trim_start().starts_with(opener))?;
    Some(match at.rest.find(closer) {
        Some(end) => Block::complete(end + closer.len(), Vec::new()),
        None => Block::unfinished(Vec::new()),
    })
}

/// Whether a last line is the beginning of one more edit.
fn is_start_of_edit(line: &str) -> bool {
    ["<<<", "--- a/", "diff --git", "*** "].iter().any(|start| line.trim_start().starts_with(start))
}
