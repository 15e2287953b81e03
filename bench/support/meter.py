"""Measure the CPU time of whole process trees, and one process's peak memory (Linux)."""

import contextlib
import ctypes
import os
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

PR_SET_CHILD_SUBREAPER = 36
POLL_S = 0.005
Result = TypeVar("Result")


class Usage(NamedTuple):
    cpu: float  # seconds, over all processes
    wall: float  # seconds until the last of them ended
    peak: int  # bytes resident in the command's own process
    exit: int
    stdout: str
    stderr: str


def cpu_of(job: Callable[[], Result]) -> tuple[float, Result]:
    """Return the user and system time of every process that `job` starts, and its result.

    The kernel adds a process's time to whoever waits for it. Adopting orphans and waiting for them
    here means that no tool can look faster by leaving a process behind. Run one job at a time.
    """
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    before = reaped_cpu()
    result = job()
    return reaped_cpu() - before, result


def reaped_cpu() -> float:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Sequence[str], env: Mapping[str, str], cwd: Path | None = None) -> Usage:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:

        def run() -> tuple[int, int]:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=env, cwd=cwd
            )
            return watch_memory(process), process.wait()

        start = time.perf_counter()
        cpu, (peak, status) = cpu_of(run)
        wall = time.perf_counter() - start
        stdout.seek(0)
        stderr.seek(0)
        texts = (file.read().decode(errors="replace") for file in (stdout, stderr))
        return Usage(cpu, wall, peak, status, *texts)


def watch_memory(process: subprocess.Popen[bytes]) -> int:
    """Return the last high-water mark seen. `ru_maxrss` would mix in the process's children."""
    status, peak = Path(f"/proc/{process.pid}/status"), 0
    while process.poll() is None:
        if mark := re.search(r"VmHWM:\s*(\d+) kB", status.read_text()):
            peak = int(mark[1]) * 1024
        time.sleep(POLL_S)
    return peak


def peak_of_tree(command: Sequence[str], env: Mapping[str, str]) -> int:
    """Return the sum of the high-water marks of a command and all its descendants, in bytes.

    Watching them takes CPU time, so this run is not one to time.
    """
    peaks: dict[str, int] = {}

    def visit(pid: str) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if mark := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
                peaks[pid] = int(mark[1]) * 1024
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                for child in children.read_text().split():
                    visit(child)

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=env) as process:
        while process.poll() is None:
            visit(str(process.pid))
            time.sleep(POLL_S)
    return sum(peaks.values())
