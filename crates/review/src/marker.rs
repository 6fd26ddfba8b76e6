//! The hidden markers in Jig's posts. They are all that a review stores.
//!
//! A marker is one line, `<!-- jig:KIND vVERSION JSON -->`. Only the lines that open a post are
//! read, so nothing quoted further down can pass for one.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::text::{clip, is_safe_path};
use crate::{Category, Finding, Severity, Source, State, Unreviewed};

const OPEN: &str = "<!-- jig:";
const CLOSE: &str = " -->";
const VERSION: &str = "v1";
const MOST_ID_BYTES: usize = 32;
const MOST_DESCRIPTION_CHARACTERS: usize = 400;
const MOST_LINES: usize = 10_000_000;

pub(crate) trait Marker: Serialize + DeserializeOwned {
    const KIND: &'static str;

    fn is_sound(&self) -> bool {
        true
    }

    fn write(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        // These occur only inside strings, where they could end the comment or mention someone.
        let json = json.replace('<', "\\u003c").replace('>', "\\u003e").replace('@', "\\u0040");
        let json = json.replace("--", "-\\u002d").replace("://", ":\\/\\/");
        format!("{OPEN}{} {VERSION} {json}{CLOSE}", Self::KIND)
    }

    /// The markers of this kind that open `body`: each one's line, and its content if that is sound.
    fn all(body: &str) -> impl Iterator<Item = (usize, Option<Self>)> {
        let lines = header(body).enumerate();
        lines.filter_map(|(at, line)| {
            let rest = line.strip_prefix(OPEN)?.strip_prefix(Self::KIND)?.strip_prefix(' ')?;
            let json = rest.strip_prefix(VERSION).and_then(|it| it.strip_suffix(CLOSE));
            let marker = json.and_then(|it| serde_json::from_str(it.strip_prefix(' ')?).ok());
            Some((at, marker.filter(Self::is_sound)))
        })
    }

    fn first(body: &str) -> Option<Self> {
        Self::all(body).next()?.1
    }
}

/// The lines of markers that open `body`.
pub(crate) fn header(body: &str) -> impl Iterator<Item = &str> {
    body.lines().take_while(|line| line.starts_with(OPEN))
}

/// What follows the markers.
pub(crate) fn visible(body: &str) -> String {
    let lines = body.lines().skip_while(|line| line.starts_with(OPEN));
    lines.collect::<Vec<_>>().join("\n").trim_start().to_owned()
}

pub(crate) fn is_id(id: &str) -> bool {
    (1..=MOST_ID_BYTES).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase())
}

/// One finding. It holds no code, only a digest by which to find it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FindingMarker {
    pub(crate) id: String,
    pub(crate) state: State,
    place: String,
    meaning: String,
    quote: String,
    change: String,
    path: String,
    scope: String,
    lines: (usize, usize),
    severity: Severity,
    category: Category,
    source: Source,
    /// In hundredths.
    confidence: u8,
    title: String,
    about: String,
    /// The head at which it was last opened. The same code cannot also be its fix.
    pub(crate) raised: String,
    /// The thread could not be brought in step, so its state is no evidence.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) detached: bool,
}

impl Marker for FindingMarker {
    const KIND: &'static str = "finding";

    fn is_sound(&self) -> bool {
        let is_stored = self.state == State::Open || self.state.is_closed();
        let is_placed = is_safe_path(&self.path) && self.lines.0 >= 1;
        // A finding whose record was lost can still be dismissed.
        is_id(&self.id)
            && is_stored
            && (is_placed || self.state == State::Dismissed)
            && self.lines.0 <= self.lines.1
            && self.lines.1 <= MOST_LINES
    }
}

impl FindingMarker {
    pub(crate) fn new(finding: &Finding, raised: &str) -> Self {
        Self {
            id: finding.id.clone(),
            state: finding.state,
            place: finding.fingerprint.clone(),
            meaning: finding.meaning.clone(),
            quote: finding.quote.clone(),
            change: finding.change.clone(),
            path: finding.path.clone(),
            scope: finding.scope.clone(),
            lines: (finding.line, finding.end_line),
            severity: finding.severity,
            category: finding.category,
            source: finding.source,
            confidence: (finding.confidence * 100.0).round() as u8,
            title: finding.title.clone(),
            about: clip(&finding.description, MOST_DESCRIPTION_CHARACTERS),
            raised: raised.to_owned(),
            detached: false,
        }
    }

    pub(crate) fn finding(&self) -> Finding {
        Finding {
            id: self.id.clone(),
            path: self.path.clone(),
            line: self.lines.0,
            end_line: self.lines.1,
            severity: self.severity,
            category: self.category,
            title: self.title.clone(),
            description: self.about.clone(),
            confidence: f64::from(self.confidence) / 100.0,
            source: self.source,
            state: self.state,
            fingerprint: self.place.clone(),
            meaning: self.meaning.clone(),
            scope: self.scope.clone(),
            quote: self.quote.clone(),
            change: self.change.clone(),
            ..Finding::default()
        }
    }
}

/// A review's summary. Its list of findings shows when one has been deleted.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReviewMarker {
    pub(crate) head: String,
    pub(crate) findings: Vec<String>,
}

impl Marker for ReviewMarker {
    const KIND: &'static str = "review";

    fn is_sound(&self) -> bool {
        self.findings.iter().all(|id| is_id(id))
    }
}

/// The status card: how far the last review got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CardMarker {
    pub(crate) head: String,
    /// The head at which a model last rechecked every open finding.
    pub(crate) rechecked: String,
    /// Whether a model took part.
    pub(crate) model: bool,
    /// Digests of the pieces of the diff that a model has reviewed.
    pub(crate) reviewed: Vec<String>,
    /// The first of the files that were left out, and how many there are.
    pub(crate) unreviewed: Vec<Unreviewed>,
    pub(crate) unreviewed_count: usize,
    /// What else is missing.
    pub(crate) gaps: Vec<String>,
    pub(crate) failure: Option<String>,
}

impl Marker for CardMarker {
    const KIND: &'static str = "card";
}

/// The answer to a comment, which shows that it has been dealt with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReplyMarker {
    pub(crate) to: String,
}

impl Marker for ReplyMarker {
    const KIND: &'static str = "reply";
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = r#"<!-- jig:finding v1 {"id":"0a1b2c3d4e","state":"open","place":"p","meaning":"m","quote":"q","change":"c","path":"a.py","scope":"f","lines":[3,4],"severity":"high","category":"security","source":"model","confidence":90,"title":"a -\u002d\u003e \u0040b","about":"d","raised":"c0"} -->"#;

    #[test]
    fn version_1_reads_and_writes_the_same_bytes() {
        let marker = FindingMarker::first(STORED).unwrap();
        assert_eq!(marker.finding().title, "a --> @b");
        assert_eq!(FindingMarker::new(&marker.finding(), "c0").write(), STORED);
        assert_eq!(crate::text::digest(&[]), "af1349b9f5f9a1a6");
    }

    #[test]
    fn a_damaged_or_newer_marker_is_seen_but_not_believed() {
        for (from, to) in [
            ("v1", "v2"),
            ("v1", "v11"),
            ("0a1b2c3d4e", "../x"),
            ("\"open\"", "\"unknown\""),
            ("a.py", "../a.py"),
            ("[3,4]", "[4,3]"),
            (" -->", ""),
        ] {
            let found: Vec<_> = FindingMarker::all(&STORED.replace(from, to)).collect();
            assert_eq!(found, [(0, None)], "{to}");
        }
    }

    #[test]
    fn a_marker_below_the_top_is_only_text() {
        assert_eq!(FindingMarker::all(&format!("Quoted:\n{STORED}")).count(), 0);
    }
}
