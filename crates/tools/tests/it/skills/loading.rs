use jig_tools::Role;
use jig_tools::skills::{Catalog, Config, Origin, Skills, Writes};
use serde_json::json;

use super::Home;

const PLAIN: &str =
    "---\nname: notes\ndescription: Writes notes. Use for a café.\n---\n\nOne\n---\nTwo\n";

fn load(content: impl AsRef<[u8]>) -> Catalog {
    let home = Home::new();
    home.put("store/notes/SKILL.md", content);
    home.skill("store/sound");
    home.skills(Writes::Readonly).catalog()
}

#[test]
fn the_ways_that_people_save_a_skill_all_give_the_same_one() {
    let described = |yaml| PLAIN.replace("Writes notes. Use for a café.", yaml).into_bytes();
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let extras = "license: MIT\nallowed-tools: [Read]\nmetadata:\n  version: 1.0\n# note\nname:";
    let forms: [Vec<u8>; 11] = [
        PLAIN.into(),
        PLAIN.replace('\n', "\r\n").into(),
        PLAIN.replace('\n', "\r").into(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into(),
        utf16,
        format!("\n{}", PLAIN.replacen("---", "--- \t", 2)).into(),
        PLAIN.replace("name:", extras).into(),
        described(">-\n  Writes notes.\n  Use for a café."),
        described("|\n  Writes notes.\n\n  Use for a café.\n"),
        described("Writes notes.\n  Use for a café. # why"),
        described("\"Writes notes.\\nUse for a caf\\u00e9.\""),
    ];
    for form in forms {
        let catalog = load(&form);
        assert_eq!(catalog.problems, [], "{}", String::from_utf8_lossy(&form));
        let skill = catalog.get("notes").unwrap();
        assert_eq!(skill.description, "Writes notes. Use for a café.");
        assert_eq!(skill.body, "One\n---\nTwo");
    }
}

#[test]
fn a_broken_skill_is_named_and_skipped() {
    for (content, expected) in [
        (String::new(), "does not start with frontmatter"),
        (format!("# Notes\n{PLAIN}"), "does not start with frontmatter"),
        ("---\nname: notes\ndescription: A\n".into(), "not closed"),
        ("---\nname: notes\n---\n".into(), "no `description`"),
        ("---\nname: notes\ndescription: ' '\n---\n".into(), "no `description`"),
        ("---\ndescription: A\n---\n".into(), "no `name`"),
        ("---\nname: notes\ndescription: [a, b]\n---\n".into(), "line 3"),
        ("---\nname: notes\ndescription: \"open\n---\n".into(), "not valid"),
        ("---\nname: notes\ndescription: A\nextra: {open\n---\n".into(), "not valid"),
        ("---\nname: notes\nname: other\ndescription: A\n---\n".into(), "not valid"),
        (
            format!("---\nname: notes\ndescription: A\nx: {}\n---\n", "[".repeat(50_000)),
            "not valid",
        ),
        (PLAIN.replace("name: notes", "name: ../notes"), "`../notes` is not valid"),
        (PLAIN.to_owned() + &"x".repeat(300_000), "larger than 256 KiB"),
        ("\0\0\0".into(), "SKILL.md"),
    ] {
        let catalog = load(&content);
        let [problem] = catalog.problems.as_slice() else { panic!("{expected}: {catalog:?}") };
        let message = problem.to_string();
        assert!(message.starts_with("skipped ") && message.contains(expected), "{message}");
        assert!(problem.path.ends_with("notes/SKILL.md"));
        assert_eq!(Vec::from_iter(catalog.skills.iter().map(|skill| &skill.name)), ["sound"]);
    }
}

#[test]
fn a_harmless_flaw_is_reported_and_the_skill_used() {
    let long = "a".repeat(1025);
    for (front, name, description, expected) in [
        ("name: other\ndescription: A", "other", "A", "not that of its folder"),
        ("name: My Notes\ndescription: A", "my-notes", "A", "lowercase"),
        ("name: notes\ndescription: Use when: a\n  or: b", "notes", "Use when: a or: b", "quotes"),
        ("name: notes\ndescription: A\nargument-hint: [a] [b]", "notes", "A", "quotes"),
        (
            &format!("name: notes\ndescription: {long}"),
            "notes",
            &format!("{}…", &long[2..]),
            "1024",
        ),
    ] {
        let catalog = load(format!("---\n{front}\n---"));
        assert_eq!(catalog.get(name).unwrap().description, description);
        let [problem] = catalog.problems.as_slice() else { panic!("{catalog:?}") };
        assert!(!problem.skipped && problem.message.contains(expected), "{problem}");
    }
}

#[test]
fn the_index_is_sorted_and_the_same_for_any_task_and_place() {
    let folders =
        ["store/zip", "project/.claude/skills/group/pdf-tools", "project/.agents/skills/pdf"];
    let (home, other) = (Home::new(), Home::new());
    folders.iter().for_each(|folder| home.skill(folder));
    folders.iter().rev().for_each(|folder| other.skill(folder));
    home.put("store/zip/references/a.md", "");
    let briefing = |home: &Home, task| home.skills(Writes::Propose).briefing(task);

    let named = briefing(&home, "Use `Zip`, then /pdf.");
    assert_eq!(named.index, briefing(&other, "Something else").index);
    insta::assert_snapshot!(named.index + &named.bodies, @r#"
    Skills hold instructions for kinds of task. When one fits, read it with read_skill first, unless its text came with the task.
    - pdf: About pdf.
    - pdf-tools: About pdf-tools.
    - zip: About zip.
    <skill name="zip">
    In store/zip.
    </skill>
    Its files, for read_skill: references/a.md
    <skill name="pdf" from="repository">
    In project/.agents/skills/pdf.
    </skill>
    "#);
    assert_eq!(briefing(&home, "Fix src/pdf, zip.py, unzip and pdf_tools").bodies, "");
    assert_eq!(briefing(&Home::new(), "zip").index, "");
}

#[test]
fn a_project_cannot_replace_the_users_skill_and_can_be_left_out() {
    let home = Home::new();
    for folder in ["store/a", "shared/b", "project/.jig/skills/a", "project/.jig/skills/c"] {
        home.skill(folder);
    }
    let mut config: Config = toml::from_str("writes = 'direct'").unwrap();
    config.folders = vec![home.path("shared")];
    let catalog = |config: &Config| {
        Skills::new(home.path("store"), config).project(home.path("project")).catalog()
    };
    let origins =
        |catalog: Catalog| Vec::from_iter(catalog.skills.iter().map(|skill| skill.origin));
    assert!(catalog(&config).problems[0].message.starts_with("the name `a` is taken by "));
    assert_eq!(origins(catalog(&config)), [Origin::User, Origin::Folder, Origin::Repository]);
    config.repository = false;
    assert_eq!(origins(catalog(&config)), [Origin::User, Origin::Folder]);
}

#[cfg(unix)]
#[tokio::test]
async fn reading_stays_inside_the_skill_and_a_projects_links_inside_the_project() {
    let home = Home::new();
    home.skill("project/.agents/skills/a");
    home.put("project/.agents/skills/a/references/api.md", "Call it.\r\n");
    home.put("project/.agents/skills/a/.env", "planted");
    home.put("private.md", "planted");
    home.skill("elsewhere/b");
    home.skill("dotfiles/c");
    home.put("store/README.md", "");
    for (target, link) in [
        ("private.md", "project/.agents/skills/a/leak.md"),
        ("elsewhere/b", "project/.agents/skills/b"),
        ("project/.agents", "project/.claude"),
        ("dotfiles/c", "store/c"),
        ("store", "store/loop"),
    ] {
        std::os::unix::fs::symlink(home.path(target), home.path(link)).unwrap();
    }
    let skills = home.skills(Writes::Propose);
    let problems = Vec::from_iter(skills.catalog().problems.into_iter().map(|it| it.message));
    assert_eq!(problems, ["it leads outside the project"]);

    let tools = skills.tools().role(Role::Planner);
    assert_eq!(tools.iter().count(), 1);
    let read = |arguments| tools.call("read_skill", arguments);
    assert!(read(json!({"name": "c"})).await.unwrap().text().contains("In dotfiles/c."));
    let api = read(json!({"name": "a", "file": "references/api.md"})).await;
    assert_eq!(api.unwrap().text(), "Call it.");
    for (name, file, expected) in [
        ("b", "", "the skills are: a, c"),
        ("a", "leak.md", "outside the skill's folder"),
        ("a", "../../../../private.md", "outside the skill's folder"),
        ("a", home.path("private.md").to_str().unwrap(), "outside the skill's folder"),
        ("a", ".env", "may hold secrets, so it is closed"),
        ("a", "api.md", "The skill has: SKILL.md references/api.md"),
    ] {
        let error = read(json!({"name": name, "file": file})).await.unwrap_err().to_string();
        assert!(error.ends_with(expected), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn a_store_inside_the_project_is_found_by_any_of_its_names() {
    let home = Home::new();
    home.put("project/config/other", "");
    std::os::unix::fs::symlink(home.path("project/config"), home.path("link")).unwrap();
    let closed = |store| {
        Skills::new(home.path(store), &Config::default()).closed_within(home.path("project"))
    };
    assert_eq!(closed("link/jig/skills").as_deref(), Some("config/jig/skills"));
    assert_eq!(closed("").as_deref(), Some(""));
    assert_eq!(closed("project-skills"), None);
}

#[test]
fn frontmatter_pasted_with_no_break_spaces_loads_with_a_warning() {
    let home = Home::new();
    home.put("store/a/SKILL.md", "---\nname: a\ndescription:\u{a0}Does\u{a0}a.\n---\n1\u{a0}kg\n");
    let catalog = home.skills(Writes::Readonly).catalog();
    let skill = catalog.get("a").unwrap();
    assert_eq!((&*skill.description, &*skill.body), ("Does a.", "1\u{a0}kg"));
    assert!(catalog.problems[0].message.contains("no-break spaces"));
}
