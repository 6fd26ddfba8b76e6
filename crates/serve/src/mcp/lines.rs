//! Reads a message from each line, in bounded memory.

use std::io;

use rmcp::ErrorData;
use rmcp::model::RequestId;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

/// As much as the edit engine takes.
const MOST_BYTES: usize = 16 << 20;
/// A value of two bytes takes a hundred once it is parsed.
const MOST_VALUES: usize = 200_000;
const MOST_ENVELOPE_BYTES: usize = 4096;

/// One line, which need not be JSON or of any reasonable length.
#[derive(Default)]
pub(super) struct Line {
    /// Empty once the line is too large.
    text: Vec<u8>,
    bytes: usize,
    values: usize,
    /// The line with nothing inside its inner brackets. Some hosts write the id last, and wait for
    /// ever unless an error names it.
    envelope: Vec<u8>,
    depth: usize,
    is_quoted: bool,
    is_escaped: bool,
}

impl Line {
    /// The next line, or nothing at the end of the input.
    pub(super) async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Self>> {
        let mut line = Self::default();
        loop {
            let buffer = input.fill_buf().await?;
            let Some(piece) = buffer.split_inclusive(|byte| *byte == b'\n').next() else {
                return Ok((line.bytes > 0).then_some(line));
            };
            let (length, is_last) = (piece.len(), piece.ends_with(b"\n"));
            line.push(piece);
            input.consume(length);
            if is_last {
                return Ok(Some(line));
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn is_blank(&self) -> bool {
        !self.is_too_large() && self.text.trim_ascii().is_empty()
    }

    /// The request's id, even if the rest of it cannot be read.
    pub(super) fn id(&self) -> Option<RequestId> {
        let mut envelope = parse(&self.envelope).ok()?;
        serde_json::from_value(envelope.get_mut("id")?.take()).ok()
    }

    pub(super) fn into_json(self) -> Result<Value, ErrorData> {
        if self.is_too_large() {
            let limit = format!("{} MiB or {MOST_VALUES} values", MOST_BYTES >> 20);
            let message = format!("the message has over {limit}; send less at a time");
            return Err(ErrorData::invalid_request(message, None));
        }
        let not_json = |why| ErrorData::parse_error(format!("the line is not JSON: {why}"), None);
        parse(&self.text).map_err(not_json)
    }

    fn is_too_large(&self) -> bool {
        self.bytes > MOST_BYTES || self.values > MOST_VALUES
    }

    fn push(&mut self, piece: &[u8]) {
        self.bytes = self.bytes.saturating_add(piece.len());
        for &byte in piece {
            self.scan(byte);
        }
        if self.is_too_large() {
            self.text = Vec::new();
        } else {
            self.text.extend_from_slice(piece);
        }
    }

    fn scan(&mut self, byte: u8) {
        let depth_before = self.depth;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_quoted = !self.is_quoted,
            _ if self.is_quoted => self.is_escaped = byte == b'\\',
            b',' => self.values = self.values.saturating_add(1),
            b'{' | b'[' => {
                self.depth = self.depth.saturating_add(1);
                self.values = self.values.saturating_add(1);
            }
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if (depth_before <= 1 || self.depth <= 1) && self.envelope.len() < MOST_ENVELOPE_BYTES {
            self.envelope.push(byte);
        }
    }
}

/// Windows programs may start their output with a byte order mark.
fn parse(text: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))
}
