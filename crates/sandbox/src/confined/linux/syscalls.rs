//! The system calls that reach outside the sandbox without Landlock seeing them.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

// Too new for `libc`; the numbers are the same on every architecture.
const SYS_SETXATTRAT: libc::c_long = 463;
const SYS_REMOVEXATTRAT: libc::c_long = 466;
const SYS_FILE_SETATTR: libc::c_long = 469;
const FS_IOC_FSSETXATTR: u64 = 0x401C_5820;

/// The bits of a socket's type that are not flags.
const SOCKET_TYPE_MASK: u64 = 0xF;
const X32_SYSCALL_BIT: u32 = 0x4000_0000;

const ALWAYS_REFUSED: &[libc::c_long] = &[
    // A ring opens sockets without passing through this filter.
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    // The user's kernel keyring.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    SYS_FILE_SETATTR,
];

/// Extended attributes, ACLs among them. Told that these are unsupported, `cp -p`, `install` and
/// `sed -i` fall back on `chmod`; told that they are forbidden, they fail.
const UNSUPPORTED: &[libc::c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    SYS_SETXATTRAT,
    SYS_REMOVEXATTRAT,
];

/// The sockets that a command may make, because something else limits where they lead.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sockets {
    pub(super) internet: bool,
    pub(super) unix: bool,
}

#[allow(
    clippy::unnecessary_cast,
    clippy::useless_conversion,
    reason = "the types differ between C libraries"
)]
pub(super) fn filter(sockets: Sockets) -> Result<BpfProgram, BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let int = |index, op, value| SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value);
    let when = |index, op, value| SeccompRule::new(vec![int(index, op, value)?]);

    // A call is refused if any of its rules matches, or if it has none.
    let mut refused: BTreeMap<_, _> = ALWAYS_REFUSED.iter().map(|call| (*call, vec![])).collect();

    let mut families = Vec::new();
    families.extend(sockets.unix.then_some(libc::AF_UNIX));
    if sockets.internet {
        // Netlink is how programs list the interfaces.
        families.extend([libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]);
    }
    let none_of: Vec<_> =
        families.iter().map(|it| int(0, Ne, *it as u64)).collect::<Result<_, _>>()?;
    let others = if none_of.is_empty() { vec![] } else { vec![SeccompRule::new(none_of)?] };
    refused.insert(libc::SYS_socket, others);

    let mut pairs = vec![when(0, Ne, libc::AF_UNIX as u64)?];
    if !sockets.unix {
        // One end of a datagram pair can be pointed at any socket; "raw" is another name for one.
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            pairs.push(when(1, MaskedEq(SOCKET_TYPE_MASK), kind as u64)?);
        }
    }
    refused.insert(libc::SYS_socketpair, pairs);

    // Typing into a terminal, and `chattr`.
    let requests = [
        libc::TIOCSTI as u64,
        libc::TIOCLINUX as u64,
        libc::FS_IOC_SETFLAGS as u64,
        FS_IOC_FSSETXATTR,
    ];
    let requests = requests.into_iter().map(|request| when(1, Eq, request & u64::from(u32::MAX)));
    refused.insert(libc::SYS_ioctl, requests.collect::<Result<_, _>>()?);

    // Setting another process's limits can kill it. The limit on locks is how a command's
    // descendants are found when it ends, so they may not shed it.
    let locks = libc::RLIMIT_LOCKS as u64;
    let sets = SeccompCondition::new(2, SeccompCmpArgLen::Qword, Ne, 0)?;
    let sets_when = |condition| SeccompRule::new(vec![sets.clone(), condition]);
    refused.insert(
        libc::SYS_prlimit64,
        vec![sets_when(int(0, Ne, 0)?)?, sets_when(int(1, Eq, locks)?)?],
    );
    refused.insert(libc::SYS_setrlimit, vec![when(0, Eq, locks)?]);

    let refused = refused.into_iter().map(|(call, rules)| (i64::from(call), rules)).collect();
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let rules: BpfProgram =
        SeccompFilter::new(refused, SeccompAction::Allow, refusal, architecture)?.try_into()?;
    Ok(preamble().into_iter().chain(rules).collect())
}

/// The refusals with an error of their own, since seccompiler gives one to a whole filter.
fn preamble() -> Vec<sock_filter> {
    let instruction = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let refuse_if = |test: u32, number, error: libc::c_int| {
        [
            instruction(libc::BPF_JMP | test | libc::BPF_K, number, 1),
            instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | error as u32, 0),
        ]
    };
    let mut steps = vec![instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    // The x32 calls pass seccompiler's check of the architecture, under numbers that match no rule.
    steps.extend(refuse_if(libc::BPF_JGE, X32_SYSCALL_BIT, libc::ENOSYS));
    for call in UNSUPPORTED {
        steps.extend(refuse_if(libc::BPF_JEQ, *call as u32, libc::EOPNOTSUPP));
    }
    steps
}
