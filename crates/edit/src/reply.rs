//! A model's reply, as operations.

use crate::dialect::{Dialects, Scanner};
use crate::{Error, Operation, Reason, limits};

/// The operations in a reply, in the order in which it gives them.
///
/// ```
/// use jig_edit::{Action, Reply};
///
/// let reply = Reply::parse("Done:\n```diff\n--- a/a.py\n+++ b/a.py\n@@\n-x = 1\n+x = 2\n```\n")?;
/// assert_eq!(reply.operations()[0].path, "a.py");
/// assert!(matches!(reply.operations()[0].action, Action::Edit(_)));
/// # Ok::<(), jig_edit::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    operations: Vec<Operation>,
}

impl Reply {
    /// Finds the edits in `text`, in any of the built-in dialects, amid prose and code fences.
    ///
    /// # Errors
    /// If there is none, if one is malformed, or if the text stops in the middle of one.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with(text, &Dialects::default())
    }

    /// Like [`parse`](Self::parse), in the given dialects.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
    pub fn parse_with(text: &str, dialects: &Dialects) -> Result<Self, Error> {
        limits::check(text.len(), limits::MAX_REPLY_BYTES, "bytes in the reply")?;
        // A terminal may paste a carriage return for each line feed.
        if !text.trim_end().contains('\n') && text.trim_end().contains('\r') {
            return Self::parse_with(&text.replace("\r\n", "\n").replace('\r', "\n"), dialects);
        }
        let mut scanner = Scanner::default();
        if scanner.scan(text, dialects, true)?.is_some() {
            return Err(Reason::CutShort.into());
        } else if !scanner.operations.is_empty() {
            return Ok(Self { operations: scanner.operations });
        }
        // A client may hand over the reply still encoded as a JSON string.
        let inner = serde_json::from_str::<String>(text).map_err(|_| Reason::NoEdit)?;
        Self::parse_with(&inner, dialects)
    }

    /// The operations.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// Directs the operations that name no file to `path`, such as an editor's open document.
    #[must_use]
    pub fn assume_path(mut self, path: &str) -> Self {
        for operation in self.operations.iter_mut().filter(|it| it.path.is_empty()) {
            path.clone_into(&mut operation.path);
        }
        self
    }
}

impl From<Vec<Operation>> for Reply {
    fn from(operations: Vec<Operation>) -> Self {
        Self { operations }
    }
}
