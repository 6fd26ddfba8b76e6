//! What Jig's other crates need of this one. It is no part of the API, and may change in any release.

use std::path::Path;

pub use crate::scratch::delta::Delta;
use crate::{Command, Error, Patch, Scratch, Snapshot, command::Author};

/// What it takes to get from `before` to `after`.
pub fn delta(before: &Snapshot, after: &Snapshot) -> Result<Delta, Error> {
    before.delta_to(after)
}

/// Makes the changes of `delta` in `scratch`, or none and [`Error::Conflict`].
pub fn advance(scratch: &Scratch, delta: &Delta) -> Result<(), Error> {
    scratch.advance(delta)
}

/// The files of `snapshot`, less the one at the relative `path`.
pub fn without(snapshot: Snapshot, path: &Path) -> Snapshot {
    snapshot.without(path)
}

/// [`Patch::then`], for patches in which `mask` may have been written over some of a file's text.
pub fn then_masked(first: &Patch, next: &Patch, mask: &str) -> Result<Patch, Error> {
    first.then_excusing(next, |text| String::from_utf8_lossy(text).contains(mask))
}

/// A new copy of the origin as it is now, beside `scratch`.
pub fn renewed(scratch: &Scratch) -> Result<Scratch, Error> {
    Scratch::create_in(scratch.origin(), scratch.parent())
}

/// Has [`Allowlisted`](crate::Allowlisted) judge `line`, from which the caller made `command` by
/// adding arguments and variables of its own.
pub fn written_as(mut command: Command, line: &str) -> Command {
    command.author = Author::Adapted(line.to_owned());
    command
}
