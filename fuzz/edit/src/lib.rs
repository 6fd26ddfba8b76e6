//! What must hold for any reply, in any dialect, against any file.
//!
//! An input is a reply. If it holds a `§`, what follows that is the text of every file it names.
//!
//! ```sh
//! cargo fuzz run -s none --fuzz-dir fuzz/edit json fuzz/edit/corpus/json fuzz/edit/seeds/json
//! ```

use jig_edit::dialect::{Dialect, Dialects};
use jig_edit::gate::Gates;
use jig_edit::{Error, Files, Reason, Reply, Resolver, Stream, plan};

const USUAL_TEXT: &str =
    "def f(a):\n    # Add one to it and give it back.\n    b = a + 1\n\n    return b\n";

struct Everywhere<'a>(&'a str);

impl Files for Everywhere<'_> {
    fn read(&mut self, path: &str) -> Result<Option<String>, Error> {
        Ok((!path.starts_with("new")).then(|| self.0.to_owned()))
    }
}

/// Panics if reading or planning `input` does, or gives a result that contradicts itself.
pub fn check(dialect: impl Dialect + 'static, input: &str) {
    let (reply, text) = input.split_once('§').unwrap_or((input, USUAL_TEXT));
    let dialects = Dialects::none().with(dialect);
    let parsed = Reply::parse_with(reply, &dialects);

    let mut stream = Stream::new().dialects(dialects);
    let (first, second) = reply.split_at(reply.floor_char_boundary(reply.len() * 2 / 3));
    stream.push(first);
    if let Some(hunk) = stream.pending().and_then(|operation| operation.action.hunk())
        && let Some(lines) = Resolver::new("a.py", text).locate(hunk)
    {
        assert!(*lines.start() >= 1 && *lines.end() <= text.lines().count() + 1);
    }
    stream.push(second);
    assert_eq!(stream.finish(), parsed);

    let reply = parsed.map(|reply| reply.assume_path("a.py"));
    match reply.and_then(|reply| plan(&reply, &mut Everywhere(text), &Gates::none())) {
        Ok(plan) => {
            assert!(!plan.diff().is_empty() && !plan.to_string().is_empty());
            for file in plan.files().iter().filter(|file| file.old_path.is_some()) {
                assert_eq!(file.edit.old_text(), text);
            }
        }
        Err(error) => {
            assert!(error.to_string().starts_with("nothing changed: "));
            // That refusal is the last guard against a fault in the engine itself.
            if let (Some(_), Reason::Malformed { problem, .. }) = (error.path(), error.reason()) {
                assert!(!problem.starts_with("the hunks cannot be combined"));
            }
        }
    }
}
