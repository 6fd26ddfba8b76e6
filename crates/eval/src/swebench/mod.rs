//! Instances of SWE-bench and SWE-bench Pro in, and prediction files out.

mod import;
mod list;
mod predictions;

pub use self::import::Import;
pub use self::predictions::{Harness, predictions};
