//! Edits that move code out of its block in several hunks. Each looks like a slip on its own, as
//! the lines around it have yet to move.

use super::reading::sides;
use crate::Hunk;
use crate::family::Family;
use crate::text::{indent_of, is_blank, opens_block};

/// Whether the hunks show that a change of depth is meant.
pub(crate) fn is_renesting(hunks: &[Hunk], family: Family) -> bool {
    let (mut depth, mut least) = (0, 0);
    for hunk in hunks.iter().filter(|_| hunks.len() > 1) {
        let (mut old, mut new) = sides(hunk);
        old.retain(|line| !is_blank(line));
        new.retain(|line| !is_blank(line));
        if takes_lines_out(&old, &new, family) {
            return true;
        }
        depth += braces_opened(&new, family) - braces_opened(&old, family);
        least = depth.min(least);
    }
    // One hunk removes an opening brace, and a later one its partner.
    least < 0 && depth == 0
}

/// Whether a hunk ends with a line that it moves outwards, and does nothing else or removes a header.
fn takes_lines_out(old: &[&str], new: &[&str], family: Family) -> bool {
    let (Some(was), Some(is)) = (old.last(), new.last()) else { return false };
    let headers = |side: &[&str]| side.iter().filter(|it| opens_block(family.code_of(it))).count();
    was.trim() == is.trim()
        && indent_of(is).len() < indent_of(was).len()
        && (old.iter().map(|it| it.trim()).eq(new.iter().map(|it| it.trim()))
            || (headers(new) < headers(old)
                && old.iter().any(|it| indent_of(it).len() <= indent_of(is).len())))
}

fn braces_opened(side: &[&str], family: Family) -> isize {
    let code = side.iter().filter(|line| !family.is_comment(line)).map(|line| family.code_of(line));
    code.flat_map(str::bytes)
        .map(|byte| isize::from(byte == b'{') - isize::from(byte == b'}'))
        .sum()
}
