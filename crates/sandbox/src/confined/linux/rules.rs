//! The paths on which Landlock gives a command rights.

use std::{collections::BTreeSet, ffi::CString, fs, path::Path};

use landlock::{ABI, AccessFs, BitFlags};

use super::{
    c_path,
    layout::{Kind, Mount},
};
use crate::{Scratch, confined::access::Access};

pub(super) const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

pub(super) struct Rule {
    pub(super) path: CString,
    pub(super) rights: BitFlags<AccessFs>,
}

fn rule(path: &Path, rights: impl Into<BitFlags<AccessFs>>) -> Rule {
    Rule { path: c_path(path), rights: rights.into() }
}

fn all_rights() -> BitFlags<AccessFs> {
    let writing = AccessFs::from_write(ABI::V3) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    writing | AccessFs::ReadFile | AccessFs::ResolveUnix
}

/// For a command that sees the host's own mounts.
pub(super) fn on_the_host(scratch: &Scratch, access: &Access) -> Vec<Rule> {
    // Disks, which root could read credentials from, and the user's terminals.
    let hidden: BTreeSet<_> =
        access.hidden.iter().map(|it| &**it).chain([Path::new("/dev")]).collect();
    let on_devices = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::IoctlDev;
    let mut rules: Vec<_> = DEVICES.iter().map(|it| rule(it.as_ref(), on_devices)).collect();
    rules.extend([scratch.root().path(), scratch.temp_dir()].map(|it| rule(it, all_rights())));

    let granted = access.readable.iter().chain(&access.writable).map(|it| &**it);
    for path in [Path::new("/"), scratch.home()].into_iter().chain(granted) {
        allow_around(path, &hidden, AccessFs::ReadFile.into(), &mut rules);
    }
    for path in &access.writable {
        // A cache has to grow, so this covers what is hidden in it too. Moving files between
        // folders does not get around that: Landlock refuses a move that would gain a right.
        rules.push(rule(path, all_rights() & !AccessFs::ReadFile));
    }
    rules
}

/// Landlock can only allow, so a folder with something hidden in it is allowed entry by entry.
fn allow_around(
    path: &Path,
    hidden: &BTreeSet<&Path>,
    rights: BitFlags<AccessFs>,
    rules: &mut Vec<Rule>,
) {
    match hidden.range(path..).next() {
        Some(next) if *next == path => {}
        Some(next) if next.starts_with(path) => {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                allow_around(&entry.path(), hidden, rights, rules);
            }
        }
        _ => rules.push(rule(path, rights)),
    }
}

/// For a command among `mounts`. They already decide what it reads and writes, but a read-only
/// mount still lets it connect to a socket, or write to a pipe.
pub(super) fn among(mounts: &[Mount]) -> Vec<Rule> {
    let shows_the_host = |at: &Path| {
        mounts.iter().any(|it| matches!(it.kind, Kind::ReadOnly(_)) && it.at.starts_with(at))
    };
    let mut rules = Vec::new();
    for Mount { at, kind } in mounts {
        let mut rights = match kind {
            Kind::Writable(_) => all_rights(),
            Kind::Devices => all_rights() | AccessFs::IoctlDev,
            _ => continue,
        };
        // A right on a folder extends to the mounts beneath it.
        if shows_the_host(at) {
            rights.remove(AccessFs::ResolveUnix);
        }
        rules.push(rule(at, rights));
    }
    rules
}
