//! The words that strategies say to models, as files that a user can override.

mod reflexes;
mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use reflexes::{Occasion, Surroundings};
pub use reflexes::{ReflexError, Reflexes};

const MOST_BYTES: u64 = 1 << 20;

macro_rules! prompts {
    ($($variant:ident = $file:literal,)*) => {
        /// One of the files.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Prompt { $($variant,)* }

        impl Prompt {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            fn file(self) -> &'static str {
                match self { $(Self::$variant => $file,)* }
            }

            fn built_in(self) -> &'static str {
                match self { $(Self::$variant => include_str!($file),)* }
            }
        }
    };
}

prompts! {
    Angles = "angles.md",
    Chat = "chat.md",
    ChatMessage = "chat_message.md",
    ChatNotDone = "chat_not_done.md",
    Checker = "checker.md",
    CheckerAgain = "checker_again.md",
    CheckerTask = "checker_task.md",
    CouncilChoice = "council_choice.md",
    Explorer = "explorer.md",
    ExtraRound = "extra_round.md",
    Findings = "findings.md",
    Implementer = "implementer.md",
    Judge = "judge.md",
    Merger = "merger.md",
    NoAnswer = "no_answer.md",
    NoChange = "no_change.md",
    NoFailingTest = "no_failing_test.md",
    NoNewChange = "no_new_change.md",
    NoOpinion = "no_opinion.md",
    NoPlan = "no_plan.md",
    NotDone = "not_done.md",
    Plan = "plan.md",
    Planner = "planner.md",
    Proposal = "proposal.md",
    Refuted = "refuted.md",
    Results = "results.md",
    Reviewer = "reviewer.md",
    Revise = "revise.md",
    RolledBack = "rolled_back.md",
    StartAgain = "start_again.md",
    Step = "step.md",
    StepUndone = "step_undone.md",
    Task = "task.md",
    UnkeptPromise = "unkept_promise.md",
    UnreadClaim = "unread_claim.md",
}

/// The text of every prompt: the built-in ones, less those overridden.
///
/// `{{name}}` in a prompt stands for a value, and a paragraph whose values are all empty is left
/// out. An override may use the placeholders of the file that it replaces, and no others.
///
/// ```
/// use jig_orchestrate::Prompts;
///
/// let prompts = Prompts::default().with("step.md", "Schritt {{number}}: {{step}}")?;
/// let mistake = prompts.with("step.md", "{{stop}}").unwrap_err();
/// assert!(mistake.to_string().contains("it has {{number}}, {{count}}, {{step}}"));
/// # Ok::<(), jig_orchestrate::PromptError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompts {
    overrides: BTreeMap<Prompt, Arc<str>>,
}

/// Why a prompt cannot be overridden.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PromptError {
    /// No prompt has that file name.
    #[error("there is no prompt named {file:?}; did you mean {nearest}?")]
    UnknownFile {
        /// The name given.
        file: String,
        /// The most similar name that exists.
        nearest: &'static str,
    },
    /// The text has a placeholder for which that prompt has no value.
    #[error(
        "the prompt {file} has no placeholder {{{{{name}}}}}; it has {}",
        template::list(known)
    )]
    UnknownPlaceholder {
        /// The prompt's file name.
        file: &'static str,
        /// The placeholder.
        name: String,
        /// Those that it may use.
        known: Vec<&'static str>,
    },
    /// The text is blank, and providers refuse an empty message.
    #[error("the prompt {file} is empty; remove the file to use the built-in one")]
    Empty {
        /// The prompt's file name.
        file: &'static str,
    },
    /// A file or folder cannot be read.
    #[error("cannot read prompts from {}: {cause}", path.display())]
    Unreadable {
        /// Which one.
        path: PathBuf,
        /// Why.
        cause: std::io::Error,
    },
}

impl Prompts {
    /// The built-in prompts, overridden by the files in `folder`. Hidden files are passed over, and
    /// any other that is not a prompt is an error.
    pub fn from_folder(folder: &Path) -> Result<Self, PromptError> {
        let unreadable = |path: &Path| {
            let path = path.to_owned();
            move |cause| PromptError::Unreadable { path, cause }
        };
        let mut names = std::fs::read_dir(folder)
            .and_then(|entries| {
                entries.map(|it| Ok(it?.file_name())).collect::<Result<Vec<_>, _>>()
            })
            .map_err(unreadable(folder))?;
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.sort();
        names.iter().try_fold(Self::default(), |prompts, name| {
            let (prompt, path) = (named(&name.to_string_lossy())?, folder.join(name));
            prompts.with(prompt.file(), &read(&path).map_err(unreadable(&path))?)
        })
    }

    /// Overrides the prompt whose file name is `file`.
    pub fn with(mut self, file: &str, text: &str) -> Result<Self, PromptError> {
        let prompt = named(file)?;
        let (file, known) = (prompt.file(), template::placeholders(prompt.built_in()));
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.trim().is_empty() {
            return Err(PromptError::Empty { file });
        }
        if let Some(name) = template::placeholders(&text).iter().find(|it| !known.contains(it)) {
            return Err(PromptError::UnknownPlaceholder { file, name: (*name).to_owned(), known });
        }
        self.overrides.insert(prompt, text.into());
        Ok(self)
    }

    /// Each prompt's file name and text, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        Prompt::ALL.iter().map(|&prompt| (prompt.file(), self.text(prompt)))
    }

    pub(crate) fn render(&self, prompt: Prompt, values: &[(&str, &str)]) -> String {
        template::render(self.text(prompt), values)
    }

    fn text(&self, prompt: Prompt) -> &str {
        self.overrides.get(&prompt).map_or(prompt.built_in(), |text| text)
    }
}

fn named(file: &str) -> Result<Prompt, PromptError> {
    let all = || Prompt::ALL.iter().copied();
    all().find(|it| it.file() == file).ok_or_else(|| {
        let nearest = all().min_by_key(|it| strsim::levenshtein(it.file(), file));
        PromptError::UnknownFile { file: file.into(), nearest: nearest.map_or("", Prompt::file) }
    })
}

fn read(path: &Path) -> std::io::Result<String> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return Err(std::io::Error::other("a prompt must be a file of at most 1 MiB"));
    }
    std::fs::read_to_string(path)
}
