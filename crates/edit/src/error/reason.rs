//! What is wrong with an edit. A model reads these, so each says what to send next.

use std::fmt;

use crate::gate::Objection;

/// Why an edit was refused. Hunks count from 1 within their file, and so do lines.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The reply holds no edit in any dialect.
    NoEdit,
    /// The reply ends in the middle of an edit.
    CutShort,
    /// An edit breaks the rules of its dialect.
    #[non_exhaustive]
    Malformed {
        /// What is wrong, and the right form.
        problem: String,
    },
    /// The input is past one of the [limits](crate::limits).
    #[non_exhaustive]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// The old text is empty or blank, so it marks no place.
    #[non_exhaustive]
    EmptyOld {
        /// The hunk at fault.
        hunk: usize,
    },
    /// The edit would leave the text as it is.
    NoChange,
    /// The file already reads as the hunk would leave it.
    #[non_exhaustive]
    AlreadyApplied {
        /// The hunk at fault.
        hunk: usize,
        /// The lines that hold its new text, numbered.
        view: String,
    },
    /// The old text is nowhere in the file.
    #[non_exhaustive]
    NotFound {
        /// The hunk at fault.
        hunk: usize,
        /// The most similar lines, numbered, if any are similar.
        closest: Option<String>,
        /// The first quoted line that differs from those.
        misquoted: Option<String>,
    },
    /// The old text, or the name, fits several places.
    #[non_exhaustive]
    Ambiguous {
        /// The hunk at fault.
        hunk: usize,
        /// The first line of every place.
        lines: Vec<usize>,
        /// The places, numbered.
        view: String,
    },
    /// The old text fits, but not where or as often as the hunk says, or the hunk cannot be used
    /// on this file.
    #[non_exhaustive]
    Misplaced {
        /// The hunk at fault.
        hunk: usize,
        /// What is wrong, and what to do instead.
        problem: String,
    },
    /// No definition has the name.
    #[non_exhaustive]
    NoDefinition {
        /// The hunk at fault.
        hunk: usize,
        /// The name as it was given.
        name: String,
        /// The file's definitions, the most similar first.
        known: Vec<String>,
    },
    /// Two hunks change the same text.
    #[non_exhaustive]
    Overlap {
        /// The earlier hunk in the list.
        first: usize,
        /// The later one.
        second: usize,
        /// Where the overlap starts.
        line: usize,
    },
    /// The place was found, but not how deep the new lines belong.
    #[non_exhaustive]
    Indentation {
        /// The hunk at fault.
        hunk: usize,
        /// The lines that matched, numbered.
        view: String,
    },
    /// A file cannot be used: it is missing, in the way, out of bounds or not text.
    #[non_exhaustive]
    File {
        /// The path as it was given.
        path: String,
        /// What is wrong, naming the file.
        message: String,
    },
    /// A gate objected.
    Gate(Objection),
}

impl Reason {
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::NoEdit => "no_edit",
            Self::CutShort => "cut_short",
            Self::Malformed { .. } => "malformed",
            Self::TooLarge { .. } => "too_large",
            Self::EmptyOld { .. } => "empty_old",
            Self::NoChange => "no_change",
            Self::AlreadyApplied { .. } => "already_applied",
            Self::NotFound { .. } => "not_found",
            Self::Ambiguous { .. } => "ambiguous",
            Self::Misplaced { .. } => "misplaced",
            Self::NoDefinition { .. } => "no_definition",
            Self::Overlap { .. } => "overlap",
            Self::Indentation { .. } => "indentation",
            Self::File { .. } => "file",
            Self::Gate(_) => "gate",
        }
    }

    pub(crate) fn malformed(problem: impl Into<String>) -> Self {
        Self::Malformed { problem: problem.into() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoEdit => f.write_str(
                "the reply holds no edit. Write each one like this:\npath/to/file\n\
                 <<<<<<< SEARCH\nlines copied from the file\n=======\ntheir replacement\n\
                 >>>>>>> REPLACE",
            ),
            Self::CutShort => f.write_str(
                "the reply stops in the middle of an edit. Send it again in full, or as several \
                 smaller edits",
            ),
            Self::Malformed { problem: message } | Self::File { message, .. } => {
                f.write_str(message)
            }
            Self::TooLarge { what, limit } => write!(f, "there are more than {limit} {what}"),
            Self::EmptyOld { hunk } => write!(
                f,
                "the old text (hunk {hunk}) is empty. To insert, quote a neighbouring line as the \
                 old text and repeat it in the new text"
            ),
            Self::NoChange => f.write_str("the new text is the same as what the file already has"),
            Self::AlreadyApplied { hunk, view } => write!(
                f,
                "hunk {hunk} is already applied, so do not send it again. The file reads:\n{view}"
            ),
            Self::NotFound { hunk, closest, misquoted } => {
                write!(f, "the old text (hunk {hunk}) is not in the file. ")?;
                let Some(view) = closest else {
                    return f
                        .write_str("Nothing there is like it: check the path and read the file");
                };
                if let Some(line) = misquoted {
                    write!(f, "It first differs where you wrote `{line}`. ")?;
                    f.write_str(unseen_cause(line, view))?;
                }
                write!(
                    f,
                    "Copy it exactly, without the line numbers, from the closest text:\n{view}"
                )
            }
            Self::Ambiguous { hunk, lines, view } => write!(
                f,
                "hunk {hunk} fits {} places. Quote more of the lines around the one you mean, or \
                 give its line number. The places are:\n{view}",
                lines.len()
            ),
            Self::Misplaced { hunk, problem } => write!(f, "hunk {hunk} {problem}"),
            Self::NoDefinition { hunk, name, known } if known.is_empty() => {
                write!(f, "nothing is called `{name}` (hunk {hunk}). Quote the lines to change")
            }
            Self::NoDefinition { hunk, name, known } => write!(
                f,
                "nothing is called `{name}` (hunk {hunk}). The file defines {}",
                known.join(", ")
            ),
            Self::Overlap { first, second, line } => {
                write!(f, "hunks {first} and {second} overlap at line {line}. Send them as one")
            }
            Self::Indentation { hunk, view } => write!(
                f,
                "the indentation (hunk {hunk}) does not fit the file. Indent the old and the new \
                 text as the file does, first line included. To change the depth on purpose, also \
                 quote the line above:\n{view}"
            ),
            Self::Gate(objection) => write!(f, "{objection}"),
        }
    }
}

/// Why a line may miss although it looks just like the file's.
fn unseen_cause(quoted: &str, view: &str) -> &'static str {
    // Accents, Hangul's letters and the voicing marks of kana.
    let combines =
        |c| matches!(c, '\u{300}'..='\u{36F}' | '\u{1160}'..='\u{11FF}' | '\u{3099}' | '\u{309A}');
    if view.contains('\r') {
        "The file has carriage returns with no line feed. Quote text from between two of them, or \
         write each as `\\r` in JSON. "
    } else if !quoted.is_ascii()
        && !view.is_ascii()
        && quoted.contains(combines) != view.contains(combines)
    {
        "The file may write its accents in another Unicode normal form, so quote only text \
         without them if you can. "
    } else {
        ""
    }
}
