//! Edits as JSON: a tool's arguments, a list of them, or whole tool calls.

mod fields;
mod unquoted;

use serde_json::Value;

use self::fields::Fields;
use self::unquoted::Verb;
use super::json::{self, Parsed, Stop};
use super::lines::Lines;
use super::{Block, Cursor, Dialect, patch};
use crate::hunk::Places;
use crate::view::parse_counted;
use crate::{Action, Error, Hunk, Operation, Reason, Reply};

/// Calls may hold JSON in strings, but not without end.
const MAX_DEPTH: usize = 12;

/// Objects with a path and an old and a new text, under the usual names for those.
///
/// ```json
/// {"path": "src/fees.py", "old_string": "rate = 2", "new_string": "rate = 3"}
/// ```
///
/// It also carries numbered edits, edits by name, and whole, new, deleted and renamed files.
#[derive(Debug, Clone, Copy, Default)]
pub struct Json;

impl Dialect for Json {
    fn read(&self, at: &Cursor<'_>) -> Result<Option<Block>, Error> {
        let Some(start) = start_in(at) else { return Ok(None) };
        let Parsed { value, length, stop } = json::parse(&at.rest[start..]);
        let mut walk = Walk { is_whole: stop.is_none(), cursor: Some(at), ..Walk::default() };
        let walked =
            walk.value(&value, &Context::default(), 0).and_then(|()| walk.left_nothing_out());
        let is_edit =
            walked.is_err() || !walk.operations.is_empty() || fields::names_a_file(&value);
        match stop {
            None => walked.map(|()| Some(Block::complete(start + length, walk.operations))),
            Some(Stop::End) if is_edit || !at.is_final || !at.last_path.is_empty() => {
                Ok(Some(Block::unfinished(walk.operations)))
            }
            Some(Stop::Invalid(why)) if is_edit => {
                let before = &at.rest[..start + length];
                let near = &before[before.floor_char_boundary(before.len().saturating_sub(40))..];
                Err(Error::malformed(format!("the JSON is not valid after `{near}`: {why}")))
            }
            // Passing over what was read keeps the work linear, but must not hide an edit.
            Some(_) => Ok(Some(Block::complete(at.line.len().min(start + length), Vec::new()))),
        }
    }
}

/// Where on the cursor's line an object with a key starts, or a list of such.
fn start_in(at: &Cursor<'_>) -> Option<usize> {
    let opens = |start: &usize| {
        let text = &at.rest[*start..];
        let object = text.strip_prefix('[').map_or(text, str::trim_start);
        let is_alone = || at.line[..*start].trim().is_empty();
        match object.strip_prefix('{').map(str::trim_start) {
            Some("") => is_alone(),
            Some(inside) => inside.starts_with(['"', '\'']) || fields::starts_with_bare_key(inside),
            None => object.is_empty() && !at.is_final && is_alone(),
        }
    };
    memchr::memchr2_iter(b'{', b'[', at.line.as_bytes()).find(opens)
}

/// Whether the code block under `path` holds edits, rather than the text of that file.
pub(super) fn is_edit(path: &str, text: &str) -> bool {
    let mut walk = Walk { is_whole: true, ..Walk::default() };
    let is_broken = text.trim_start().starts_with(['{', '['])
        && walk.value(&json::parse(text).value, &Context::default(), 0).is_err();
    let is_data = path.ends_with(".json");
    (is_broken && !is_data)
        || walk.operations.iter().any(|it| !is_data || it.action.hunk().is_some())
}

/// What an object takes from those around it.
#[derive(Clone, Copy, Default)]
struct Context<'v> {
    path: Option<&'v str>,
    verb: Option<&'v str>,
    is_listed: bool,
}

#[derive(Default)]
struct Walk<'c> {
    operations: Vec<Operation>,
    /// The value was read to its end, so what it lacks is a fault.
    is_whole: bool,
    cursor: Option<&'c Cursor<'c>>,
    /// The files of objects that were not understood, and whether each is surely an edit.
    unread: Vec<(String, bool)>,
}

impl Walk<'_> {
    /// Passing over an edit would apply only a part of what was meant.
    fn left_nothing_out(&self) -> Result<(), Error> {
        let is_among_edits = !self.operations.is_empty();
        match self.unread.iter().find(|(_, is_edit)| self.is_whole && (*is_edit || is_among_edits))
        {
            Some((path, _)) => Err(Error::malformed(format!(
                "the edit to {path} needs `old_string` and `new_string`"
            ))),
            None => Ok(()),
        }
    }

    fn value(&mut self, value: &Value, outer: &Context<'_>, depth: usize) -> Result<(), Error> {
        match value {
            _ if depth > MAX_DEPTH => Ok(()),
            Value::Array(items) => {
                items.iter().try_for_each(|item| self.value(item, outer, depth + 1))
            }
            Value::Object(object) => self.object(&Fields::new(object), outer, depth),
            Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
                let inner = json::parse(text);
                match inner.stop {
                    Some(stop) if self.is_whole && fields::names_a_file(&inner.value) => {
                        Err(match stop {
                            Stop::End => Reason::CutShort.into(),
                            Stop::Invalid(why) => {
                                Error::malformed(format!("the arguments are not valid JSON: {why}"))
                            }
                        })
                    }
                    _ => self.value(&inner.value, outer, depth + 1),
                }
            }
            Value::String(text)
                if patch::starts_here(text.trim_start().lines().next().unwrap_or("")) =>
            {
                self.patch(text, outer.path.unwrap_or(""))
            }
            _ => Ok(()),
        }
    }

    fn object(
        &mut self,
        fields: &Fields<'_>,
        outer: &Context<'_>,
        depth: usize,
    ) -> Result<(), Error> {
        let context = Context {
            path: fields.path().or(outer.path),
            verb: fields.verb().or(outer.verb),
            is_listed: fields.has_list(),
        };
        let (before, path) = (self.operations.len(), context.path.unwrap_or(""));
        if let Some(action) = self.action(fields, &context)? {
            let path = context.path.map(str::to_owned).or(self.cursor.map(Cursor::path));
            self.operations.push(Operation::new(path.unwrap_or_default(), action));
        } else if let Some(text) =
            fields.patch().filter(|_| context.verb.is_none_or(|verb| !verb.contains("create")))
        {
            self.patch(text, path)?;
        }
        for inner in fields.nested() {
            self.value(inner, &context, depth + 1)?;
        }
        let verb = Verb::new(context.verb.unwrap_or(""));
        let names_file = fields.path().is_some() || (outer.is_listed && context.path.is_some());
        if self.operations.len() == before
            && names_file
            && !fields.has_list()
            && (verb.is_empty() || verb.changes())
        {
            let is_edited = self.cursor.is_some_and(|at| at.last_path == path);
            self.unread.push((path.to_owned(), verb.changes() || fields.has_a_side() || is_edited));
        }
        Ok(())
    }

    fn patch(&mut self, text: &str, path: &str) -> Result<(), Error> {
        if !self.is_whole {
            return Ok(());
        }
        let text = format!("{}\n", text.strip_suffix('\n').unwrap_or(text));
        match Reply::parse(&text) {
            Ok(reply) => self.operations.extend_from_slice(reply.assume_path(path).operations()),
            Err(error) if *error.reason() != Reason::NoEdit => return Err(error),
            Err(_) if !path.is_empty() => {
                let cursor = Cursor {
                    prose: "",
                    rest: &text,
                    line: "",
                    last_path: "",
                    is_fenced: false,
                    is_final: true,
                };
                patch::update(
                    path,
                    &Lines::at(&cursor).collect::<Vec<_>>(),
                    false,
                    &mut self.operations,
                );
            }
            Err(_) => {}
        }
        Ok(())
    }

    fn action(&self, fields: &Fields<'_>, context: &Context<'_>) -> Result<Option<Action>, Error> {
        let verb = Verb::new(context.verb.unwrap_or(""));
        if let Some(old) = fields.old() {
            return self.replacement(fields, old, context, verb.deletes() || fields.deletes());
        } else if context.path.is_none() {
            return Ok(None);
        }
        // While it is still arriving, the text may yet come.
        let text = fields.new_text().or((!self.is_whole).then(String::new));
        if let Some(hunk) = unquoted::hunk(fields, &verb, text.as_deref(), self.is_whole)? {
            return Ok(Some(Action::Edit(hunk)));
        }
        unquoted::file_action(fields, &verb)
    }

    fn replacement(
        &self,
        fields: &Fields<'_>,
        old: &Value,
        context: &Context<'_>,
        deletes: bool,
    ) -> Result<Option<Action>, Error> {
        let nothing = if old.is_array() { Value::Array(Vec::new()) } else { Value::from("") };
        let new = match fields.new_value() {
            Some(new) => new,
            None if !self.is_whole || deletes => &nothing,
            None if context.path.is_none() || !fields.is_surely_old() => return Ok(None),
            None => {
                return Err(Error::malformed(
                    "give both `old_string` and `new_string`. To delete text, make `new_string` empty",
                ));
            }
        };
        if context.path.is_none()
            && !fields.is_surely_old()
            && self.cursor.is_none_or(|at| at.path().is_empty())
        {
            return Ok(None);
        }
        let verb = Verb::new(context.verb.unwrap_or(""));
        let inserts = fields.has_position() || (verb.inserts() && !verb.replaces());
        if inserts && self.is_whole && !fields::repeats(new, old) {
            return Err(Error::malformed(
                "the old text would be lost. To insert beside it, give it as `old_string`, and again \
                 within `new_string` with the new lines",
            ));
        }
        let mut hunk = match (old, new, fields::lines(old), fields::lines(new)) {
            (Value::String(old), Value::String(new), ..) => Hunk::replace(old, new),
            (.., Some(old), Some(new)) => {
                let is_numbered =
                    |line: &&str| parse_counted(line).is_some_and(|(number, _)| number.is_some());
                match old.first().is_some_and(is_numbered) {
                    true => Hunk::numbered(&old, &new)?,
                    false => Hunk::lines(&old, &new),
                }
            }
            _ if context.path.is_none() => return Ok(None),
            _ => {
                return Err(Error::malformed(
                    "the old and the new text must be strings, or lists of lines",
                ));
            }
        };
        hunk.near = hunk.near.or(fields.line());
        hunk.places = match fields.count() {
            _ if fields.is_unsupported() => {
                return Err(Error::malformed(
                    "patterns and numbered occurrences are not supported. Quote the text itself, with enough around it to fit one place",
                ));
            }
            Some(count) if count > 1 => Places::Exactly(count),
            _ if fields.replaces_all() => Places::All,
            _ => Places::One,
        };
        Ok(Some(Action::Edit(hunk)))
    }
}
