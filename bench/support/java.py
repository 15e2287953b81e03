"""Compile and start Java programs."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.program import Program

REPEATABLE = (
    "-Duser.timezone=UTC",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Dfile.encoding=UTF-8",
)
# Java 8's classes run on every JVM that runsayer supports. Newer compilers warn about the option.
JAVAC = ("javac", "--release", "8", "-g", "-encoding", "UTF-8", "-Xlint:all,-options", "-Werror")


@dataclass(frozen=True)
class JavaProgram(Program):
    main: str
    class_path: tuple[Path, ...]
    library: Path  # the entry of the class path that gets traced
    java: str = "java"
    jvm_options: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()  # before the one that varies
    record_options: tuple[str, ...] = ()

    def command(self, argument: object, launcher: Iterable[object] = ()) -> list[str]:
        options = [*REPEATABLE, *self.jvm_options, "-cp", joined(self.class_path)]
        start = map(str, launcher or [self.java])
        return [*start, *options, self.main, *self.arguments, str(argument)]

    def recording(self, argument: object, *options: object) -> list[object]:
        return super().recording(argument, *self.record_options, *options)


def joined(class_path: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, class_path))


def compile_into(classes: Path, source: Path, libraries: Sequence[Path] = ()) -> Path:
    classes.mkdir(parents=True, exist_ok=True)
    class_path = joined([classes, *libraries])
    subprocess.run([*JAVAC, "-cp", class_path, "-d", str(classes), str(source)], check=True)
    return classes


def runtime(java: str = "java") -> str:
    """Return the JVM's name and version."""
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=True).stderr
    version = re.search(r'version "(.*?)"', banner)
    return f"Java {version[1]}" if version else "an unknown Java"
