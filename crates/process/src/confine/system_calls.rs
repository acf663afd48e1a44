//! The system calls that a confined process may make. Any other fails as if the kernel did not have it, which libraries
//! are prepared for. So there is no way to the network, to another process, or to a file's mode, owner, times and
//! attributes, and a call that Linux gains later is refused too.

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use std::collections::BTreeMap;

pub struct Policy {
    /// The only process group that it may join.
    pub group: u32,
    /// The descriptors that it may not use.
    pub inherited: Vec<u32>,
    /// Whether Landlock keeps its signals from other processes. If not, it sends none, and `abort` ends it by a fault.
    pub may_abort: bool,
}

#[rustfmt::skip]
const OWN_PROCESS: &[c_long] = &[
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_membarrier,
    // Threads and children
    SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_getcpu,
    SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
    // Signals that it receives
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_sigaltstack, SYS_restart_syscall,
    // Time
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep,
    // What it is
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getpgid,
    SYS_getrusage, SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_getcwd, SYS_chdir, SYS_umask,
    // Its own pipes
    SYS_pipe2, SYS_eventfd2, SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
];

/// Each of these only reads, or is one that Landlock watches.
#[rustfmt::skip]
const ON_PATHS: &[c_long] = &[
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat,
];

/// Each takes a descriptor first.
#[rustfmt::skip]
const ON_DESCRIPTORS: &[c_long] = &[
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_ftruncate, SYS_fsync,
    SYS_fdatasync, SYS_fstat, SYS_fstatfs, SYS_getdents64, SYS_fchdir, SYS_recvfrom, SYS_dup, SYS_dup3, SYS_close,
    #[cfg(target_arch = "x86_64")]
    SYS_dup2,
];

/// Older forms of the calls above.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_arch_prctl, SYS_fork, SYS_vfork, SYS_getpgrp, SYS_getrlimit, SYS_time, SYS_pipe, SYS_poll, SYS_epoll_wait,
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link,
    SYS_symlink,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];

/// A filter has room for 4,096 instructions.
const DESCRIPTORS_PER_FILTER: usize = 24;

/// For each call, the cases of which one must apply. Without any, the call always matches.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// A test of the low 32 bits of the argument at a position.
type Test = (u8, SeccompCmpOp, u32);

/// Binds this thread and all that it starts.
pub fn restrict(policy: &Policy) -> seccompiler::Result<()> {
    let fails_with = |code: c_int| SeccompAction::Errno(code.cast_unsigned());
    // The list of allowed calls comes last, since it does not allow adding a filter.
    for descriptors in policy.inherited.chunks(DESCRIPTORS_PER_FILTER) {
        apply(uses_of(descriptors)?, fails_with(EBADF), SeccompAction::Allow)?;
    }
    apply(allowed(policy)?, SeccompAction::Allow, fails_with(ENOSYS))
}

fn apply(rules: Rules, on_match: SeccompAction, otherwise: SeccompAction) -> seccompiler::Result<()> {
    let filter = SeccompFilter::new(rules, otherwise, on_match, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

fn allowed(policy: &Policy) -> Result<Rules, BackendError> {
    let always = [OWN_PROCESS, ON_PATHS, ON_DESCRIPTORS, OLDER].concat();
    let mut rules: Rules = always.into_iter().map(|call| (call, Vec::new())).collect();
    rules.insert(SYS_openat, opening(2)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, opening(1)?);

    // No locks, leases or signals on input, which other processes would notice.
    let mut controls = one_of(1, [F_GETFD, F_SETFD, F_GETFL, F_DUPFD, F_DUPFD_CLOEXEC])?;
    controls.push(all_of([is(1, F_SETFL), has_none(2, O_ASYNC)])?);
    rules.insert(SYS_fcntl, controls);
    rules.insert(SYS_ioctl, one_of(1, [TCGETS, FIONREAD, FIONBIO, FIOCLEX].map(|request| request as c_int))?);
    rules.insert(SYS_prctl, one_of(0, [PR_SET_NAME, PR_GET_NAME, PR_SET_VMA])?);
    // The process 0 is the caller.
    rules.insert(SYS_prlimit64, one_of(0, [0])?);
    rules.insert(SYS_setpgid, vec![all_of([is(0, 0), is(1, policy.group.cast_signed())])?]);

    // `clone3` keeps its flags where a filter cannot see them, so it is refused, and the C library falls back on this.
    let namespaces =
        CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
    rules.insert(SYS_clone, vec![all_of([has_none(0, namespaces | CLONE_PARENT)])?]);
    // A connected pair leads nowhere else. `std` makes one to start a child, where it cannot use `posix_spawn`,
    // and tokio makes one as it starts.
    let kinds = [SOCK_SEQPACKET | SOCK_CLOEXEC, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK];
    let pairs = kinds.into_iter().map(|kind| all_of([is(0, AF_UNIX), is(1, kind)]));
    rules.insert(SYS_socketpair, pairs.collect::<Result<_, _>>()?);
    if policy.may_abort {
        // To Landlock, the thread of ours that starts the child is on the inside.
        let is_not_ours = (0, SeccompCmpOp::Ne, std::process::id());
        rules.insert(SYS_tgkill, vec![all_of([is_not_ours, is(2, SIGABRT)])?]);
    }
    Ok(rules)
}

/// Before Linux 6.2, Landlock does not see that opening a file to read it can also truncate it.
fn opening(flags: u8) -> Result<Vec<SeccompRule>, BackendError> {
    let has_mode = |mode: c_int| (flags, SeccompCmpOp::MaskedEq(O_ACCMODE as u64), mode.cast_unsigned());
    [has_none(flags, O_TRUNC), has_mode(O_WRONLY), has_mode(O_RDWR)].into_iter().map(|test| all_of([test])).collect()
}

/// `close` is among them, so that their numbers are not given to files that the process opens itself.
fn uses_of(descriptors: &[u32]) -> Result<Rules, BackendError> {
    let at = |position| one_of(position, descriptors.iter().map(|number| number.cast_signed()));
    let mut rules = Rules::from([(SYS_mmap, at(4)?)]);
    for &call in ON_DESCRIPTORS.iter().chain(&[SYS_fcntl, SYS_ioctl]) {
        rules.insert(call, at(0)?);
    }
    Ok(rules)
}

fn is(position: u8, value: c_int) -> Test {
    (position, SeccompCmpOp::Eq, value.cast_unsigned())
}

fn has_none(position: u8, bits: c_int) -> Test {
    (position, SeccompCmpOp::MaskedEq(bits.cast_unsigned().into()), 0)
}

fn one_of(position: u8, values: impl IntoIterator<Item = c_int>) -> Result<Vec<SeccompRule>, BackendError> {
    values.into_iter().map(|value| all_of([is(position, value)])).collect()
}

fn all_of(tests: impl IntoIterator<Item = Test>) -> Result<SeccompRule, BackendError> {
    let condition =
        |(position, op, value): Test| SeccompCondition::new(position, SeccompCmpArgLen::Dword, op, value.into());
    SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
}
