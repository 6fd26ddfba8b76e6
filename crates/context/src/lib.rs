#![doc = include_str!("../README.md")]
//!
//! [`Assembler`], [`Retriever`] and [`Tokenizer`] each have an example of their own.

mod assemble;
mod document;
mod error;
mod index;
mod layout;
mod lookup;
mod map;
mod pack;
mod paths;
mod query;
mod rank;
mod retrieve;
mod sketch;
mod task;
mod tokenizer;
mod words;

pub use assemble::{Account, Accounting, Assembler, Assembly, Fit, Item, Layer, Span, Tokens};
pub use error::Error;
pub use index::{Index, SkipReason, Skipped};
pub use jig_files::Root;
pub use jig_syntax::DefinitionKind;
pub use lookup::{Definition, Reference};
pub use pack::{Packed, Packer};
pub use rank::{RankedText, Rules, rank_texts};
pub use retrieve::{Hit, Ranked, Reason, Retrieval, Retriever, Search};
pub use tokenizer::{O200k, Tokenizer};
