//! The record of a commit in progress. Whoever holds its lock may rename files, so a journal that
//! nobody holds was left by a process that died.
//!
//! It is a list of records, each ended by a NUL. One without its NUL was never written.
//!
//! | Record | Meaning |
//! | --- | --- |
//! | `jig-journal 1` | The format's version. Always first |
//! | `identity TEXT` | The journal's own inode and time of birth, which a copy or a clone lacks. Always second |
//! | `folder PATH` | A folder that the commit makes |
//! | `file BEFORE AFTER PATH`, then `aside PATH` | A [`Step`]. A digest is hexadecimal, or `-` for no file |
//! | `forward`, `back`, `settled` | The [`Phase`]. The last one counts |

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use super::step::{ASIDE_PREFIX, Step};
use crate::{Error, Root};

pub(super) const NAME: &str = ".jig-journal";
const MAGIC: &str = "jig-journal ";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// What a commit does.
#[derive(Default)]
pub(super) struct Intent {
    pub(super) steps: Vec<Step>,
    /// Outermost first.
    pub(super) folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// No file has been touched.
    Preparing,
    Forward,
    Back,
    /// Only the files aside remain to be removed.
    Settled,
}

pub(super) struct Journal {
    path: PathBuf,
    /// `None` in a root that cannot be written to, whose folders perhaps can.
    file: Option<File>,
}

impl Journal {
    /// A new journal, or `None` if the root has one already.
    pub(super) fn create(root: &Root) -> io::Result<Option<Self>> {
        let path = root.path().join(NAME);
        match File::options().append(true).create_new(true).open(&path) {
            Ok(file) => Self::locked(path, file, true),
            Err(error) => match error.kind() {
                io::ErrorKind::AlreadyExists => Ok(None),
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                    Ok(Some(Self { path, file: None }))
                }
                _ => Err(error),
            },
        }
    }

    /// The journal of a commit that died. A living one is passed over, or waited for.
    pub(super) fn abandoned(root: &Root, waits: bool) -> io::Result<Option<Self>> {
        let path = root.path().join(NAME);
        let opened = fs::symlink_metadata(&path).and_then(|found| match found.is_file() {
            // Another user's journal cannot be written to, but can be waited for.
            true => {
                File::options().read(true).append(true).open(&path).or_else(|_| File::open(&path))
            }
            false => Err(io::Error::other("it is not a regular file")),
        });
        match opened {
            Ok(file) => Self::locked(path, file, waits),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn locked(path: PathBuf, file: File, waits: bool) -> io::Result<Option<Self>> {
        match if waits { file.lock().map_err(TryLockError::Error) } else { file.try_lock() } {
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Interrupted => {
                return Self::locked(path, file, waits);
            }
            // A file system without locks must still be usable.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        // Its last holder may have removed it since it was opened.
        #[cfg(unix)]
        let is_current = {
            use std::os::unix::fs::MetadataExt;
            let inode = file.metadata()?.ino();
            fs::symlink_metadata(&path).is_ok_and(|named| named.ino() == inode)
        };
        #[cfg(not(unix))]
        let is_current = path.exists();
        Ok(is_current.then_some(Self { path, file: Some(file) }))
    }

    pub(super) fn record(&self, root: &Root, intent: &Intent) -> io::Result<()> {
        let name = |path: &Path| root.name_of(path).unwrap_or_default();
        let digest = |digest: Option<u128>| digest.map_or("-".into(), |it| format!("{it:x}"));
        let mut text = format!("{MAGIC}{VERSION}\0{}\0", self.identity());
        text.extend(intent.folders.iter().map(|folder| format!("folder {}\0", name(folder))));
        text.extend(intent.steps.iter().map(|step| {
            let (before, after) = (digest(step.before), digest(step.after));
            format!("file {before} {after} {}\0aside {}\0", step.name, name(&step.aside))
        }));
        self.append(&text)
    }

    fn identity(&self) -> String {
        let metadata = self.file.as_ref().and_then(|file| file.metadata().ok());
        #[cfg(unix)]
        let inode = metadata.as_ref().map_or(0, std::os::unix::fs::MetadataExt::ino);
        #[cfg(not(unix))]
        let inode = 0;
        let born = metadata.and_then(|it| it.created().ok()?.duration_since(UNIX_EPOCH).ok());
        format!("identity {inode} {}", born.unwrap_or_default().as_nanos())
    }

    pub(super) fn enter(&self, phase: Phase) -> io::Result<()> {
        self.append(match phase {
            Phase::Preparing => "",
            Phase::Forward => "forward\0",
            Phase::Back => "back\0",
            Phase::Settled => "settled\0",
        })
    }

    fn append(&self, records: &str) -> io::Result<()> {
        self.file.as_ref().map_or(Ok(()), |mut file| file.write_all(records.as_bytes()))
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        self.file.as_ref().map_or(Ok(()), File::sync_data)
    }

    pub(super) fn read(&self, root: &Root) -> Result<(Intent, Phase), Error> {
        let mut bytes = Vec::new();
        if let Some(file) = &self.file {
            file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(failure)?;
        }
        let whole = bytes.iter().rposition(|&byte| byte == 0).map_or(0, |last| last + 1);
        if let Some(version) = version_of(&bytes[..whole]).filter(|&version| version > VERSION) {
            return Err(Error::NewerJournal { version });
        }
        let is_ours = whole > 0 || format!("{MAGIC}{VERSION}").as_bytes().starts_with(&bytes);
        let text = str::from_utf8(&bytes[..whole]).ok().filter(|_| is_ours);
        text.and_then(|text| parse(root, text, &self.identity())).ok_or(Error::UnknownJournal)
    }

    pub(super) fn remove(self) -> io::Result<()> {
        self.file.as_ref().map_or(Ok(()), |_| fs::remove_file(&self.path))
    }
}

pub(super) fn failure(cause: io::Error) -> Error {
    Error::Io { path: NAME.to_owned(), cause }
}

fn version_of(records: &[u8]) -> Option<u32> {
    let first = records.split(|&byte| byte == 0).next()?;
    str::from_utf8(first).ok()?.strip_prefix(MAGIC)?.parse().ok()
}

/// One that came with the project is not obeyed. Paths are trusted no more than any others.
fn parse(root: &Root, text: &str, identity: &str) -> Option<(Intent, Phase)> {
    let inside = |name: &str| {
        let path = root.resolve_with(name.as_ref(), &|_| None).ok()?;
        let is_plain = !name.is_empty() && name != NAME && root.name_of(&path)? == name;
        let folder = path.parent()?;
        (is_plain && root.resolve(folder).ok()? == folder).then_some(path)
    };
    let digest = |word: &str| match word {
        "-" => Some(None),
        _ => u128::from_str_radix(word, 16).ok().map(Some),
    };
    let (mut intent, mut phase) = (Intent::default(), Phase::Preparing);
    let mut records = text.split_terminator('\0');
    records
        .next()
        .is_none_or(|first| version_of(first.as_bytes()) == Some(VERSION))
        .then_some(())?;
    records.next().is_none_or(|written| written == identity).then_some(())?;
    while let Some(record) = records.next() {
        match record.split_once(' ').unwrap_or((record, "")) {
            ("forward", "") => phase = Phase::Forward,
            ("back", "") => phase = Phase::Back,
            ("settled", "") => phase = Phase::Settled,
            ("folder", name) => intent.folders.push(inside(name)?),
            ("file", fields) => {
                let mut fields = fields.splitn(3, ' ');
                let (before, after) = (digest(fields.next()?)?, digest(fields.next()?)?);
                let name = fields.next()?.to_owned();
                let Some(aside) = records.next() else { break };
                let (path, aside) = (inside(&name)?, inside(aside.strip_prefix("aside ")?)?);
                aside.file_name()?.to_str()?.strip_prefix(ASIDE_PREFIX)?;
                intent.steps.push(Step { name, path, aside, before, after });
            }
            _ => return None,
        }
    }
    Some((intent, phase))
}
