"""Get SFLKit's feature vector for each input of a program, within a time limit."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.program import Behaviour, PythonProgram, repeatable_env

WORKER = Path(__file__).with_name("sflkit_worker.py")


class SflkitError(Exception):
    """SFLKit cannot handle this program; the message says why, in a few words."""


@dataclass(frozen=True)
class Vector:
    argument: str
    features: dict[str, int]  # a feature that is left out is 0
    behaviour: Behaviour  # of the instrumented program
    last_error: str  # the last line of its stderr
    cpu: float  # seconds to run it and to build the vector
    setup_cpu: float  # seconds to instrument the library, paid once for all vectors


def vectors(
    python: Path, program: PythonProgram, arguments: Sequence[object], limit_s: float
) -> Iterator[Vector]:
    """Yield a vector for each argument in turn, until `limit_s` seconds of wall time are over.

    `python` has SFLKit installed. Raises SflkitError if it crashes or finishes no input at all.
    """
    words = [str(argument) for argument in arguments]
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        command = [str(word) for word in (python, WORKER, scratch, program.library, program.script)]
        with started([*command, *words], log, limit_s) as worker:
            assert worker.stdout
            # A line that the time limit cut short has no newline.
            reports = (json.loads(line) for line in worker.stdout if line.endswith(b"\n"))
            setup, finished = next(reports, None), 0
            for report in reports:
                assert setup
                yield Vector(
                    argument=words[finished],
                    features=report["features"],
                    behaviour=Behaviour(report["exit"], report["stdout"]),
                    last_error=last_line(report["stderr"]),
                    cpu=report["cpu"],
                    setup_cpu=setup["cpu"],
                )
                finished += 1
            status = worker.wait()
        stage = "building a vector" if setup else "instrumenting"
        if status not in (0, -signal.SIGKILL):
            raise SflkitError(f"crashes while {stage}: {last_line(log.read_text())}")
        if not finished:
            raise SflkitError(f"still {stage} after {limit_s:g} s")


@contextlib.contextmanager
def started(command: list[str], log: Path, limit_s: float) -> Iterator[subprocess.Popen[bytes]]:
    """Start `command`; kill it and its children at the limit, or when the block is left."""
    with (
        log.open("wb") as stderr,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=repeatable_env(),
            cwd=log.parent,
            process_group=0,
        ) as process,
    ):

        def kill() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        timer = threading.Timer(limit_s, kill)
        timer.start()
        try:
            yield process
        finally:
            timer.cancel()
            kill()


def require_unchanged(vector: Vector, plain: Behaviour) -> None:
    """A run that instrumenting has broken says nothing about speed, nor about the bug."""
    if vector.behaviour != plain:
        cause = f": {vector.last_error}" if vector.last_error else ""
        raise SflkitError(f"changes the program's behaviour{cause}")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:80]
