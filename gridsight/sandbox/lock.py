"""Locks a job before its program runs, and proves at start that the lock holds."""

import math
import os
import resource
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from gridsight.errors import SetupError
from gridsight.sandbox.outcome import MEGABYTE, Limits

_MOST_OPEN_FILES = 128


class Lock:
    def __init__(self) -> None:
        if sys.platform == "linux":
            from gridsight.sandbox.linux import Confinement

            self._linux = Confinement()

    def die_with(self, parent: int) -> None:
        if sys.platform == "linux":
            self._linux.die_with_parent()
        if os.getppid() != parent:
            os._exit(1)

    def dry_run(self) -> None:
        if sys.platform == "linux":
            self._linux.ruleset().close()

    def apply(self, scratch: Path, limits: Limits, file_bytes: int) -> None:
        """There is no way back from this, for root or anyone else."""
        os.chdir(scratch)
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
        _limit(resource.RLIMIT_CORE, 0)
        _limit(resource.RLIMIT_FSIZE, file_bytes)
        _limit(resource.RLIMIT_NOFILE, _MOST_OPEN_FILES)
        # The caller keeps the time. This ends an endless loop even while the caller is suspended.
        _limit(resource.RLIMIT_CPU, math.ceil(limits.seconds) + 2)
        if sys.platform == "linux":
            with open("/proc/self/statm", "rb", buffering=0) as statm:  # noqa: PTH123
                in_use = int(statm.read().split()[0]) * resource.getpagesize()
            _limit(resource.RLIMIT_AS, in_use + limits.memory_mb * MEGABYTE)
            self._linux.apply(scratch)
        else:
            _limit(resource.RLIMIT_NPROC, 0)

    def self_test(self) -> None:
        """Lock a child, and have it try what no program may do."""
        scratch, outside = Path("inside").resolve(), Path("outside").resolve()
        scratch.mkdir()
        outside.mkdir()
        (outside / "old").touch()
        forbidden: dict[str, Callable[[], object]] = {
            "read a file outside its folder": (outside / "old").read_bytes,
            "write a file outside its folder": lambda: (outside / "new").write_bytes(b""),
            "open a socket": lambda: socket.socket().bind(("127.0.0.1", 0)),
            "start a process": lambda: os.fork() or os._exit(0),
        }
        report, reporter = os.pipe()
        if (child := os.fork()) == 0:
            try:
                self.apply(scratch, Limits(), MEGABYTE)
                done = [action for action, attempt in forbidden.items() if not _is_refused(attempt)]
                os.write(reporter, f"a program could {' and '.join(done)}".encode() if done else b"passed")
            except Exception as error:
                os.write(reporter, str(error).encode())
            finally:
                os._exit(0)
        os.close(reporter)
        with os.fdopen(report) as pipe:
            verdict = pipe.read() or "the test was killed"
        os.waitpid(child, 0)
        if verdict != "passed":
            raise SetupError(
                f"Its self-test failed: {verdict}. Use a system that allows Landlock and seccomp."
            )


def _is_refused(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (PermissionError, BlockingIOError):
        return True
    return False


def _limit(kind: int, most: int) -> None:
    _, ceiling = resource.getrlimit(kind)
    if ceiling != resource.RLIM_INFINITY:
        most = min(most, ceiling)
    resource.setrlimit(kind, (most, most))
