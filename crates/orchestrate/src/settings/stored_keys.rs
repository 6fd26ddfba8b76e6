//! Providers' keys, kept in a file that only the user can read.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::{Error, user_file};

const VERSION: i64 = 1;
const LONGEST_KEY: usize = 4096;

/// The keys that the user has stored, by provider. [`Models::stored`](super::Models::stored) uses them.
#[derive(Clone, Default)]
pub struct Keys {
    file: PathBuf,
    keys: BTreeMap<String, String>,
}

impl Keys {
    /// The file's name, beside `config.toml`. It is one that the file tools [know for a
    /// secret's](jig_files::is_secret), wherever their root is.
    pub(crate) const FILE: &str = "credentials.toml";

    /// Reads `file`, which need not exist.
    pub fn load(file: impl Into<PathBuf>) -> Result<Self, Error> {
        let file = file.into();
        let keys = match user_file::read(&file) {
            Ok(text) => parse(&text),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Ok(BTreeMap::new())
            }
            Err(error) => Err(error.to_string()),
        };
        Ok(Self { keys: keys.map_err(|why| Error::at(file.display(), why))?, file })
    }

    /// Whether `provider` has a key here.
    pub fn has(&self, provider: &str) -> bool {
        self.keys.contains_key(provider)
    }

    /// Stores `provider`'s key, in place of any other.
    pub fn set(&mut self, provider: &str, key: &str) -> Result<(), Error> {
        let key = key.trim();
        let problem = match key.len() {
            0 => "the key is empty".to_owned(),
            length if length > LONGEST_KEY => format!("the key is longer than {LONGEST_KEY} bytes"),
            _ if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                "a key has no spaces, line breaks or letters outside ASCII".to_owned()
            }
            _ => return self.change(|keys| keys.insert(provider.into(), key.into())),
        };
        Err(Error::setup(problem))
    }

    /// Forgets `provider`'s key, if it has one.
    pub fn remove(&mut self, provider: &str) -> Result<(), Error> {
        self.change(|keys| keys.remove(provider))
    }

    pub(super) fn get(&self, provider: &str) -> Option<&str> {
        self.keys.get(provider).map(String::as_str)
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = String> {
        self.keys.values().cloned()
    }

    fn change(
        &mut self,
        edit: impl FnOnce(&mut BTreeMap<String, String>) -> Option<String>,
    ) -> Result<(), Error> {
        // Another process may have stored one meanwhile.
        let mut keys = Self::load(&self.file)?.keys;
        edit(&mut keys);
        let table = toml::to_string(&keys).map_err(Error::setup)?;
        write_private(&self.file, &format!("version = {VERSION}\n\n[keys]\n{table}"))
            .map_err(|error| Error::at(self.file.display(), error))?;
        self.keys = keys;
        Ok(())
    }
}

impl std::fmt::Debug for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keys").field("providers", &self.keys.keys()).finish_non_exhaustive()
    }
}

/// The parser's own errors are not passed on, since they quote the text.
fn parse(text: &str) -> Result<BTreeMap<String, String>, String> {
    let damaged = || "this is not a file of keys: mend it or delete it".to_owned();
    let mut table: Table = text
        .parse()
        .map_err(|error| user_file::pasting_fault(text, &error).map_or_else(damaged, Into::into))?;
    user_file::check_version(Some(table.get("version").ok_or_else(damaged)?), VERSION)?;
    let keys = table.remove("keys").map(Value::try_into).transpose().map_err(|_| damaged())?;
    let mut keys: BTreeMap<String, String> = keys.unwrap_or_default();
    // One that was blanked out by hand must not get its provider chosen.
    keys.retain(|_, key| !key.trim().is_empty());
    Ok(keys)
}

/// A temporary file is its owner's alone from the start, whatever mode the one that it replaces had.
fn write_private(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(file).map(drop).map_err(|error| error.error)
}
