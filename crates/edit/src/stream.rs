//! Reading a reply while it arrives.

use crate::dialect::{Dialects, Scanner};
use crate::{Error, Operation, Reply, limits};

/// An edit that is still open is read again from its start. Past this many bytes that waits until
/// it has grown by an eighth, so that the work stays linear.
const EAGER_BYTES: usize = 4096;

/// A reply that arrives in pieces. It shows where an edit will land before the edit is complete.
///
/// ```
/// use jig_edit::{Resolver, Stream};
///
/// let mut stream = Stream::new();
/// stream.push("a.py\n<<<<<<< SEARCH\ny = 2\n===");
/// let hunk = stream.pending().and_then(|operation| operation.action.hunk()).ok_or("no hunk")?;
/// assert_eq!(Resolver::new("a.py", "x = 1\ny = 2\n").locate(hunk), Some(2..=2));
///
/// stream.push("====\ny = 3\n>>>>>>> REPLACE\n");
/// assert_eq!(stream.operations().len(), 1);
/// assert_eq!(stream.finish()?.operations()[0].path, "a.py");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Stream {
    dialects: Dialects,
    text: String,
    scanner: Scanner,
    /// The scanner's operations, and then those of the open edit.
    operations: Vec<Operation>,
    settled: usize,
    pending: Option<Operation>,
    read: usize,
    failed: bool,
}

impl Stream {
    /// For the built-in dialects.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the dialects. Call it before the first [`push`](Self::push).
    #[must_use]
    pub fn dialects(self, dialects: Dialects) -> Self {
        Self { dialects, ..self }
    }

    /// Adds the next piece, which may end anywhere.
    pub fn push(&mut self, piece: &str) {
        if self.text.len() > limits::MAX_REPLY_BYTES {
            return;
        }
        self.text.push_str(piece);
        let open = self.text.len() - self.scanner.offset;
        let is_due = open <= EAGER_BYTES || self.text.len() - self.read >= open / 8;
        if self.failed || !is_due {
            return;
        }
        self.read = self.text.len();
        let scanned = self.scanner.scan(&self.text, &self.dialects, false);
        self.failed = scanned.is_err();
        if std::mem::take(&mut self.scanner.has_restarted) {
            self.settled = 0;
        }
        self.operations.truncate(self.settled);
        self.operations.extend_from_slice(&self.scanner.operations[self.settled..]);
        self.settled = self.operations.len();
        let mut open = scanned.ok().flatten().unwrap_or_default();
        self.pending = open.pop();
        self.operations.append(&mut open);
    }

    /// The operations that have arrived in full. They are for showing: the rest of the reply may
    /// yet make it a refusal, so apply only what [`finish`](Self::finish) gives.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// The operation that is arriving, as far as its lines are complete.
    /// [`Resolver::locate`](crate::Resolver::locate) finds the place of its hunk.
    pub fn pending(&self) -> Option<&Operation> {
        self.pending.as_ref()
    }

    /// The whole reply, exactly as [`Reply::parse`] would read it.
    ///
    /// # Errors
    /// As for [`Reply::parse`].
    pub fn finish(self) -> Result<Reply, Error> {
        Reply::parse_with(&self.text, &self.dialects)
    }
}
