//! What a name in a folder holds.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{Error, Text, TextError, error::shown};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Entry {
    /// A file that has yet to be made has no attributes, and gets the usual ones.
    File {
        bytes: Arc<Vec<u8>>,
        attributes: Option<Attributes>,
    },
    Link(PathBuf),
}

impl Entry {
    /// What is at `path`, without following a symlink there. Errors call it `given`.
    pub(crate) fn read(path: &Path, given: &Path) -> Result<Option<Self>, Error> {
        if let Ok(target) = fs::read_link(path) {
            return Ok(Some(Self::Link(target)));
        }
        match read_file(path, given) {
            Ok((metadata, bytes)) => {
                let attributes = Attributes::at(path, &metadata);
                Ok(Some(Self::File { bytes: Arc::new(bytes), attributes: Some(attributes) }))
            }
            Err(Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether `self`, as found on disk, is what was `expected`. Times are no guide: they are too
    /// coarse to show a quick second write, and a save that changes nothing moves them.
    pub(crate) fn satisfies(&self, expected: &Self) -> bool {
        match (self, expected) {
            (Self::File { bytes, attributes }, Self::File { bytes: wanted, attributes: were }) => {
                let modes = attributes.as_ref().zip(were.as_ref());
                bytes == wanted && modes.is_none_or(|(is, was)| is.permissions == was.permissions)
            }
            _ => self == expected,
        }
    }

    /// FNV-1a of its kind, its mode if that is known, and its content. Journals store it.
    pub(crate) fn digest(&self) -> u128 {
        const OFFSET: u128 = 0x6C62_272E_07BB_0142_62B8_2175_6295_C58D;
        const PRIME: u128 = (1 << 88) + 0x13B;
        let (kind, content) = match self {
            Self::File { bytes, attributes: None } => (u32::MAX, &bytes[..]),
            Self::File { bytes, attributes: Some(attributes) } => (attributes.mode(), &bytes[..]),
            Self::Link(target) => (u32::MAX - 1, target.as_os_str().as_encoded_bytes()),
        };
        let mix = |hash: u128, byte: &u8| (hash ^ u128::from(*byte)).wrapping_mul(PRIME);
        kind.to_le_bytes().iter().chain(content).fold(OFFSET, mix)
    }

    /// [`Self::satisfies`], for an entry known only by its digest.
    pub(crate) fn has_digest(self, digest: u128) -> bool {
        self.digest() == digest
            || match self {
                Self::File { bytes, .. } => {
                    Self::File { bytes, attributes: None }.digest() == digest
                }
                Self::Link(_) => false,
            }
    }
}

/// What a file has besides its content, and a replacement must take over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Attributes {
    permissions: fs::Permissions,
    #[cfg(unix)]
    owner: (u32, u32),
    /// Names and values. Access control lists and security labels are among them.
    #[cfg(target_os = "linux")]
    extended: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Attributes {
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "for Linux alone"))]
    pub(crate) fn at(path: &Path, metadata: &fs::Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        Self {
            permissions: metadata.permissions(),
            #[cfg(unix)]
            owner: (metadata.uid(), metadata.gid()),
            #[cfg(target_os = "linux")]
            extended: extended_attributes(path).unwrap_or_default(),
        }
    }

    fn mode(&self) -> u32 {
        #[cfg(unix)]
        return std::os::unix::fs::PermissionsExt::mode(&self.permissions);
        #[cfg(not(unix))]
        return u32::from(self.permissions.readonly());
    }

    /// The owner and extended attributes are kept as far as this process may set them.
    pub(crate) fn give_to(&self, file: &File) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::fchown;
            let (user, group) = self.owner;
            let _ =
                fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group)));
        }
        #[cfg(target_os = "linux")]
        for (name, value) in &self.extended {
            let _ = rustix::fs::fsetxattr(file, &name[..], value, rustix::fs::XattrFlags::empty());
        }
        // Last, because a change of owner clears the set-user-id bit.
        file.set_permissions(self.permissions.clone())
    }
}

#[cfg(target_os = "linux")]
fn extended_attributes(path: &Path) -> Option<Vec<(Vec<u8>, Vec<u8>)>> {
    use rustix::fs::{lgetxattr, lgetxattr_query, llistxattr, llistxattr_query};

    let mut names = vec![0; llistxattr_query(path).ok().filter(|&size| size > 0)?];
    let length = llistxattr(path, &mut names[..]).ok()?;
    let with_value = |name: &[u8]| {
        let mut value = vec![0; lgetxattr_query(path, name).ok()?];
        let length = lgetxattr(path, name, &mut value[..]).ok()?;
        value.truncate(length);
        Some((name.to_vec(), value))
    };
    let names = names.get(..length)?.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Some(names.filter_map(with_value).collect())
}

/// Reads a regular file of at most [`Text::MAX_BYTES`]. Errors call it `given`.
pub(crate) fn read_file(path: &Path, given: &Path) -> Result<(fs::Metadata, Vec<u8>), Error> {
    let io = |cause| Error::io(given, cause);
    let metadata = fs::metadata(path).map_err(io)?;
    require_file(given, &metadata)?;
    let limit = Text::MAX_BYTES as u64;
    if metadata.len() <= limit {
        let file = File::open(path).map_err(io)?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(io)?;
        if bytes.len() <= Text::MAX_BYTES {
            return Ok((metadata, bytes));
        }
    }
    Err(Error::text(given, TextError::TooLarge))
}

pub(crate) fn require_file(given: &Path, metadata: &fs::Metadata) -> Result<(), Error> {
    if metadata.is_file() {
        Ok(())
    } else if metadata.is_dir() {
        Err(Error::IsAFolder { path: shown(given) })
    } else {
        Err(Error::NotAFile { path: shown(given) })
    }
}
