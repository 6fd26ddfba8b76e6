//! `jig skills`.

mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use jig_orchestrate::internal::HomeExt;
use jig_tools::skills::{Error, Problem, Skills};
use serde_json::json;

use crate::failure::Failure;
use crate::folders;
use crate::help;
use crate::terminal::{PLAIN, Terminal, paint};

#[derive(Debug, clap::Args)]
pub(crate) struct SkillsArguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The project's folder, whose own skills are read too
    #[arg(long, value_name = "DIR", default_value = ".", global = true)]
    root: PathBuf,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the skills, and the proposals that wait for you (the default)
    #[command(after_help = help::SKILLS_LIST)]
    List,
    /// Print a skill, or a proposal as a diff
    #[command(after_help = help::SKILLS_SHOW)]
    Show {
        /// A skill's name or a proposal's id
        name: String,
    },
    /// Write a proposal into your store
    #[command(after_help = help::SKILLS_APPROVE)]
    Approve {
        /// The proposal's id, or its skill's name
        proposal: String,
    },
    /// Discard a proposal
    #[command(after_help = help::SKILLS_REJECT)]
    Reject {
        /// The proposal's id, or its skill's name
        proposal: String,
    },
}

pub(crate) fn skills(arguments: SkillsArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let root = jig_files::Root::new(&arguments.root).map_err(Failure::usage)?;
    let settings = crate::config::Config::load(Some(root.path()), &(), terminal)?.settings;
    let skills = folders::home().skills(root.path(), &settings)?;
    let (verb, settled) = match arguments.action.unwrap_or(Action::List) {
        Action::List => return list(&skills, terminal),
        Action::Show { name } => return show(&skills, &name, terminal),
        Action::Approve { proposal } => ("approved", skills.approve(&proposal)),
        Action::Reject { proposal } => ("rejected", skills.reject(&proposal)),
    };
    if matches!(settled, Err(Error::NoProposal { .. })) {
        warn(&skills.proposals().problems, terminal);
    }
    let proposal = settled.map_err(failure)?;
    if terminal.is_json() {
        terminal.print_json(&json!({verb: report::proposal_json(&proposal)}));
    } else {
        let line = format!("{verb}: {} {}\n", proposal.action(), proposal.skill());
        terminal.print(&paint(PLAIN, &line));
    }
    Ok(ExitCode::SUCCESS)
}

fn list(skills: &Skills, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let (catalog, proposals) = (skills.catalog(), skills.proposals());
    let problems = [catalog.problems, proposals.problems].concat();
    warn(&problems, terminal);
    if terminal.is_json() {
        terminal.print_json(&json!({
            "store": skills.store().to_string_lossy(),
            "skills": Vec::from_iter(catalog.skills.iter().map(report::skill_json)),
            "proposals": Vec::from_iter(proposals.pending.iter().map(report::proposal_json)),
            "problems": Vec::from_iter(problems.iter().map(report::problem_json)),
        }));
    } else {
        terminal.print(&report::listing(skills.store(), &catalog.skills, &proposals.pending));
    }
    Ok(ExitCode::SUCCESS)
}

/// A name can stand for a skill, for a proposal, or for both.
fn show(skills: &Skills, name: &str, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let (catalog, proposals) = (skills.catalog(), skills.proposals());
    let (skill, proposal) = match (catalog.get(name), proposals.get(name).ok()) {
        (Err(error), None) => {
            warn(&[catalog.problems.as_slice(), &proposals.problems].concat(), terminal);
            return Err(failure(error));
        }
        (skill, proposal) => (skill.ok(), proposal),
    };
    if terminal.is_json() {
        let skill = skill.map(report::whole_skill_json);
        terminal
            .print_json(&json!({"skill": skill, "proposal": proposal.map(report::proposal_json)}));
    } else {
        let parts = [skill.map(report::skill), proposal.map(report::proposal)];
        terminal.print(&Vec::from_iter(parts.into_iter().flatten()).join("\n"));
    }
    Ok(ExitCode::SUCCESS)
}

fn warn(problems: &[Problem], terminal: &Terminal) {
    for problem in problems {
        terminal.warn(&problem.to_string());
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Stale { .. } | Error::ReadOnly(_) | Error::Invalid(_) => Failure::no(error),
        _ => Failure::usage(error),
    }
}
