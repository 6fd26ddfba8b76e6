//! A blocked command suggests the grant that then lets it succeed.

use std::{net::TcpListener, os::unix::net::UnixListener};

use jig_sandbox::{Command, Confined, Error, Grant, Grants, Sandbox};

use crate::{
    Project,
    backends::{confined, fails, python, succeeds, with_mounts},
    sh,
};

async fn check_unblocks(
    sandbox: Confined,
    project: &Project,
    base: Grants,
    command: &Command,
    grant: Grant,
) -> Confined {
    let (scratch, sandbox) = (project.scratch(), sandbox.grants(base.clone()).unwrap());
    let complaint = fails(&sandbox, &scratch, command).await;
    assert_eq!(
        sandbox.missing_grant(&scratch, &complaint),
        Some(grant.clone()),
        "{}: {complaint}",
        sandbox.name()
    );

    let sandbox = sandbox.grants(base.allow(grant)).unwrap();
    succeeds(&sandbox, &scratch, command).await;
    assert_eq!(sandbox.missing_grant(&scratch, &complaint), None);
    sandbox
}

#[tokio::test]
async fn a_cache_can_be_made_writable() {
    for sandbox in confined() {
        let project = Project::new("mkdir ../cache");
        let cache = project.origin.with_file_name("cache");
        let fill = Command::shell("echo x > $C/a && cat $C/a").with_env("C", &cache);
        let granted = check_unblocks(
            sandbox,
            &project,
            Grants::default(),
            &fill,
            Grant::Write(cache.clone()),
        )
        .await;
        fails(
            &granted,
            &project.scratch(),
            &Command::shell("touch $C/../beside").with_env("C", &cache),
        )
        .await;
        assert_eq!(sh(&cache, "cat a"), "x\n");
    }
}

#[tokio::test]
async fn one_hidden_file_can_be_made_readable() {
    let project = Project::new("put ../keys/public; put ../keys/private");
    let keys = project.origin.with_file_name("keys");
    let read = |name| Command::new("cat").with_args([keys.join(name)]);
    for sandbox in confined() {
        let (base, grant) = (Grants::default().hide(&keys), Grant::Read(keys.join("public")));
        let granted = check_unblocks(sandbox, &project, base, &read("public"), grant).await;
        fails(&granted, &project.scratch(), &read("private")).await;
    }
}

#[tokio::test]
async fn writing_above_credentials_does_not_uncover_them() {
    let project =
        Project::new("put ../home/.cargo/credentials.toml; put ../home/.cargo/registry/a");
    let home = project.origin.with_file_name("home");
    for sandbox in confined() {
        let sandbox =
            sandbox.grants([Grant::Write(home.join(".cargo"))].into_iter().collect()).unwrap();
        let run = |line| Command::shell(format!("cd ~/.cargo; {line}")).with_env("HOME", &home);
        succeeds(&sandbox, &project.scratch(), &run(": > lock; : > registry/b; cat registry/b"))
            .await;
        let read = "cat credentials.toml || { ln credentials.toml registry/c && cat registry/c; }";
        fails(&sandbox, &project.scratch(), &run(read)).await;
    }
}

#[tokio::test]
async fn the_hosts_tmp_can_be_shown() {
    let (project, data) = (Project::new(""), tempfile::NamedTempFile::new_in("/tmp").unwrap());
    for sandbox in with_mounts() {
        let (read, grant) =
            (Command::new("cat").with_args([data.path()]), Grant::Read(data.path().into()));
        check_unblocks(sandbox, &project, Grants::default(), &read, grant).await;
    }
}

#[tokio::test]
async fn the_network_can_be_granted_without_the_hosts_unix_sockets() {
    let project = Project::new("");
    let (listener, socket) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), project.origin.with_file_name("socket"));
    let _unix = UnixListener::bind(&socket).unwrap();
    let connect = python(&format!(
        "create_connection(('127.0.0.1', {}))",
        listener.local_addr().unwrap().port()
    ));
    for sandbox in confined() {
        let scratch = project.scratch();
        fails(&sandbox, &scratch, &connect).await;
        let offline = "curl: (6) Could not resolve host: example.com";
        assert_eq!(sandbox.missing_grant(&scratch, offline), Some(Grant::Network));

        let sandbox = sandbox.grants(Grants::default().allow(Grant::Network)).unwrap();
        succeeds(&sandbox, &scratch, &connect).await;
        fails(&sandbox, &scratch, &python(&format!("socket(AF_UNIX).connect({socket:?})"))).await;
        assert_eq!(sandbox.missing_grant(&scratch, offline), None);
    }
}

#[test]
fn ordinary_failures_and_the_project_suggest_nothing() {
    let project = Project::new("git init -q");
    let (scratch, origin) = (project.scratch(), project.origin.display());
    for output in [
        "AssertionError: 1 != 2".to_owned(),
        "cat: /no/such: No such file or directory".to_owned(),
        format!("cat: {origin}/.git/config: Permission denied"),
        format!("touch: cannot touch '{origin}/../a': Read-only file system"),
    ] {
        assert_eq!(Confined::new().unwrap().missing_grant(&scratch, &output), None, "{output}");
    }
}

#[test]
fn a_senseless_grant_is_named() {
    for (grant, start) in [
        (Grant::Read("/no/such thing".into()), "`--allow-read '/no/such thing'` cannot be granted"),
        (Grant::Write("/".into()), "`--allow-write /` cannot be granted"),
        (Grant::Env("A=1".into()), "`--allow-env 'A=1'` cannot be granted"),
    ] {
        let error = Confined::new().unwrap().grants(Grants::default().allow(grant)).unwrap_err();
        assert!(
            matches!(error, Error::BadGrant { .. }) && error.to_string().starts_with(start),
            "{error}"
        );
    }
}
