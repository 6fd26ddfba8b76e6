//! Tool names that every provider accepts, and that no two servers share.

const MOST_BYTES: usize = 64;
const MOST_SERVER_BYTES: usize = 32;

pub(super) const SERVER_RULE: &str =
    "a server's name is a letter, then letters, digits, `-` and single inner `_`, 32 at most";

fn is_safe(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// With no `__` in it and no `_` at its end, the first `__` of a tool's name ends the server's.
pub(super) fn is_server_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.len() <= MOST_SERVER_BYTES
        && name.chars().all(is_safe)
        && name.split('_').all(|word| !word.is_empty())
}

/// `SERVER__TOOL`. A name that has to be altered ends in a hash of the original, so it stays the
/// same whatever other tools the server has.
pub(super) fn qualified(server: &str, tool: &str) -> String {
    let name = format!("{server}__{tool}");
    if name.len() <= MOST_BYTES && name.chars().all(is_safe) {
        return name;
    }
    let fnv = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let suffix = format!("_{:08x}", tool.bytes().fold(0x811c_9dc5, fnv));
    let safe = name.chars().map(|c| if is_safe(c) { c } else { '_' });
    safe.take(MOST_BYTES - suffix.len()).chain(suffix.chars()).collect()
}
