//! What the scratch tree borrows from the project.

use std::fs;

use jig_sandbox::{Command, Grants, Sandbox, Scratch, Unconfined};

use crate::{
    Project,
    backends::{confined, sandboxes, succeeds, with_mounts},
    changed, edit, fingerprint, sh,
};

/// The two ways in which installers make a package editable: a path, and an import hook.
const EDITABLE: &str = r##"
    put src/by_path.py 'v = "old"'; put lib/real_name.py 'v = "old"'
    python3 -m venv --without-pip $V; site=$(echo $V/lib/python*/site-packages)
    put $site/a.pth "$PWD/src"; put $site/b.pth 'import __editable___b_finder'
    put $site/__editable___b_finder.py "import importlib.util, sys
class Finder:
    def find_spec(name, path, target=None):
        if name == 'by_hook':
            return importlib.util.spec_from_file_location(name, '$PWD/lib/real_name.py')
sys.meta_path.append(Finder)"
    put $V/bin/show "#!$(cd $V; pwd)/bin/python
import by_path, by_hook; print(by_path.v, by_hook.v)"; chmod +x $V/bin/show"##;

#[tokio::test]
async fn an_editable_install_resolves_to_the_copy() {
    let isolated = ".venv/bin/python -I .venv/bin/show";
    for (venv, lines) in
        [(".venv", &[".venv/bin/show", isolated, "$V/bin/show"][..]), ("../venv", &["$V/bin/show"])]
    {
        let project = Project::new(&format!("V={venv}{EDITABLE}"));
        let first = project.scratch();
        edit(&first, "sed -i s/old/new/ src/*.py lib/*.py");
        let scratch = first.duplicate().unwrap();
        drop(first);
        let before = fingerprint(&project.origin);
        for sandbox in sandboxes() {
            for line in lines {
                let command = Command::shell(line)
                    .with_env("V", project.origin.join(venv))
                    .with_env("PYTHONPATH", "other");
                assert_eq!(
                    succeeds(&*sandbox, &scratch, &command).await,
                    "new new\n",
                    "{}: {line}",
                    sandbox.name()
                );
            }
        }
        assert_eq!(fingerprint(&project.origin), before);
    }
}

#[tokio::test]
async fn workspace_links_lead_into_the_copy_and_tools_can_write_caches() {
    let project = Project::new(
        "put packages/a/index old; put node_modules/dep/index dep; put node_modules/.cache/x old; mkdir node_modules/@s
         ln -s ../packages/a node_modules/a; ln -s $PWD/packages/a node_modules/@s/a
         put .gitignore '*.bin'; put big.bin data; put data.bin/a data",
    );
    fs::File::options()
        .write(true)
        .open(project.origin.join("big.bin"))
        .unwrap()
        .set_len(1 << 27)
        .unwrap();
    let before = fingerprint(&project.origin.join("node_modules"));
    let line = "cd node_modules; mkdir -p .cache .new; echo x > .cache/x; cat a/index @s/a/index dep/index; head -n1 ../big.bin";
    for sandbox in sandboxes() {
        let scratch = project.scratch();
        edit(&scratch, "put packages/a/index new");
        let printed =
            succeeds(&*sandbox, &scratch, &Command::new("sh").with_args(["-ec", line])).await;
        assert_eq!(printed, "new\nnew\ndep\ndata\n", "{}", sandbox.name());
        assert_eq!(changed(&scratch), ["packages/a/index"]);
    }
    assert_eq!(fingerprint(&project.origin.join("node_modules")), before);
}

#[tokio::test]
async fn an_overlay_keeps_what_commands_write_for_the_next_one() {
    let project = Project::new(
        r"mkdir '../a, b:c\d'; cd ../a*; put Cargo.toml; put target/kept old; put target/gone",
    );
    let origin = project.origin.with_file_name(r"a, b:c\d");
    let before = fingerprint(&origin);
    for sandbox in with_mounts() {
        let scratch = Scratch::create_in(&origin, project.parent()).unwrap();
        let build = "echo new >> target/kept; rm target/gone; printf '#!/bin/sh\nls target; cat target/kept; pwd' > target/app";
        succeeds(&sandbox, &scratch, &Command::shell(format!("{build}; chmod +x target/app")))
            .await;

        let printed = succeeds(&sandbox, &scratch, &Command::new("target/app")).await;

        assert_eq!(scratch.relativize(&printed), "app\nkept\nold\nnew\n.\n");
        assert_eq!((fingerprint(&origin) == before, changed(&scratch).len()), (true, 0));
    }
    assert_eq!(sh(&project.parent(), "ls"), "");
}

#[tokio::test]
async fn commands_that_run_together_each_get_an_overlay() {
    let project = Project::new("put node_modules/a");
    for sandbox in with_mounts() {
        let scratch = project.scratch();
        let meet = |own, other| {
            Command::shell(format!(
                "touch node_modules/{own} {own}; until test -e {other}; do sleep 0.01; done; ls node_modules"
            ))
        };
        let (one, two) = (meet("b", "c"), meet("c", "b"));
        let (one, two) = tokio::join!(sandbox.run(&scratch, &one), sandbox.run(&scratch, &two));
        assert_eq!([one.unwrap().text, two.unwrap().text], ["a\nb\n", "a\nc\n"]);
    }
}

#[tokio::test]
async fn a_detached_copy_keeps_its_loans_and_loses_the_origin() {
    let project = Project::new("git init -q; put a answer; put node_modules/p/b lent");
    let (other, first) = (project.scratch(), project.scratch());
    edit(&first, "put a task");
    let scratch = first.detach().unwrap().duplicate().unwrap();
    assert_eq!(changed(&scratch), [""; 0]);
    let line =
        "cat a node_modules/p/b; grep -hs answer $O/a $TMPDIR/../origin/a $S/a; echo done > c";
    let command =
        Command::shell(line).with_env("O", &project.origin).with_env("S", other.root().path());
    for sandbox in confined() {
        for hidden in [project.parent(), project.outside.path().to_owned()] {
            let sandbox = sandbox.clone().grants(Grants::default().hide(hidden)).unwrap();
            assert_eq!(
                succeeds(&sandbox, &scratch, &command).await,
                "task\nlent\n",
                "{}",
                sandbox.name()
            );
        }
    }
    assert_eq!(succeeds(&Unconfined, &scratch, &command).await.matches("answer").count(), 3);
    assert_eq!(changed(&scratch), ["c"]);
}
