//! What a prompt says of skills.

use super::{Origin, Problem, Skill, Skills};

const HEADING: &str = "Skills hold instructions for kinds of task. When one fits, read it with \
                       read_skill first, unless its text came with the task.\n";
/// Past this, the index gives names alone.
const MOST_INDEX_BYTES: usize = 32_000;
const MOST_BODIES_BYTES: usize = 40_000;
const MOST_LISTED_FILES: usize = 50;

/// The text about skills for one conversation. It holds no path, so it is the same anywhere.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Briefing {
    /// One line per skill, sorted, for the stable part of the prompt. It does not depend on the
    /// task, and is empty if there are no skills.
    pub index: String,
    /// The skills that the task names, to go with the task.
    pub bodies: String,
    /// To be shown to the user.
    pub problems: Vec<Problem>,
}

impl Skills {
    /// The index of all skills, and the instructions of those that `task` names.
    pub fn briefing(&self, task: &str) -> Briefing {
        let catalog = self.catalog();
        let bodies = bodies(&catalog.skills, task);
        Briefing { index: index(&catalog.skills), bodies, problems: catalog.problems }
    }
}

fn index(skills: &[Skill]) -> String {
    if skills.is_empty() {
        return String::new();
    }
    // The user's skills are described first, so that a project cannot crowd them out.
    let mut by_origin: Vec<&Skill> = skills.iter().collect();
    by_origin.sort_by_key(|skill| skill.origin == Origin::Repository);
    let mut used = 0;
    let mut lines: Vec<(&str, String)> = Vec::new();
    for Skill { name, description, .. } in by_origin {
        used += name.len() + description.len();
        let fits = used <= MOST_INDEX_BYTES;
        lines.push((
            name,
            if fits { format!("- {name}: {description}\n") } else { format!("- {name}\n") },
        ));
    }
    lines.sort();
    lines.iter().fold(HEADING.to_owned(), |index, (_, line)| index + line)
}

fn bodies(skills: &[Skill], task: &str) -> String {
    let task = task.to_lowercase();
    let words = words(&task);
    let place = |skill: &Skill| words.iter().position(|word| *word == skill.name);
    let mut named: Vec<_> =
        skills.iter().filter_map(|skill| Some((place(skill)?, skill))).collect();
    named.sort_by_key(|&(place, _)| place);
    let mut text = String::new();
    for (_, skill) in named {
        let shown = show(skill);
        if text.len() + shown.len() <= MOST_BODIES_BYTES {
            text.push_str(&shown);
        } else {
            text.push_str(&format!("The task names the skill {}: read it first.", skill.name));
        }
        text.push('\n');
    }
    text
}

/// `/pdf`, `$pdf` and `pdf.` name the skill `pdf`; `pdf.py`, `src/pdf` and `pdf-tools` do not.
fn words(task: &str) -> Vec<&str> {
    let joins = |c: char| c.is_alphanumeric() || "-_./:".contains(c);
    let words = task.split(|c| !joins(c));
    words.map(|word| word.trim_start_matches('/').trim_end_matches(['.', ':'])).collect()
}

/// A skill as the model reads it.
pub(super) fn show(skill: &Skill) -> String {
    let whose = if skill.origin == Origin::Repository { " from=\"repository\"" } else { "" };
    let body = skill.body.replace("</skill>", "<\\/skill>");
    let mut text = format!("<skill name=\"{}\"{whose}>\n{body}\n</skill>", skill.name);
    let files = skill.files();
    if !files.is_empty() {
        let line = |file: &String| crate::parts::one_line(file, 200);
        let listed: Vec<_> = files.iter().take(MOST_LISTED_FILES).map(line).collect();
        text.push_str(&format!("\nIts files, for read_skill: {}", listed.join(", ")));
        if files.len() > listed.len() {
            text.push_str(&format!(" and {} more", files.len() - listed.len()));
        }
    }
    text
}
