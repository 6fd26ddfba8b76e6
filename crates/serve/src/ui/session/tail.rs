//! Follows a trace as it is written, by this process or another.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use jig_llm::Message;
use jig_sandbox::Patch;
use serde::Deserialize;
use serde_json::Value;

use crate::ui::markdown;

const MOST_EVENTS: usize = 500;
const MOST_BYTES: usize = 1 << 20;
/// Whole files and conversations, which only resuming needs.
const BULK: [&str; 7] =
    ["change", "changes", "messages", "pending", "set_aside", "settings", "value"];

pub(super) struct Tail {
    /// How many events the page has.
    cursor: usize,
    /// How many lines, the header included, come before `offset`.
    lines: usize,
    offset: u64,
}

impl Tail {
    pub(super) fn after(cursor: usize) -> Self {
        Self { cursor, lines: 0, offset: 0 }
    }

    pub(super) fn cursor(&self) -> usize {
        self.cursor
    }

    /// The next few events, and whether there may be more. A line that is still being written is
    /// left for the next call.
    pub(super) fn read(&mut self, trace: &Path) -> io::Result<(Vec<Value>, bool)> {
        // There is none until a chat has been set up, and opening a pipe would wait for ever.
        if !trace.is_file() {
            return Ok((Vec::new(), false));
        }
        let mut reader = BufReader::new(File::open(trace)?);
        reader.seek(SeekFrom::Start(self.offset))?;
        let (mut events, mut bytes, mut line) = (Vec::new(), 0, Vec::new());
        while events.len() < MOST_EVENTS && bytes < MOST_BYTES {
            line.clear();
            reader.read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                return Ok((events, false));
            }
            if self.lines > self.cursor {
                events.push(for_the_page(serde_json::from_slice(&line)?));
                (self.cursor, bytes) = (self.lines, bytes + line.len());
            }
            self.lines += 1;
            self.offset += line.len() as u64;
        }
        Ok((events, true))
    }
}

fn for_the_page(mut event: Value) -> Value {
    let prose = prose(&event);
    let Some(fields) = event.as_object_mut() else { return event };
    // For people, as the command prints it: a legacy encoding is shown as text.
    if fields.contains_key("patch")
        && let Some(Ok(changes)) = fields.get("changes").map(Patch::deserialize)
    {
        fields.insert("patch".into(), format!("{changes:#}").into());
    }
    fields.retain(|name, _| !BULK.contains(&name.as_str()));
    if let Some(Value::Object(follows)) = fields.get_mut("follows") {
        follows.remove("patch");
    }
    fields.extend(prose.map(|text| ("markdown".into(), markdown::tree(&text))));
    event
}

/// What a model wrote for people in `event`.
fn prose(event: &Value) -> Option<String> {
    let text = match event["event"].as_str()? {
        "replied" => {
            let message = Message::deserialize(&event["reply"]["message"]).ok()?;
            return Some(message.text());
        }
        "answered" if event["answer"]["from_tool"] == true => &event["answer"]["text"],
        "finished" => &event["summary"],
        "turn_ended" => &event["answer"],
        _ => return None,
    };
    text.as_str().map(String::from)
}
