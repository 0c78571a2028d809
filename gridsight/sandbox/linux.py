"""Landlock decides which files a job can open, and seccomp which system calls it can make."""

import ctypes
import errno
import fcntl
import os
import signal
import termios
from contextlib import suppress
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Scope
from seccompy import Action, ArgCmp, CmpOp

from gridsight.errors import SetupError
from gridsight.sandbox import paths

_PR_SET_PDEATHSIG = 1
_CLONE_THREAD = 0x10000

# None of these reaches past the job's own memory and open files, except to look at a path's metadata.
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe2 ftruncate fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd
    brk mmap munmap mremap mprotect futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep select pselect6 poll ppoll
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrusage uname
"""


class Confinement:
    """Prepared once in the server, applied once in each job."""

    def __init__(self) -> None:
        if not (landlockpy.supported() and seccompy.supported()):
            raise SetupError(
                "This kernel offers no Landlock or no seccomp. Use Linux 5.13 or later with "
                "landlock in its lsm= boot option, and in a container Docker 23 or later."
            )
        read = AccessFS.READ_FILE
        self._readable = {p: read | AccessFS.READ_DIR if p.is_dir() else read for p in paths.readable()}
        self._scratch = read | AccessFS.READ_DIR | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.MAKE_REG
        self._prctl = ctypes.CDLL(None).prctl
        self._filter = _system_call_filter()
        # Compiled on first use and kept, so that no job has to.
        assert self._filter.program

    def die_with_parent(self) -> None:
        self._prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))

    def ruleset(self) -> landlockpy.Ruleset:
        """What every job may open."""
        ruleset = landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
        for path, access in self._readable.items():
            ruleset.allow_path(path, access)
        ruleset.allow_path(os.devnull, AccessFS.WRITE_FILE)
        return ruleset

    def apply(self, scratch: Path) -> None:
        with self.ruleset() as ruleset:
            ruleset.allow_path(scratch, self._scratch)
            ruleset.restrict()
        self._filter.load()


def _system_call_filter() -> seccompy.Filter:
    """An allow-list, so that the first Landlock version, which covers only opening files, is enough."""
    calls = seccompy.Filter(default=Action.ERRNO | errno.EPERM)
    for name in _known(_ALLOWED):
        calls.allow(name)
    for name in _known("open openat"):
        flags = 1 if name == "open" else 2
        # A file with no name would escape the count of bytes written.
        calls.errno(name, errno.EOPNOTSUPP, args=[_bits(flags, os.O_TMPFILE, os.O_TMPFILE)])
        # Before its third version, Landlock lets O_TRUNC empty a file that is not opened for writing.
        calls.allow(name, args=[_bits(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)])
        for mode in (os.O_WRONLY, os.O_RDWR):
            calls.allow(name, args=[_bits(flags, os.O_ACCMODE, mode)])
    for name in _known("unlink unlinkat"):
        # Succeeds and does nothing: temporary files work, and a deleted open file cannot hide its size.
        calls.errno(name, 0)
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC):
        calls.allow("fcntl", args={1: command})
    for request in (termios.FIOCLEX, termios.FIONCLEX):
        calls.allow("ioctl", args={1: request})
    calls.errno("ioctl", errno.ENOTTY)
    # MADV_NORMAL to MADV_DONTNEED. Some later advice acts on pages that other processes share.
    calls.allow("madvise", args=[ArgCmp(2, CmpOp.LE, 4)])
    # Limits can be read, but not set: root could raise them again.
    calls.allow("prlimit64", args={0: 0, 2: 0})
    # Threads, which Arrow needs, but no processes. libc falls back from clone3, whose flags are out of sight.
    calls.allow("clone", args=[_bits(0, _CLONE_THREAD, _CLONE_THREAD)])
    calls.errno("clone3", errno.ENOSYS)
    return calls


def _bits(argument: int, mask: int, value: int) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _known(names: str) -> list[str]:
    """aarch64 lacks the older calls, such as `open` and `stat`."""
    known = []
    for name in names.split():
        with suppress(ValueError):
            seccompy.syscall_nr(name)
            known.append(name)
    return known
