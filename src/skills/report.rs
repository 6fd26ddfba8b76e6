//! Skills and proposals, as text and as JSON.

use std::path::Path;

use jig_tools::skills::{Action, Problem, Proposal, Skill};
use serde_json::{Value, json};

use crate::terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, paint};

const MOST_LISTED_CHARACTERS: usize = 80;

pub(super) fn skill_json(skill: &Skill) -> Value {
    json!({
        "name": skill.name,
        "description": skill.description,
        "origin": skill.origin,
        "folder": skill.folder.to_string_lossy(),
    })
}

pub(super) fn whole_skill_json(skill: &Skill) -> Value {
    let mut document = skill_json(skill);
    document["body"] = json!(skill.body);
    document["files"] = json!(skill.files());
    document
}

pub(super) fn proposal_json(proposal: &Proposal) -> Value {
    json!({
        "id": proposal.id(),
        "skill": proposal.skill(),
        "action": proposal.action(),
        "files": Vec::from_iter(proposal.files()),
        "diff": proposal.diff(),
    })
}

pub(super) fn problem_json(problem: &Problem) -> Value {
    json!({
        "path": problem.path.to_string_lossy(),
        "message": problem.message,
        "skipped": problem.skipped,
    })
}

pub(super) fn listing(store: &Path, skills: &[Skill], proposals: &[Proposal]) -> String {
    let mut text = String::new();
    if skills.is_empty() {
        let (project, store) = (".agents/skills/NAME/SKILL.md", store.join("NAME/SKILL.md"));
        text += &paint(PLAIN, &format!("No skills. Add {} or {project}\n", store.display()));
    }
    let width = skills.iter().map(|skill| skill.name.chars().count()).max().unwrap_or_default();
    for Skill { name, origin, description, .. } in skills {
        let start: String = description.chars().take(MOST_LISTED_CHARACTERS).collect();
        let more = if start.len() < description.len() { "…" } else { "" };
        text += &paint(BOLD, &format!("{name:width$}  "));
        text += &paint(DIM, &format!("{origin:10}  "));
        text += &paint(PLAIN, &format!("{start}{more}\n"));
    }
    if !proposals.is_empty() {
        text += &paint(BOLD, "\nProposed (jig skills show|approve|reject ID):\n");
    }
    for proposal in proposals {
        let files = Vec::from_iter(proposal.files()).join(", ");
        text += &paint(CYAN, proposal.id());
        text += &paint(PLAIN, &format!("  {} {} ({files})\n", proposal.action(), proposal.skill()));
    }
    text
}

pub(super) fn skill(skill: &Skill) -> String {
    let mut text = paint(BOLD, &skill.name);
    text += &paint(DIM, &format!(" ({}, {})\n", skill.origin, skill.folder.display()));
    text += &paint(PLAIN, &format!("{}\n\n{}\n", skill.description, skill.body));
    let files = skill.files();
    if !files.is_empty() {
        text += &paint(DIM, &format!("\nFiles: {}\n", files.join(", ")));
    }
    text
}

pub(super) fn proposal(proposal: &Proposal) -> String {
    let (id, action) = (proposal.id(), proposal.action());
    let whole = if action == Action::Delete { ", with all its files" } else { "" };
    let mut text = paint(BOLD, &format!("Proposal {id}: {action} {}{whole}\n", proposal.skill()));
    for line in proposal.diff().lines() {
        let style = match line.chars().next() {
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => PLAIN,
        };
        text += &paint(style, line);
        text.push('\n');
    }
    text
}
