//! The page's own files, which `build.rs` lists.

use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, Uri};
use axum::response::IntoResponse;

use super::refusal::Refusal;

/// Each one's route, type and content.
const ASSETS: &[(&str, &str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub(super) async fn serve(method: Method, uri: Uri) -> Result<impl IntoResponse, Refusal> {
    let wanted = if uri.path() == "/" { "/index.html" } else { uri.path() };
    let is_read = matches!(method, Method::GET | Method::HEAD);
    let found = ASSETS.iter().find(|(route, ..)| is_read && *route == wanted);
    let (_, kind, content) = found.ok_or_else(|| Refusal::missing("there is nothing here"))?;
    Ok(([(CONTENT_TYPE, *kind)], *content))
}
