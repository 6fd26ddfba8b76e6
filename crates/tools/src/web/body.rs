use std::io::Read;

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use reqwest::Response;
use reqwest::header::{CONTENT_ENCODING, HeaderName};

use super::Error;

/// A header's value, or nothing if it is absent.
pub(super) fn header(response: &Response, name: HeaderName) -> String {
    let bytes = response.headers().get(name).map(|value| value.as_bytes());
    String::from_utf8_lossy(bytes.unwrap_or_default()).trim().to_owned()
}

/// Reads and decompresses a body, stopping as soon as it is past `most` bytes.
pub(super) async fn read(mut response: Response, most: usize) -> Result<Vec<u8>, Error> {
    let host = super::hosts::authority(response.url());
    if response.content_length().is_some_and(|length| length > most as u64) {
        return Err(Error::TooLarge(most));
    }
    let mut sent = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|e| Error::unreachable(&host, e))? {
        if sent.len() + chunk.len() > most {
            return Err(Error::TooLarge(most));
        }
        sent.extend_from_slice(&chunk);
    }
    match header(&response, CONTENT_ENCODING).to_ascii_lowercase().as_str() {
        "gzip" | "x-gzip" => inflate(MultiGzDecoder::new(sent.as_slice()), most),
        "deflate" => inflate(ZlibDecoder::new(sent.as_slice()), most),
        unasked @ ("br" | "zstd") => {
            Err(Error::Unreadable(format!("it is compressed with {unasked}")))
        }
        _ => Ok(sent),
    }
}

fn inflate(decoder: impl Read, most: usize) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    let read = decoder.take((most as u64).saturating_add(1)).read_to_end(&mut body);
    read.map_err(|cause| Error::Unreadable(format!("its compression is damaged: {cause}")))?;
    if body.len() > most { Err(Error::TooLarge(most)) } else { Ok(body) }
}
