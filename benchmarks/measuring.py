"""What the benchmarks of whole commands share."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

GRIDSIGHT = Path(sys.executable).with_name("gridsight")


def measure(command: Sequence[str | Path], check: bool = True) -> tuple[float, float]:
    """Seconds, and the peak resident MB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if check and process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6
