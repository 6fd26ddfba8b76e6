//! Fetching pages and searching the web, directly or as tools.
//!
//! ```
//! use jig_tools::web::{Config, Error, Fetcher};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Error> {
//! let mut config = Config::default();
//! config.allow = vec!["docs.rs".into(), "*.python.org".into()];
//! let fetcher = Fetcher::new(&config)?;
//!
//! let refused = fetcher.fetch("https://example.com/").await;
//! assert!(matches!(refused, Err(Error::HostNotAllowed { .. })));
//!
//! let tools = jig_tools::Registry::new().with(fetcher.into_tool());
//! # Ok(())
//! # }
//! ```

mod address;
mod body;
mod config;
mod convert;
mod error;
mod fetch;
mod hosts;
mod search;
mod tools;

pub use address::Resolver;
pub use config::{Config, SearchConfig};
pub use error::Error;
pub use fetch::{Fetcher, Page};
pub use search::{Brave, Hit, Query, Search, Searxng};
pub use tools::{search_tool, tools_from_env};

const USER_AGENT: &str = concat!("jig/", env!("CARGO_PKG_VERSION"));
