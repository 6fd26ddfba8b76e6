//! Models are exercised through the public API, HTTP ones against a server on loopback.
#![cfg(test)]

#[cfg(feature = "embedded")]
mod embedded;
mod extending;
mod layers;
mod recovery;
#[cfg(any(feature = "http", feature = "embedded"))]
mod server;
mod stored;
#[cfg(feature = "embedded")]
mod tiny_llama;
#[cfg(feature = "typed")]
mod typed;
#[cfg(feature = "http")]
mod wire;
