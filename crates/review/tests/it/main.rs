//! Reviews of real repositories, and of a pull request on a fake GitHub.
#![cfg(test)]

mod bench;
mod comments;
mod convergence;
mod detection;
mod fake;
mod fix;
mod gates;
mod identity;
mod lifecycle;
mod publication;
mod schemas;
mod stored;
