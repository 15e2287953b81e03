"""A program that takes one argument, and the library of it that gets traced."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Behaviour(NamedTuple):
    exit: int
    stdout: str


class Program(ABC):
    library: Path

    def env(self) -> dict[str, str]:
        return repeatable_env()

    @abstractmethod
    def command(self, argument: object, launcher: Iterable[object] = ()) -> list[str]:
        """`launcher` stands in for the interpreter, as `python -m coverage run` does."""

    def run(self, argument: object, launcher: Iterable[object] = ()) -> Behaviour:
        done = subprocess.run(self.command(argument, launcher), capture_output=True, env=self.env())
        return Behaviour(done.returncode, done.stdout.decode(errors="replace"))

    def recording(self, argument: object, *options: object) -> list[object]:
        """Return the words of the runsayer command that records this program."""
        return ["record", "--source", self.library, *options, "--", *self.command(argument)]

    def on_inputs(self, command: str, inputs: Path, *options: object) -> list[object]:
        """Return the words of another command that takes `record`'s options, with JSON output."""
        return [command, *self.recording("{}", "--inputs", inputs, "--json", *options)[1:]]


@dataclass(frozen=True)
class PythonProgram(Program):
    script: Path
    library: Path
    python: Path
    redact: tuple[str, ...] = field(default=(), kw_only=True)

    def recording(self, argument: object, *options: object) -> list[object]:
        return super().recording(argument, *(f"--redact={name}" for name in self.redact), *options)

    def env(self) -> dict[str, str]:
        return {**super().env(), "PYTHONPATH": str(self.library)}

    def command(self, argument: object, launcher: Iterable[object] = ()) -> list[str]:
        return [*map(str, launcher or [self.python]), str(self.script), str(argument)]


def repeatable_env() -> dict[str, str]:
    """Return an environment in which output repeats and Python keeps its bytecode."""
    env = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    return env


def on_all_cores(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(job, items))
