//! The sandbox of macOS, entered through `sandbox-exec`.
//!
//! It is compiled on every system, so that its profile is tested on any.

use std::{
    ffi::OsString,
    path::Path,
    process::{self, Stdio},
    sync::Arc,
};

use async_trait::async_trait;

use super::{Engine, access::Access};
use crate::{Command, Error, Grants, Output, Scratch, run::Job};

/// Never looked for on `PATH`, which a project can change.
const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Of the rules that match, the last decides.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.bsd.dirhelper"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(deny file-read-data (regex #"^/dev/ttys[0-9]+"))
(allow file-read-data file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow system-socket (socket-domain AF_UNIX))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd" "com.apple.trustd.agent" "com.apple.networkd"))
"#;

const WRITABLE: &str = "allow file-read* file-write* network-bind network-outbound";
const READABLE: &str = "allow file-read*";
const HIDDEN: &str = "deny file-read* file-write* network-bind network-outbound";

#[derive(Debug)]
struct Seatbelt;

pub(super) fn tried() -> Result<Arc<dyn Engine>, String> {
    let mut trial = process::Command::new(PROGRAM);
    trial.args(arguments(&Access { network: true, ..Access::default() }, &[]));
    match trial.arg("/usr/bin/true").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(Arc::new(Seatbelt)),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => Err(format!("{PROGRAM} cannot be run: {error}")),
    }
}

#[async_trait]
impl Engine for Seatbelt {
    async fn run(
        &self,
        scratch: &Scratch,
        command: &Command,
        grants: &Grants,
    ) -> Result<Output, Error> {
        let job = Job::new(scratch, command, grants)?;
        let mut access = Access::new(scratch, grants, &job.variables);
        access.readable.push(scratch.home().to_owned());
        let mut process = process::Command::new(PROGRAM);
        process.args(arguments(&access, &[job.root, scratch.temp_dir()]));
        process.arg(&job.program).args(command.args());
        process.env_clear().envs(&job.variables).current_dir(job.root);
        job.run(process, |_| {}).await
    }
}

/// Paths are passed as parameters, so that no name can be read as part of the profile.
fn arguments(access: &Access, own: &[&Path]) -> Vec<OsString> {
    let mut rules: Vec<_> = own.iter().map(|path| (*path, WRITABLE)).collect();
    rules.extend(access.writable.iter().map(|path| (&**path, WRITABLE)));
    rules.extend(access.readable.iter().map(|path| (&**path, READABLE)));
    rules.extend(access.hidden.iter().map(|path| (&**path, HIDDEN)));
    rules.sort_by_key(|(path, _)| path.components().count());

    let mut profile = [BASE, if access.network { NETWORK } else { "" }].concat();
    let mut arguments = Vec::new();
    for (number, (path, rule)) in rules.into_iter().enumerate() {
        profile.push_str(&format!("({rule} (subpath (param \"P{number}\")))\n"));
        let mut parameter = OsString::from(format!("-DP{number}="));
        parameter.push(path);
        arguments.push(parameter);
    }
    arguments.extend(["-p".into(), profile.into(), "--".into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(access: &Access) -> (Vec<String>, String) {
        let all = arguments(access, &["/s/\") (allow default) ;".as_ref()]);
        let mut all: Vec<_> = all.into_iter().map(|it| it.into_string().unwrap()).collect();
        let profile = all.split_off(all.len() - 3).swap_remove(1);
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        (all, profile)
    }

    #[test]
    fn inner_paths_have_the_last_word_and_no_path_is_in_the_profile() {
        let (parameters, profile) = split(&Access {
            network: false,
            writable: vec!["/u".into()],
            readable: vec!["/u/.ssh/known_hosts".into()],
            hidden: ["/u/.ssh".into()].into(),
        });
        assert_eq!(
            parameters,
            [
                "-DP0=/u",
                "-DP1=/s/\") (allow default) ;",
                "-DP2=/u/.ssh",
                "-DP3=/u/.ssh/known_hosts"
            ]
        );
        let rules = profile.strip_prefix(BASE).unwrap().lines().map(|it| it.split(" (").next());
        let rules: Vec<_> = rules.map(|rule| rule.unwrap().trim_start_matches('(')).collect();
        assert_eq!(rules, [WRITABLE, WRITABLE, HIDDEN, READABLE]);
        assert!(
            profile.ends_with("(subpath (param \"P3\")))\n") && !profile.contains("allow default")
        );
    }

    #[test]
    fn addresses_are_allowed_only_with_the_network() {
        for network in [false, true] {
            let (_, profile) = split(&Access { network, ..Access::default() });
            assert_eq!(profile.contains(" ip "), network);
        }
    }
}
