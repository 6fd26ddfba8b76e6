//! Unified diffs, from git's own down to those with wrong counts or no numbers at all.

mod extent;

use self::extent::Extent;
use super::diff_rows::{self, Header, tag_of};
use super::lines::Lines;
use super::{Block, Cursor, Dialect, paths};
use crate::family::Family;
use crate::hunk::{Body, Diff};
use crate::row::Tag;
use crate::{Action, Error, Hunk, Operation};

const NO_FILE: &str = "/dev/null";

/// One file's part of a unified diff.
///
/// ```text
/// --- a/src/fees.py
/// +++ b/src/fees.py
/// @@ -1,2 +1,2 @@
///  def total():
/// -    rate = 2
/// +    rate = 3
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct UnifiedDiff;

/// What the lines above the first hunk say. A name is `None` where there is no file.
struct Names {
    old: Option<String>,
    new: Option<String>,
    /// The header alone asks for something, as a rename does.
    needs_no_hunk: bool,
}

impl Dialect for UnifiedDiff {
    fn read(&self, at: &Cursor<'_>) -> Result<Option<Block>, Error> {
        let first = at.line.trim_start();
        let starts = ["diff ", "--- ", "+++ ", "@@", "```diff", "```patch"];
        if !starts.iter().any(|start| first.starts_with(start)) && !is_sequel(at) {
            return Ok(None);
        }
        let (mut lines, mut at) = (Lines::at(at), *at);
        let names = if first.starts_with("```") {
            // Rows straight under the fence, with no header of any kind.
            lines.next();
            if at.is_fenced
                || at.path().is_empty()
                || !(is_bare_hunk(&lines) || is_headless(&lines))
            {
                return Ok(None);
            }
            at.is_fenced = true;
            Names::of(at.path())
        } else if first.starts_with("@@") {
            if lines.clone().nth(1).is_some_and(|line| tag_of(line.text).is_none())
                && Header::parse(first).is_none_or(|it| it.numbers.is_none())
            {
                return Ok(None);
            }
            Names::of(at.path())
        } else {
            match read_names(&mut lines)? {
                Some(names) => names,
                None if lines.peek().is_none() && !at.is_final => {
                    return Ok(Some(Block::unfinished(Vec::new())));
                }
                None => return Ok(None),
            }
        };

        let is_code = names.new.as_deref().is_some_and(|path| Family::of(path).is_code());
        let (mut hunks, mut is_cut) = (Vec::new(), false);
        loop {
            let mut ahead = lines.clone();
            while ahead.next_if(str::is_empty).is_some() {}
            let header = ahead.next_if(|line| line.starts_with("@@"));
            let is_bare = hunks.is_empty()
                && !names.needs_no_hunk
                && (first.starts_with("```") || is_bare_hunk(&ahead));
            if header.is_none() && !is_bare {
                is_cut |= ahead.peek().is_none()
                    && (!at.is_final || (hunks.is_empty() && !names.needs_no_hunk));
                break;
            }
            lines = ahead;
            let is_reply_crlf = header.is_none_or(|line| line.is_crlf);
            let header = header.and_then(|line| Header::parse(line.text)).unwrap_or_default();
            let Extent { rows, ending } = Extent::read(&mut lines, &header, at.is_fenced, is_code);
            let mut diff = diff_rows::diff(&rows);
            is_cut |= ending.is_cut(&mut diff, &header);
            diff.has_endings = !is_reply_crlf && diff.rows.iter().any(|row| row.is_crlf);
            diff.has_heading = diff.rows.iter().any(|row| row.is_old()) || header.numbers.is_some();
            let mut hunk = diff_rows::hunk(diff, &header);
            hunk.scopes
                .extend(Some(header.heading.to_owned()).filter(|heading| !heading.is_empty()));
            hunks.push(hunk);
        }
        share_endings(&mut hunks);
        if first.starts_with("```") {
            lines.next_if(|line| line.starts_with("```"));
        }
        let operations = names.operations(hunks, is_cut)?;
        Ok(Some(if is_cut {
            Block::unfinished(operations)
        } else {
            Block::complete(lines.offset, operations)
        }))
    }
}

/// A diff that shows a CRLF in one hunk means the LF in another.
fn share_endings(hunks: &mut [Hunk]) {
    if hunks.iter().filter_map(Hunk::diff).any(|diff| diff.has_endings) {
        for hunk in hunks {
            if let Body::Diff(diff) = &mut hunk.body {
                diff.has_endings = diff.is_counted;
            }
        }
    }
}

fn is_bare_hunk(lines: &Lines<'_>) -> bool {
    lines.peek().is_some_and(|line| {
        tag_of(line.text).is_some() && !["---", "+++"].iter().any(|it| line.text.starts_with(it))
    })
}

/// Whether a plain fence after an edit holds nothing but rows, removed and added ones among them.
fn is_sequel(at: &Cursor<'_>) -> bool {
    if at.line.trim() != "```" || at.is_fenced || at.last_path.is_empty() {
        return false;
    }
    let rows =
        Lines::at(at).skip(1).map(|line| line.text).take_while(|line| !line.starts_with("```"));
    let mut tags = rows.filter(|row| !row.is_empty()).map(tag_of);
    let has = |tag| tags.clone().any(|it| it == Some(tag));
    has(Tag::Remove) && has(Tag::Add) && tags.all(|tag| tag.is_some())
}

/// Whether a fence holds changes, below context that lost its space, and no header of any dialect.
fn is_headless(lines: &Lines<'_>) -> bool {
    let headers = ["---", "+++", "@@", "diff ", "***", "<<<", "{\""];
    let mut rows = lines.clone().map(|line| line.text).take_while(|line| !line.starts_with("```"));
    rows.clone().any(|row| row.starts_with(['+', '-']))
        && !rows.any(|row| headers.iter().any(|header| row.trim_start().starts_with(header)))
}

/// `None` if these lines turn out to be no header.
fn read_names(lines: &mut Lines<'_>) -> Result<Option<Names>, Error> {
    let git = lines.next_if(|line| line.starts_with("diff --git "));
    let mut names = git.map(|line| git_names(&line.text["diff --git ".len()..]));
    let (mut is_renamed, mut needs_no_hunk) = (false, false);
    while let (Some((old, new)), Some(line)) = (&mut names, lines.peek()) {
        let starts = |words: &[&str]| words.iter().any(|word| line.text.starts_with(word));
        if starts(&[
            "old mode",
            "copy from",
            "GIT binary",
            "Binary files",
            "new file mode 12",
            "new file mode 16",
        ]) {
            return Err(Error::malformed(format!(
                "`{}` cannot be applied: an edit changes only the text and the names of files",
                crate::view::clipped(line.text)
            )));
        } else if let Some(path) = line.text.strip_prefix("rename from ") {
            (*old, is_renamed) = (paths::unquoted(path), true);
        } else if let Some(path) = line.text.strip_prefix("rename to ") {
            (*new, is_renamed) = (paths::unquoted(path), true);
        } else if starts(&["new file", "deleted file"]) {
            NO_FILE.clone_into(if starts(&["new"]) { old } else { new });
            needs_no_hunk = true;
        } else if !starts(&["index ", "similarity ", "dissimilarity "]) {
            break;
        }
        lines.next();
    }
    let mut ahead = lines.clone();
    let mut name = |mark: &str| {
        ahead.next_if(|line| line.starts_with(mark)).map(|line| header_name(&line.text[4..]))
    };
    let marked = match (name("--- "), name("+++ ")) {
        (Some(old), Some(new)) => Some(without_prefixes(old, new)),
        // One of the two lines is often forgotten.
        (Some(only), None) | (None, Some(only))
            if ahead.peek().is_some_and(|it| it.text.starts_with("@@")) =>
        {
            let path = only.strip_prefix("a/").or(only.strip_prefix("b/")).unwrap_or(&only);
            Some((path.to_owned(), path.to_owned()))
        }
        (Some(only), None) if ahead.peek().is_none() => {
            *lines = ahead.clone();
            (only.starts_with("a/") || only == NO_FILE).then(|| (only.clone(), only))
        }
        _ => None,
    };
    if marked.is_some() {
        *lines = ahead;
    }
    let Some((old, new)) = (if is_renamed { names } else { marked.or(names) }) else {
        return Ok(None);
    };
    let [old, new] = [old, new].map(|name| Some(name).filter(|name| !name.ends_with("dev/null")));
    let needs_no_hunk = is_renamed
        || new.is_none()
        || (needs_no_hunk && lines.peek().is_none_or(|it| !it.text.starts_with('+')));
    Ok(Some(Names { old, new, needs_no_hunk }))
}

/// The name on a `---` or `+++` line, without the time that may follow it.
fn header_name(text: &str) -> String {
    let name = text.split('\t').next().unwrap_or(text);
    let notes =
        [" (original)", " (modified)", " (updated)", " (old)", " (new)", " (before)", " (after)"];
    let name = notes.iter().find_map(|note| name.strip_suffix(note)).unwrap_or(name);
    let is_date =
        |rest: &str| rest.get(..10).is_some_and(|it| it.split('-').map(str::len).eq([4, 2, 2]));
    let date = name
        .match_indices(' ')
        .find(|(at, _)| is_date(&name[at + 1..]) && name[*at..].contains(':'));
    paths::unquoted(date.map_or(name, |(at, _)| &name[..at]))
}

fn git_names(text: &str) -> (String, String) {
    // Names may hold spaces, but unless the file is renamed the two are equally long.
    let halves = text.split_at_checked(text.len() / 2).filter(|(_, new)| new.starts_with(' '));
    let (old, new) = halves.or_else(|| text.split_once(' ')).unwrap_or((text, text));
    without_prefixes(paths::unquoted(old), paths::unquoted(new))
}

fn without_prefixes(old: String, new: String) -> (String, String) {
    let (bare_old, bare_new) = (old.strip_prefix("a/"), new.strip_prefix("b/"));
    match (bare_old, bare_new) {
        (Some(old), Some(new)) => (old.to_owned(), new.to_owned()),
        (Some(bare), None) if new == NO_FILE || new == bare => (bare.to_owned(), new),
        (None, Some(bare)) if old == NO_FILE || old == bare => (old, bare.to_owned()),
        _ if old == NO_FILE || new == NO_FILE => (old, new),
        // Two names without git's prefixes are a file and its backup, not a rename.
        _ if new.ends_with(".new") => (old.clone(), old),
        _ => (new.clone(), new),
    }
}

impl Names {
    fn of(path: String) -> Self {
        Self { old: Some(path.clone()), new: Some(path), needs_no_hunk: false }
    }

    fn operations(self, hunks: Vec<Hunk>, is_cut: bool) -> Result<Vec<Operation>, Error> {
        let diffs = || hunks.iter().filter_map(Hunk::diff);
        let side = |tag| diffs().map(|diff| diff.side(tag)).collect::<String>();
        match (self.old, self.new) {
            (None, Some(path)) => {
                let is_stray = |row: &crate::row::Row| row.is_anchor() || row.tag == Tag::Remove;
                if diffs().any(|diff| diff.rows.iter().any(is_stray)) {
                    return Err(Error::malformed(format!(
                        "{path} is a new file, so start every line of it with `+`"
                    )));
                }
                let all_added = |diff: &Diff| {
                    let mut diff = diff.clone();
                    diff.rows.iter_mut().for_each(|row| row.tag = Tag::Add);
                    diff.side(Tag::Add)
                };
                Ok(vec![Operation::new(path, Action::Create(diffs().map(all_added).collect()))])
            }
            (Some(path), None) => {
                let text = Some(side(Tag::Remove)).filter(|text| !text.is_empty());
                Ok(vec![Operation::new(path, Action::Delete { text })])
            }
            (Some(old), Some(new)) if !hunks.is_empty() || old != new => {
                let rename =
                    (old != new).then(|| Operation::new(old, Action::Rename { to: new.clone() }));
                let edits =
                    hunks.into_iter().map(|hunk| Operation::new(new.clone(), Action::Edit(hunk)));
                Ok(rename.into_iter().chain(edits).collect())
            }
            _ if is_cut => Ok(Vec::new()),
            _ => Err(Error::malformed(
                "a file's `---` and `+++` lines are not followed by a hunk that starts with `@@`",
            )),
        }
    }
}
