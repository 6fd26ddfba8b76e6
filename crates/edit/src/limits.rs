//! How much is accepted. Anything more is refused at once, with [`Reason::TooLarge`].
//! A later release may raise a limit.

use crate::Reason;

/// The bytes in one reply: 16 MiB.
pub const MAX_REPLY_BYTES: usize = 16 << 20;
/// The bytes in one text that is edited: 16 MiB.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// The operations in one reply, and so the hunks for one text.
pub const MAX_OPERATIONS: usize = 10_000;

pub(crate) fn check(amount: usize, limit: usize, what: &'static str) -> Result<(), Reason> {
    if amount > limit { Err(Reason::TooLarge { what, limit }) } else { Ok(()) }
}
