"""Hands a program to a job, and watches the job until it replies or breaks a limit."""

import json
import os
import shutil
import signal
import socket
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from gridsight.errors import InputError, SetupError
from gridsight.sandbox import wire
from gridsight.sandbox.launch import start_job
from gridsight.sandbox.outcome import MEGABYTE, Limits, Outcome, StoppedError, too_much_written
from gridsight.table import Table

_CHECK_SECONDS = 0.02
_MOST_THREADS = 64
_MOST_FILES = 1000
_CRASHED = "The program crashed or was killed before it finished."


def run(
    code: str,
    *,
    tables: Mapping[str, Table] = {},
    files: Mapping[str, bytes] = {},
    limits: Limits = Limits(),  # noqa: B008
    chart_format: Literal["png", "svg"] = "png",
) -> Outcome:
    """Run an untrusted program on `tables`, with `files` in its working directory.

    Calls from several threads run in parallel. A program's failure is `Outcome.error`;
    `SetupError` means that this machine cannot confine programs.
    """
    # pydantic is slow to import, and neither `warm_up` nor the server needs it.
    from gridsight.sandbox.reply import ChartsNotLoadedError, read_reply

    for name in files:
        if name in ("", "..") or Path(name).name != name:
            raise InputError(f"{name!r} cannot be a file in the sandbox. Give a name with no folder.")
    program = {"code": code, "chart_format": chart_format}
    try:
        try:
            return read_reply(_attempt(program, tables, files, limits, charts=False), tables, chart_format)
        except ChartsNotLoadedError:
            return read_reply(_attempt(program, tables, files, limits, charts=True), tables, chart_format)
    except StoppedError as stop:
        return Outcome(error=str(stop))


def _attempt(
    program: Mapping[str, str],
    tables: Mapping[str, Table],
    files: Mapping[str, bytes],
    limits: Limits,
    *,
    charts: bool,
) -> bytearray:
    parts: list[Any] = []
    layouts = {name: wire.pack_table(table, parts) for name, table in tables.items()}
    with ExitStack() as cleanup:
        channel, pid, parent = start_job(charts=charts)
        cleanup.enter_context(channel)
        try:
            folder = Path(tempfile.mkdtemp(dir=parent))
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            for name, content in files.items():
                (folder / name).write_bytes(content)
        except OSError as error:
            raise SetupError(
                f"The sandbox cannot write to {parent}: {error.strerror}. Set TMPDIR to a folder with room."
            ) from error
        cleanup.callback(_kill, pid)
        file_bytes = limits.files_mb * MEGABYTE + sum(map(len, files.values()))
        request = {**program, "tables": layouts, "folder": str(folder), "file_bytes": file_bytes}
        message = wire.pieces([json.dumps({**request, "limits": asdict(limits)}).encode(), *parts])
        try:
            with channel.makefile("wb") as stream:
                stream.writelines(message)
            return _Watch(channel, pid, folder, file_bytes, limits).reply()
        except (ConnectionError, FileNotFoundError) as error:
            raise StoppedError(_CRASHED) from error


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


class _Watch:
    """Holds a running job to the limits that the kernel has no per-process setting for."""

    def __init__(
        self, channel: socket.socket, pid: int, folder: Path, file_bytes: int, limits: Limits
    ) -> None:
        self.channel, self.folder, self.file_bytes, self.limits = channel, folder, file_bytes, limits
        self.threads = Path(f"/proc/{pid}/task")
        self.deadline = time.monotonic() + limits.seconds
        channel.settimeout(_CHECK_SECONDS)

    def reply(self) -> bytearray:
        (size,) = wire.LENGTH.unpack(self._receive(wire.LENGTH.size))
        if size > self.limits.result_mb * MEGABYTE:
            raise StoppedError(f"The program's result is larger than {self.limits.result_mb} MB.")
        return self._receive(size)

    def _receive(self, size: int) -> bytearray:
        received = bytearray()
        while len(received) < size:
            with suppress(TimeoutError):
                if not (chunk := self.channel.recv(min(size - len(received), MEGABYTE))):
                    raise StoppedError(_CRASHED)
                received += chunk
            self._check()
        return received

    def _check(self) -> None:
        if time.monotonic() > self.deadline:
            raise StoppedError(f"The program ran for more than {self.limits.seconds:g} s and was stopped.")
        # A job can neither delete files nor make folders, so this listing is all that it holds on disk.
        sizes = [file.stat().st_size for file in self.folder.iterdir()]
        if sum(sizes) > self.file_bytes:
            raise StoppedError(too_much_written(self.limits))
        if len(sizes) > _MOST_FILES:
            raise StoppedError(f"The program made more than {_MOST_FILES} files and was stopped.")
        with suppress(FileNotFoundError, ProcessLookupError):
            if self.threads.stat().st_nlink - 2 > _MOST_THREADS:
                raise StoppedError(f"The program started more than {_MOST_THREADS} threads and was stopped.")
