//! A proposal of each released version must keep loading. The samples are never regenerated.

use std::fs;

use jig_tools::skills::{Action, Config, Skills};

const PROPOSAL_1: &str = include_str!("../stored/proposal-1.json");

#[test]
fn a_proposal_of_version_1_loads_and_can_be_approved() {
    let store = tempfile::tempdir().unwrap();
    let (folder, waiting) = (store.path().join("release-notes"), store.path().join(".proposals"));
    let stored: serde_json::Value = serde_json::from_str(PROPOSAL_1).unwrap();
    fs::create_dir(&folder).unwrap();
    fs::create_dir(&waiting).unwrap();
    fs::write(waiting.join("release-notes.json"), PROPOSAL_1).unwrap();
    for file in ["SKILL.md", "old.md"] {
        fs::write(folder.join(file), stored["files"][file]["before"].as_str().unwrap()).unwrap();
    }

    let skills = Skills::new(store.path(), &Config::default());
    let proposal = skills.approve("cbcf0a104f95").unwrap();
    assert_eq!((proposal.skill(), proposal.action()), ("release-notes", Action::Change));
    assert_eq!(Vec::from_iter(proposal.files()), ["SKILL.md", "old.md", "references/style.md"]);
    let catalog = skills.catalog();
    let skill = catalog.get("release-notes").unwrap();
    assert_eq!(skill.body, "Group the commits by crate. Follow references/style.md.");
    assert_eq!(skill.files(), ["references/style.md"]);
    assert_eq!(skill.read("references/style.md").unwrap(), "Write “naïve” as it is.\n");
}
