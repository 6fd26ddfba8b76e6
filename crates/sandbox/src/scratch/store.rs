//! File contents by hash, shared by a scratch tree, its duplicates and its snapshots.

use std::{
    collections::{HashMap, hash_map::Entry},
    fs,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
    sync::{Mutex, PoisonError},
};

pub(super) use blake3::Hash;

/// Few large writes cost a file system much less than many small ones.
const BATCH: usize = 512 << 10;

/// One append-only file without a name: no command can find it, adding to it creates no inode, and
/// it goes when its last user does, even if the process is killed.
#[derive(Debug)]
pub(super) struct Store(Mutex<Pack>);

#[derive(Debug)]
struct Pack {
    file: fs::File,
    /// Where the file's content ends, and `unwritten` belongs.
    end: u64,
    unwritten: Vec<u8>,
    index: HashMap<Hash, Range<u64>>,
}

impl Pack {
    /// Leaves the file's position at its end.
    fn flush(&mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&self.unwritten)?;
        self.end += self.unwritten.len() as u64;
        self.unwritten.clear();
        Ok(())
    }
}

impl Store {
    pub(super) fn create(folder: &Path) -> io::Result<Self> {
        let file = tempfile::tempfile_in(folder)?;
        Ok(Self(Mutex::new(Pack { file, end: 0, unwritten: Vec::new(), index: HashMap::new() })))
    }

    /// Keeps everything that `source` yields, and passes it on to `copy` in the same pass.
    pub(super) fn add(&self, source: impl Read, copy: impl Write) -> io::Result<Hash> {
        let pack = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        pack.flush()?;
        let mut hasher = blake3::Hasher::new();
        let mut source = io::BufReader::with_capacity(64 << 10, source);
        let len = io::copy(&mut source, &mut Tee(&mut hasher, Tee(&pack.file, copy)))?;

        // Known content does not move the end, so the next addition overwrites it.
        let hash = hasher.finalize();
        pack.index.entry(hash).or_insert_with(|| {
            pack.end += len;
            pack.end - len..pack.end
        });
        Ok(hash)
    }

    /// Like [`add`](Self::add), but holds the lock only to write.
    pub(super) fn add_bytes(&self, bytes: &[u8]) -> io::Result<Hash> {
        let hash = blake3::hash(bytes);
        let pack = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Entry::Vacant(entry) = pack.index.entry(hash) {
            let start = pack.end + pack.unwritten.len() as u64;
            entry.insert(start..start + bytes.len() as u64);
            pack.unwritten.extend_from_slice(bytes);
        }
        if pack.unwritten.len() >= BATCH {
            pack.flush()?;
        }
        Ok(hash)
    }

    pub(super) fn copy_to(&self, hash: &Hash, mut sink: impl Write) -> io::Result<()> {
        let pack = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        pack.flush()?;
        let range = pack.index.get(hash).ok_or(io::ErrorKind::NotFound)?;
        pack.file.seek(SeekFrom::Start(range.start))?;
        io::copy(&mut (&pack.file).take(range.end - range.start), &mut sink).map(drop)
    }
}

struct Tee<A, B>(A, B);

impl<A: Write, B: Write> Write for Tee<A, B> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        self.1.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().and(self.1.flush())
    }
}
