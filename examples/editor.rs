//! What an editor does with a model's reply: highlight its hunks while it streams, keep up with the
//! user's typing, report a conflict, put what is left as LSP edits, accept it, and undo.
//!
//! Run it with `cargo run --example editor`.
#![expect(clippy::print_stdout, reason = "the output is the demonstration")]

use std::error::Error;

use jig_edit::editor::lsp::PositionEncoding;
use jig_edit::editor::{Bias, ChangeSet, Document, Proposal, Status};
use jig_edit::{Change, Stream};
use ropey::Rope;

const FILE: &str = "\
def fee(amount):
    label = \"💶 fee\"; rate = 0.02
    return label, amount * rate


def refund(amount):
    return -amount
";

/// The first hunk has lost its indentation, as models' hunks do.
const REPLY: &str = "\
I'll raise the rate and round refunds.

fees.py
<<<<<<< SEARCH
label = \"💶 fee\"; rate = 0.02
return label, amount * rate
=======
label = \"💶 fee\"; rate = 0.03
return label, amount * rate
>>>>>>> REPLACE

fees.py
<<<<<<< SEARCH
    return -amount
=======
    return -round(amount, 2)
>>>>>>> REPLACE
";

/// The host's state. The rope is its own, and the document follows it.
struct Editor {
    rope: Rope,
    document: Document,
    cursor: usize,
}

impl Editor {
    fn apply(&mut self, changes: &ChangeSet) -> Result<(), Box<dyn Error>> {
        changes.apply(&mut self.rope)?;
        changes.apply(&mut self.document)?;
        self.cursor = changes.map(self.cursor, Bias::After);
        Ok(())
    }

    fn type_before(&mut self, place: &str, text: &str) -> Result<ChangeSet, Box<dyn Error>> {
        self.cursor = self.document.text().find(place).ok_or("no such place")?;
        let typed = ChangeSet::new(&self.rope, [Change::new(self.cursor..self.cursor, text)])?;
        self.apply(&typed)?;
        Ok(typed)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let rope = Rope::from_str(FILE);
    let mut editor = Editor { document: Document::new("fees.py", &rope), rope, cursor: 0 };

    // The reply speaks of the text that the model was shown, so keep that, and all typing since.
    let mut shown = editor.document.clone();
    let typed = editor.type_before("def fee", "import math\n\n\n")?;

    let (mut stream, resolver) = (Stream::new(), shown.resolver());
    let (mut received, mut highlighted) = (0, None);
    for token in REPLY.split_inclusive(' ') {
        stream.push(token);
        received += token.len();
        let hunk = stream.pending().and_then(|operation| operation.action.hunk());
        let lines = hunk.and_then(|hunk| resolver.locate(hunk));
        if let Some(lines) = lines.filter(|lines| highlighted.as_ref() != Some(lines)) {
            println!("after {received} of {} bytes: highlight lines {lines:?}", REPLY.len());
            highlighted = Some(lines);
        }
    }

    let checked = shown.plan(&stream.finish()?)?;
    println!("parse gate ran: {}; recovered: {:?}", checked.parsed, checked.recovered);
    let mut proposal = Proposal::new(&checked.edit);
    proposal.rebase(&typed, &editor.rope)?;

    // The user types on while reviewing, on a line that the model wants too.
    let typed = editor.type_before("-amount", "0.9 * ")?;
    for index in proposal.rebase(&typed, &editor.rope)? {
        println!("suggestion {index} conflicts with your typing");
        proposal.reject(index)?;
    }
    let statuses: Vec<_> = proposal.suggestions().iter().map(|it| it.status).collect();
    assert_eq!(statuses, [Status::Open, Status::Rejected]);

    let preview = proposal.changes_for([0], &editor.rope)?;
    for encoding in [PositionEncoding::Utf8, PositionEncoding::Utf16, PositionEncoding::Utf32] {
        let edits = preview.to_lsp(&editor.rope, encoding)?;
        println!("{encoding:?}: {}", serde_json::to_string(&edits)?);
    }

    let (before, cursor_before) = (editor.rope.clone(), editor.cursor);
    let accepted = proposal.accept(0, &mut editor.rope)?;
    accepted.apply(&mut editor.document)?;
    editor.cursor = accepted.map(editor.cursor, Bias::After);
    println!("\n{}", editor.rope);
    assert!(editor.document.text().contains("    label = \"💶 fee\"; rate = 0.03\n"));
    assert!(editor.document.text()[editor.cursor..].starts_with("-amount"));
    assert!(editor.document.tree().is_some_and(|tree| tree.errors().is_empty()));

    editor.apply(&accepted.invert())?;
    assert_eq!((&editor.rope, editor.cursor), (&before, cursor_before));
    println!("undone, and your typing is still there");
    Ok(())
}
