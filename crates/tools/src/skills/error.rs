use std::io;
use std::path::{Path, PathBuf};

/// Why a skill could not be read or changed. After any of these, nothing has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    /// No skill has the name.
    #[error("there is no skill `{name}`{}", listed("the skills are", known))]
    #[non_exhaustive]
    NoSkill { name: String, known: Vec<String> },
    /// No proposal has the id, or is for a skill of that name.
    #[error("there is no proposal `{name}`{}", listed("waiting are", known))]
    #[non_exhaustive]
    NoProposal { name: String, known: Vec<String> },
    /// The policy, or where the skill is kept, rules the change out.
    #[error("{0}")]
    ReadOnly(String),
    /// The skill breaks the format, or the change does not fit it.
    #[error("{0}")]
    Invalid(String),
    /// The proposal was made for files that have changed since.
    #[error("{file} of `{skill}` has changed since the proposal was made; the user must reject it")]
    #[non_exhaustive]
    Stale { skill: String, file: String },
    /// A file of a skill could not be used.
    #[error(transparent)]
    File(#[from] jig_files::Error),
    /// The store could not be used.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(super) fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(why.into())
    }
}

fn listed(lead: &str, names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!("; {lead}: {}", crate::parts::one_line(&names.join(", "), 1000))
}
