use super::{Gate, Objection, ObjectionKind, Subject};

/// Objects to an edit that leaves nothing but white space in a file that had more.
#[derive(Debug, Clone, Copy, Default)]
pub struct EmptyGate;

impl Gate for EmptyGate {
    fn check(&self, subject: &Subject<'_>) -> Result<(), Objection> {
        let is_blank = |text: &str| text.chars().all(|c| c.is_whitespace() || c == '\u{feff}');
        if !is_blank(subject.edit().new_text()) || is_blank(subject.edit().old_text()) {
            return Ok(());
        }
        let message = "this edit would leave the file empty. Send the text that it should have, or \
                       delete the file if that is what you mean";
        Err(Objection::new(message).with_kind(ObjectionKind::Emptied))
    }
}
