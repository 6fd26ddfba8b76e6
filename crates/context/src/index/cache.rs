//! The index on disk: one file for each root.
//!
//! The file is a header, the entries in path order, and a checksum of all that. It is replaced by
//! renaming, so readers and other writers see a whole file; anything else fails the checksum.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::{Buf, Bytes};

use super::Entry;
use super::record::Record;
use super::skip::SkipReason;
use super::stamp::Stamp;
use crate::words::hash;

/// Raise the number when the layout changes, or what is recorded of a file does.
const FORMAT: &str = concat!("jig index 4 ", env!("CARGO_PKG_VERSION"), "\n");
/// How every version starts.
const SIGNATURE: &[u8] = b"jig index ";
const EXTENSION: &str = "index";
/// The reasons that take reading a file to find, by their stored number less one.
const REASONS: &[SkipReason] =
    &[SkipReason::Binary, SkipReason::Generated, SkipReason::Minified, SkipReason::Secret];
/// Projects come and go, so an index that has not been written for this long is removed.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Cache {
    folder: PathBuf,
    file: PathBuf,
    header: Vec<u8>,
}

impl Cache {
    pub(super) fn new(folder: &Path, root: &Path) -> Self {
        let root = root.as_os_str().as_encoded_bytes();
        let file = folder.join(format!("{:016x}.{EXTENSION}", hash(root.iter().copied())));
        Self { folder: folder.to_owned(), file, header: [FORMAT.as_bytes(), root, b"\0"].concat() }
    }

    /// `None` if the file is missing, damaged, or of another version or root.
    pub(super) fn load(&self) -> Option<Vec<Entry>> {
        let mut bytes = Bytes::from(self.file.is_file().then(|| fs::read(&self.file).ok())??);
        let checksum = bytes.split_off(bytes.len().checked_sub(4)?).try_get_u32_le().ok()?;
        if !bytes.starts_with(&self.header) || crc32fast::hash(&bytes) != checksum {
            return None;
        }
        bytes.advance(self.header.len());
        let mut entries = Vec::new();
        while !bytes.is_empty() {
            let stamp = Stamp(bytes.try_get_u64_le().ok()?);
            let reason = usize::from(bytes.try_get_u8().ok()?).checked_sub(1);
            let path = str::from_utf8(&take_sized(&mut bytes)?).ok()?.to_owned();
            let record = Record::from_bytes(take_sized(&mut bytes)?);
            let content = match reason {
                Some(reason) => Err(*REASONS.get(reason)?),
                None => Ok(record),
            };
            entries.push(Entry { path, stamp, content });
        }
        Some(entries)
    }

    pub(super) fn store(&self, entries: &[Entry]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let staged =
            tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(&self.folder)?;
        let mut writer = BufWriter::with_capacity(1 << 16, staged);
        let mut checksum = crc32fast::Hasher::new();
        let mut write = |bytes: &[u8]| {
            checksum.update(bytes);
            writer.write_all(bytes)
        };
        write(&self.header)?;
        for entry in entries {
            let (reason, record) = match &entry.content {
                Ok(record) => (0, record.as_bytes()),
                Err(reason) => match REASONS.iter().position(|stored| stored == reason) {
                    Some(at) => (at as u8 + 1, &[][..]),
                    None => continue,
                },
            };
            write(&entry.stamp.0.to_le_bytes())?;
            write(&[reason])?;
            for sized in [entry.path.as_bytes(), record] {
                write(&(sized.len() as u32).to_le_bytes())?;
                write(sized)?;
            }
        }
        writer.write_all(&checksum.finalize().to_le_bytes())?;
        if !self.file.exists() {
            self.remove_old();
        }
        writer.into_inner().map_err(io::IntoInnerError::into_error)?.persist(&self.file)?;
        Ok(())
    }

    fn remove_old(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            let path = entry.path();
            if age > Some(MAX_AGE) && is_index(&path) {
                // Another process may have removed it first.
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// The folder is the caller's, and other programs give their files the same extension.
fn is_index(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    path.extension().is_some_and(|it| it == EXTENSION)
        && path.is_file()
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SIGNATURE
}

fn take_sized(bytes: &mut Bytes) -> Option<Bytes> {
    let length = bytes.try_get_u32_le().ok()? as usize;
    (length <= bytes.len()).then(|| bytes.split_to(length))
}
