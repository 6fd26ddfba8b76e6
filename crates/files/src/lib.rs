//! Paths held inside a root, text encodings and atomic writes.
//!
//! ```
//! use jig_files::{Root, Text};
//!
//! let folder = tempfile::tempdir()?;
//! let root = Root::new(folder.path())?;
//! root.write_text("src/fees.py", &Text::new("rate = 2\n".into()))?;
//!
//! let text = root.read_text("src/fees.py")?;
//! root.write_text("src/fees.py", &text.with_content(text.as_str().replace('2', "3")))?;
//!
//! assert_eq!(root.files(), ["src/fees.py"]);
//! assert!(root.read_text("../elsewhere.py").is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Root`] is a folder that paths from an untrusted source cannot leave. A [`Text`] is a file's
//! content that remembers its encoding, so an edit changes only the bytes it meant to. A
//! [`Transaction`] changes several files, all or none, and can be undone. This crate knows
//! nothing of languages, models or async runtimes.

mod atomic;
mod encoding;
mod entry;
mod error;
mod folder;
mod root;
mod secret;
mod text;
mod transaction;

pub use atomic::write_atomic;
pub use error::Error;
pub use folder::FolderKind;
pub use root::Root;
pub use secret::is_secret;
pub use text::{Text, TextError};
pub use transaction::{Interrupted, Transaction, Undo};
