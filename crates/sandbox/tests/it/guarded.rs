//! The project's own secrets, and the parts of it that must not change.

use std::path::{Path, PathBuf};

use jig_sandbox::{Command, Confined, Grant, Grants, Sandbox};

use crate::{
    Project,
    backends::{confined, fails, succeeds},
    changed, content, edit,
};

const SECRETS: &str =
    "put .gitignore \"$(printf '.env\\nlocal\\n')\"; put .env 'export DB_URL=planted'
    put local/tls.pem 'BEGIN PRIVATE KEY planted'; put local/roots.pem CERTIFICATE
    put ../outer planted; mkdir api; ln -s ../../outer api/.env; put tests/fixture.key public";

#[tokio::test]
async fn ignored_secrets_are_unreadable_by_every_path() {
    for (more, count) in [("", 3), ("for n in $(seq 70); do echo planted > local/$n.key; done", 73)]
    {
        let project = Project::new(&format!("{SECRETS}\n{more}"));
        let line =
            "cat local/roots.pem tests/fixture.key; for top in . $ORIGIN $TMPDIR/../origin; do
            cat $top/.env $top/local/tls.pem $top/local/7.key 2> /dev/null; done; true";
        let command = Command::shell(line).with_env("ORIGIN", &project.origin);
        for sandbox in confined() {
            let scratch = project.scratch();
            assert_eq!(scratch.withheld().len(), count);
            for scratch in [scratch.duplicate().unwrap(), scratch] {
                let shown = succeeds(&sandbox, &scratch, &command).await;
                assert_eq!(shown, "CERTIFICATE\npublic\n", "{}", sandbox.name());
            }
        }
    }
}

#[tokio::test]
async fn a_command_that_misses_a_secret_suggests_the_grant_that_brings_it() {
    let project = Project::new(SECRETS);
    for (line, name) in [
        ("cat .env", ".env"),
        ("cat api/.env", "api/.env"),
        ("cd local; cat tls.pem", "local/tls.pem"),
    ] {
        for sandbox in confined() {
            let (scratch, command) = (project.scratch(), Command::shell(line));
            let complaint = fails(&sandbox, &scratch, &command).await;
            let grant = sandbox.missing_grant(&scratch, &complaint).unwrap();
            assert_eq!(grant.to_string(), format!("--allow-secret {name}"));

            let sandbox = sandbox.grants(Grants::default().allow(grant)).unwrap();
            assert!(succeeds(&sandbox, &scratch, &command).await.contains("planted"));
            assert_eq!(scratch.withheld().len(), 2);
            edit(&scratch, "rm .gitignore");
            assert_eq!(changed(&scratch), [".gitignore"]);
        }
    }
}

#[test]
fn a_missing_setting_is_traced_to_the_file_that_has_it() {
    let (project, sandbox) = (Project::new(SECRETS), Confined::new().unwrap());
    let scratch = project.scratch();
    let suggest = |output| sandbox.missing_grant(&scratch, output);
    assert_eq!(suggest("KeyError: 'DB_URL'"), Some(Grant::Secret(".env".into())));
    for output in ["DB_URL is fine", "KeyError: 'MY_DB_URL'", "process.env.x not found"] {
        assert_eq!(suggest(output), None, "{output}");
    }
}

#[test]
fn admitting_a_secret_follows_no_link_that_a_command_made() {
    let project = Project::new(&format!("{SECRETS}; mkdir ../elsewhere"));
    let (scratch, elsewhere) = (project.scratch(), project.origin.with_file_name("elsewhere"));
    let to = elsewhere.display();
    edit(&scratch, &format!("rm -r local; ln -s {to} local; ln -s {to}/file .env"));
    assert!(scratch.admit(Path::new("local/tls.pem")).is_err());
    scratch.admit(Path::new(".env")).unwrap();
    assert!(content(&elsewhere).is_empty());
    assert_eq!(scratch.withheld(), ["api/.env", "local/tls.pem"].map(PathBuf::from));
}

#[test]
fn what_is_frozen_is_put_back_and_never_in_a_patch() {
    let project = Project::new("put a; put own/store/skill old; put own/stored");
    for script in [
        "put own/store/skill new; put own/store/more/file; put own/Store/file",
        "rm -r own/store",
        "rm -r own/store; ln -s .. own/store",
        "put absent/store/skill",
        "ln -s own absent",
    ] {
        let scratch = project.scratch();
        ["own/store", "absent/store"].iter().for_each(|path| scratch.freeze(Path::new(path)));
        let scratch = scratch.duplicate().unwrap();
        edit(&scratch, &format!("{script}; put own/stored new"));
        assert_eq!(changed(&scratch), ["own/stored"], "{script}");
        assert_eq!(edit(&scratch, "cat own/store/*"), "old\n", "{script}");
    }
}
