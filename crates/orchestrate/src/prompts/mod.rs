//! The words that strategies say to models, as files that a user can override.

mod reflexes;
mod template;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use reflexes::Reflexes;
pub(crate) use reflexes::{Occasion, Surroundings};

use crate::{Error, user_file};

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
    ClaimStep = "claim_step.md",
    CouncilChoice = "council_choice.md",
    Explorer = "explorer.md",
    ExtraRound = "extra_round.md",
    Findings = "findings.md",
    Implementer = "implementer.md",
    Judge = "judge.md",
    LostEdit = "lost_edit.md",
    MayLeave = "may_leave.md",
    Merger = "merger.md",
    NoAnswer = "no_answer.md",
    NoChange = "no_change.md",
    NoFailingTest = "no_failing_test.md",
    NoNewChange = "no_new_change.md",
    NoOpinion = "no_opinion.md",
    NoPlan = "no_plan.md",
    NotDone = "not_done.md",
    OldFailures = "old_failures.md",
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
/// let prompts = Prompts::default().replace("step.md", "Schritt {{number}}: {{step}}")?;
/// let mistake = prompts.replace("step.md", "{{stop}}").unwrap_err();
/// assert!(mistake.to_string().contains("it has {{number}}, {{count}}, {{step}}"));
/// # Ok::<(), jig_orchestrate::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompts {
    overrides: BTreeMap<Prompt, Arc<str>>,
}

impl Prompts {
    /// The built-in prompts, overridden by the files in `folder`. Hidden files and editors' backups
    /// (`NAME~`) are passed over, and any other that is not a prompt is an error.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let mut names = std::fs::read_dir(folder)
            .and_then(|entries| {
                entries.map(|it| Ok(it?.file_name())).collect::<Result<Vec<_>, _>>()
            })
            .map_err(|why| Error::at(folder.display(), format!("cannot read prompts: {why}")))?;
        names.retain(|name| !matches!(name.as_encoded_bytes(), [b'.', ..] | [.., b'~']));
        names.sort();
        names.iter().try_fold(Self::default(), |prompts, name| {
            let path = folder.join(name);
            let replaced = named(&name.to_string_lossy()).and_then(|prompt| {
                prompts.set(prompt, &user_file::read(&path).map_err(|why| why.to_string())?)
            });
            replaced.map_err(|problem| Error::at(path.display(), problem))
        })
    }

    /// Overrides the prompt whose file name is `file`.
    pub fn replace(self, file: &str, text: &str) -> Result<Self, Error> {
        named(file).and_then(|it| self.set(it, text)).map_err(|problem| Error::at(file, problem))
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

    fn set(mut self, prompt: Prompt, text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // Spaces on a line between paragraphs would join them, and both be kept or left out as one.
        let lines = text.split('\n').map(|line| if line.trim().is_empty() { "" } else { line });
        let text = lines.collect::<Vec<_>>().join("\n");
        // Providers refuse an empty message.
        if text.trim().is_empty() {
            return Err("the prompt is empty; remove the file to use the built-in one".into());
        }
        let known = template::placeholders(prompt.built_in());
        if let Some(name) = template::placeholders(&text).iter().find(|it| !known.contains(it)) {
            let known = template::list(&known);
            return Err(format!("the prompt has no placeholder {{{{{name}}}}}; it has {known}"));
        }
        self.overrides.insert(prompt, text.into());
        Ok(self)
    }
}

fn named(file: &str) -> Result<Prompt, String> {
    let all = || Prompt::ALL.iter().copied();
    all().find(|it| it.file() == file).ok_or_else(|| {
        let nearest = all().min_by_key(|it| strsim::levenshtein(it.file(), file));
        let nearest = nearest.map_or("", Prompt::file);
        format!("there is no prompt named {file:?}; did you mean {nearest}?")
    })
}
