//! Hashes for labels. Reports store them, so how they are made must not change.

use std::path::Path;

/// Sixteen hex digits.
pub(crate) fn hash(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex().chars().take(16).collect()
}

/// The same of a file, or of a folder's files.
pub(crate) fn hash_files(path: &Path) -> String {
    let names = jig_files::Root::new(path).map(|root| root.files()).unwrap_or_default();
    let of = |path: &Path| hash(std::fs::read(path).unwrap_or_default());
    let inside = names.iter().map(|name| format!("{name}{}", of(&path.join(name))));
    hash(of(path) + &inside.collect::<String>())
}
