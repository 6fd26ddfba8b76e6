//! A project and a task in, a ranking or a prompt out.
#![cfg(test)]

mod assembly;
mod cache;
mod languages;
mod lookups;
mod packing;
mod properties;
mod ranking;
mod skipping;
mod stored;
mod tokens;

use std::fs;
use std::path::PathBuf;

use jig_context::{Index, Root, Span};
use tempfile::TempDir;

struct Project(TempDir);

impl Project {
    /// Each file of the fixture follows a `== path` line.
    fn new(fixture: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files_of(fixture).iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    fn root(&self) -> Root {
        Root::new(self.0.path()).unwrap()
    }

    fn index(&self) -> Index {
        Index::build(&self.root())
    }
}

fn files_of(fixture: &str) -> Vec<(String, String)> {
    let file = |file: &str| {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        (path.to_owned(), text.to_owned())
    };
    format!("\n{fixture}").split("\n== ").skip(1).map(file).collect()
}

/// As `path:first-last`.
fn places(spans: &[Span]) -> Vec<String> {
    spans.iter().map(|it| format!("{}:{}-{}", it.path, it.start_line, it.end_line)).collect()
}

const SHOP: &str = "\
== shop/cart.py
import math

@dataclass
class Cart:
    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(self.items) - 1

    def clear(self):
        self.items = []
== shop/mail.py
def sendReceipt(address):
    return smtp.deliver(address)

def total():
    return outbox.size
== tests/test_cart.py
def test_empty():
    assert not Cart().items

def test_sum():
    assert Cart([2]).total() == 2
== docs/mail.md
Sending receipts: a receipt is sent for each order.
";
