//! The system calls that jailed code may make.
//!
//! The list has no clone, socket, pipe, memfd or shared memory. That is what keeps the code to one process and one
//! thread, even under root, and keeps all its memory within its limited address space.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::SandboxError;

#[rustfmt::skip]
const ALLOWED: &[libc::c_long] = {
    use libc::*;
    &[
        // Memory.
        SYS_brk, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_madvise,
        // Files. Nothing here changes an owner or a mode, which root could do to the host's /dev/null.
        SYS_openat, SYS_close, SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek,
        SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir,
        SYS_fcntl, SYS_dup, SYS_dup3, SYS_ftruncate, SYS_fallocate, SYS_fsync, SYS_mkdirat, SYS_unlinkat,
        SYS_renameat2,
        // Time and random numbers.
        SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep, SYS_getrandom,
        // The process itself.
        SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname, SYS_getrusage,
        SYS_prlimit64, SYS_futex, SYS_sched_yield, SYS_set_tid_address, SYS_exit, SYS_exit_group,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_restart_syscall, SYS_tgkill,
        // bubblewrap starts Python and waits for it under the same filter.
        SYS_execve, SYS_wait4,
    ]
};

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_ON_THIS_ARCHITECTURE: &[libc::c_long] = {
    use libc::*;
    &[
        SYS_arch_prctl, SYS_open, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_dup2, SYS_mkdir, SYS_rmdir,
        SYS_unlink, SYS_rename, SYS_time,
    ]
};

/// renameat, which the libc crate does not name on every ARM64 target.
#[cfg(target_arch = "aarch64")]
const ALLOWED_ON_THIS_ARCHITECTURE: &[libc::c_long] = &[38];

/// The filter, as `bwrap --seccomp` reads it.
pub fn filter() -> Result<Vec<u8>, SandboxError> {
    let mut bytes = Vec::new();
    for instruction in program().map_err(|_| SandboxError::UnsupportedSystem)? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    Ok(bytes)
}

fn program() -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::new();
    for &call in ALLOWED.iter().chain(ALLOWED_ON_THIS_ARCHITECTURE) {
        // A call with no rules is allowed whatever its arguments.
        rules.insert(call, Vec::new());
    }
    // Python sets and clears close-on-exec with these two requests.
    let allowed_ioctls = vec![
        ioctl_request_is(libc::FIOCLEX as _)?,
        ioctl_request_is(libc::FIONCLEX as _)?,
    ];
    rules.insert(libc::SYS_ioctl, allowed_ioctls);

    // On ENOSYS, unlike EPERM, the C library falls back from a recent call to an older one.
    let if_not_listed = SeccompAction::Errno(libc::ENOSYS.unsigned_abs());
    let if_listed = SeccompAction::Allow;
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, if_not_listed, if_listed, architecture)?.try_into()
}

fn ioctl_request_is(request: u64) -> Result<SeccompRule, BackendError> {
    const REQUEST_ARGUMENT: u8 = 1;
    let condition = SeccompCondition::new(
        REQUEST_ARGUMENT,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::Eq,
        request,
    )?;
    SeccompRule::new(vec![condition])
}
