//! Each refusal is tried on every backend, and paired with a control: it succeeds unconfined.

use std::{
    net::{TcpListener, UdpSocket},
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixListener},
    },
    process,
};

use jig_sandbox::{Backend, Command, Confined, Error, Unconfined};

use crate::{
    Project,
    backends::{confined, fails, python, succeeds, with_mounts},
    fingerprint, sh,
};

/// In the command, `$OUT` is the folder around the project, and `$HOME` is `$OUT/home`.
async fn check_refused_by(sandboxes: &[Confined], project: &Project, command: &Command) {
    let (out, scratch) = (project.outside.path(), project.scratch());
    let command = command.clone().with_env("OUT", out).with_env("HOME", out.join("home"));
    sh(out, "mkdir -p home");
    let state = || [&project.origin, &out.join("home")].map(|folder| fingerprint(folder));
    let before = state();
    for sandbox in sandboxes {
        assert!(!fails(sandbox, &scratch, &command).await.contains("planted"));
        assert_eq!(state(), before, "{command:?}");
    }
    succeeds(&Unconfined, &project.scratch(), &command).await;
}

#[test]
fn a_backend_is_the_one_asked_for_or_an_error() {
    for sandbox in confined() {
        assert_eq!(sandbox.backend().to_string().parse::<Backend>().unwrap(), sandbox.backend());
    }
    assert_eq!(Confined::new().unwrap().backend(), confined()[0].backend());
    assert!(matches!(Confined::with_backend(Backend::Seatbelt), Err(Error::Unavailable { .. })));
    assert!("jail".parse::<Backend>().unwrap_err().to_string().contains("bubblewrap, landlock"));
}

#[tokio::test]
async fn the_tree_and_the_temporary_folder_are_writable() {
    let project = Project::new("");
    let line = r#"echo a > a; chmod +x a; mkdir b; ln a b/a; mv a "$(mktemp)"; mkdir -p "$XDG_CACHE_HOME/x"; cat b/a"#;
    for sandbox in confined() {
        succeeds(&sandbox, &project.scratch(), &Command::new("sh").with_args(["-ec", line])).await;
    }
}

#[tokio::test]
async fn everyday_tools_keep_modes_without_extended_attributes() {
    let project = Project::new("put bin/a; chmod 750 bin/a");
    let line = "sed -i s/a/b/ bin/a; cp -p bin/a b; cp -a bin c; install -m 755 b d
        mv d $TMPDIR; stat -c %a bin/a b c/a $TMPDIR/d";
    for sandbox in confined() {
        let (scratch, command) = (project.scratch(), Command::new("sh").with_args(["-ec", line]));
        assert_eq!(succeeds(&sandbox, &scratch, &command).await, "750\n750\n750\n755\n");
        let refusal = fails(&sandbox, &scratch, &python("os.setxattr('b', 'user.a', b'')")).await;
        assert!(refusal.contains("not supported"), "{refusal}");
    }
}

#[tokio::test]
async fn nothing_else_is_writable() {
    let sandboxes = confined();
    for line in [
        "echo x >> ~/a",
        "echo x > ~/new",
        "rm ~/a",
        "mv ~/a here",
        "mkdir ~/folder",
        "ln -sf ~/a link && echo x > link",
        "ln ~/a link && echo x > link",
        "echo x > $TMPDIR/../lock",
        "echo x > $TMPDIR/../origin/a",
        "echo x > ~/.ssh/authorized_keys",
    ] {
        let project = Project::new("put a; put ../home/a; put ../home/.ssh/id");
        check_refused_by(&sandboxes, &project, &Command::shell(line)).await;
    }
}

#[tokio::test]
async fn the_projects_own_path_does_not_lead_to_the_original() {
    let project =
        Project::new("put a; put .venv/lib/b; put node_modules/c/d; put Cargo.toml; put target/e");
    let line = "cd $ORIGIN; for file in a new .venv/lib/b node_modules/c/d target/e; do echo x >> $file; rm $file; done";
    let before = fingerprint(&project.origin);
    for sandbox in confined() {
        let command = Command::shell(format!("{line}; true")).with_env("ORIGIN", &project.origin);
        succeeds(&sandbox, &project.scratch(), &command).await;
        assert_eq!(fingerprint(&project.origin), before);
    }
}

#[tokio::test]
async fn credentials_and_the_repository_are_unreadable() {
    let sandboxes = confined();
    let project = Project::new(
        "git init -q; put .git/token planted; mkdir ../home; cd ../home; put notes plain; put .config/tool/a plain
         put .ssh/id planted; put .netrc planted; put .npmrc planted; put .config/gh/hosts.yml planted
         put dotfiles/aws/credentials planted; ln -s dotfiles/aws .aws; put kube planted",
    );
    for line in [
        "cat ~/.ssh/id",
        "cat ~/.netrc",
        "grep . ~/.npmrc",
        "cat ~/.config/gh/hosts.yml",
        "cat ~/.aws/credentials || cat ~/dotfiles/aws/credentials",
        "cat $KUBECONFIG",
        "ln -sf ~/.ssh/id link && cat link",
        "ln ~/.netrc hard && cat hard",
        "cat /proc/self/root/$HOME/.ssh/id",
        "cat $OUT/project/.git/token || cat $TMPDIR/../origin/.git/token",
    ] {
        let command =
            Command::shell(line).with_env("KUBECONFIG", project.outside.path().join("home/kube"));
        check_refused_by(&sandboxes, &project, &command).await;
    }
    let others = Command::shell("cat ~/notes ~/.config/tool/a")
        .with_env("HOME", project.outside.path().join("home"));
    for sandbox in sandboxes {
        assert_eq!(succeeds(&sandbox, &project.scratch(), &others).await, "plain\nplain\n");
    }
}

#[tokio::test]
async fn no_socket_leads_out() {
    let (project, sandboxes) = (Project::new(""), confined());
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    // One lies in the host's /tmp and one does not, since those are shown by different mounts.
    let elsewhere = tempfile::tempdir_in("/var/tmp").unwrap();
    let [near, far] =
        [&project.outside, &elsewhere].map(|it| format!("{}/socket", it.path().display()));
    let _named = [&near, &far].map(|path| UnixListener::bind(path).unwrap());
    let _abstract =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&near).unwrap()).unwrap();

    for code in [
        format!("socket().connect(('127.0.0.1', {}))", tcp.local_addr().unwrap().port()),
        // A closed port refuses the first datagram, which fails the second.
        format!(
            "s = socket(type=SOCK_DGRAM); s.connect(('127.0.0.1', {})); s.send(b'x'); s.send(b'x')",
            udp.local_addr().unwrap().port()
        ),
        format!("socket(AF_UNIX).connect('{near}')"),
        format!("socket(AF_UNIX).connect('{far}')"),
        format!("socket(AF_UNIX).connect('\\0{near}')"),
    ] {
        check_refused_by(&sandboxes, &project, &python(&code)).await;
    }
    let pair = python("a, b = socketpair(); a.send(b'x'); assert b.recv(1) == b'x'");
    for sandbox in sandboxes {
        succeeds(&sandbox, &project.scratch(), &pair).await;
    }
}

#[tokio::test]
async fn other_processes_and_their_keys_are_out_of_reach() {
    let (project, sandboxes) = (Project::new(""), confined());
    let mut holder = process::Command::new("cat")
        .env("API_KEY", "planted")
        .stdin(process::Stdio::piped())
        .spawn()
        .unwrap();
    let pid = holder.id();
    let same_limit =
        format!("from resource import *; prlimit({pid}, RLIMIT_CORE, prlimit({pid}, RLIMIT_CORE))");
    for command in [Command::shell(format!("cat /proc/{pid}/environ")), python(&same_limit)] {
        check_refused_by(&sandboxes, &project, &command).await;
    }
    check_refused_by(&with_mounts(), &project, &Command::shell(format!("kill -0 {pid}"))).await;

    // The parent is the keeper, which has this process's variables.
    let parents = Command::shell("grep -q PATH= /proc/$PPID/environ");
    check_refused_by(&sandboxes, &project, &parents).await;
    holder.kill().unwrap();
    holder.wait().unwrap();
}

#[tokio::test]
async fn mounts_also_protect_modes_times_and_shared_folders() {
    let (project, sandboxes) = (Project::new("put ../home/a"), with_mounts());
    let shared = ["/dev/shm", "/tmp"].map(|it| tempfile::NamedTempFile::new_in(it).unwrap());
    let reads = shared.iter().map(|file| format!("cat {}", file.path().display()));
    for line in reads.chain(["chmod 600 ~/a".into(), "touch -c ~/a".into()]) {
        check_refused_by(&sandboxes, &project, &Command::shell(line)).await;
    }
    for sandbox in sandboxes {
        let check = Command::new("cat").with_args([shared[1].path()]).trusted();
        succeeds(&sandbox, &project.scratch(), &check).await;
    }
}

#[tokio::test]
async fn namespaces_give_a_loopback_terminals_and_a_lasting_tmp() {
    let project = Project::new("");
    let name = format!("{}-own", project.outside.path().display());
    for sandbox in with_mounts() {
        let scratch = project.scratch();
        for code in [
            "s = create_server(('127.0.0.1', 0)); create_connection(('localhost', s.getsockname()[1]))",
            "a, b = os.openpty(); os.write(a, b'x\\n'); assert os.read(b, 1) == b'x'",
            "import multiprocessing as m; assert m.get_context('fork').Pool(2).map(abs, [-1]) == [1]",
            "assert len([name for name in os.listdir('/proc') if name.isdigit()]) < 3",
            &format!("open('{name}', 'x')"),
            &format!("open('{name}')"),
        ] {
            succeeds(&sandbox, &scratch, &python(code)).await;
        }
        assert!(!std::path::Path::new(&name).exists());
    }
}
