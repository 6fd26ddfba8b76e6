//! The strategies that Jig supplies.

mod direct;

pub use direct::Direct;
