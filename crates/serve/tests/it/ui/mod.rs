//! The page's server.
