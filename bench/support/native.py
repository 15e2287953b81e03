"""Build C and Rust programs, plainly or through runsayer, and start them."""

import hashlib
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from support import crates
from support.meter import Usage, measure
from support.program import Program, repeatable_env

NEWEST_CLANG = 40  # where the search for clang-N starts


@dataclass(frozen=True)
class NativeProgram(Program):
    executable: Path
    library: Path  # the folder of source that gets traced
    instrumented: Path | None = None  # the same program, built through runsayer
    arguments: tuple[str, ...] = ()  # before the one that varies

    def command(self, argument: object, launcher: Iterable[object] = ()) -> list[str]:
        return [*map(str, launcher), str(self.executable), *self.arguments, str(argument)]

    def with_probes(self) -> "NativeProgram":
        if self.instrumented is None:
            sys.exit(f"{self.executable} was not built through runsayer, so it cannot be recorded")
        return replace(self, executable=self.instrumented)

    def recording(self, argument: object, *options: object) -> list[object]:
        return Program.recording(self.with_probes(), argument, *options)


@dataclass(frozen=True)
class Toolchain:
    """clang and cargo, which instrument what they build if there is a `runsayer`."""

    clang: str
    runsayer: Path | None = None

    def env(self) -> dict[str, str]:
        env = {**repeatable_env(), "RUNSAYER_CLANG": self.clang}
        env.pop("CARGO_TARGET_DIR", None)
        return env if self.runsayer else {**env, "CC": self.clang}

    def cc(self, folder: Path, *words: object) -> Usage:
        return self.call(folder, [self.runsayer, "cc"] if self.runsayer else [self.clang], words)

    def build(self, folder: Path, *words: object) -> Usage:
        """Run a build tool, such as make or cargo."""
        return self.call(folder, [self.runsayer, "build", "--"] if self.runsayer else [], words)

    def build_mutants(self, folder: Path, *words: object) -> Usage:
        return self.call(folder, [self.runsayer, "build", "--mutants", "--"], words)

    def call(self, folder: Path, start: Sequence[object], words: Sequence[object]) -> Usage:
        command = [str(word) for word in (*start, *words)]
        usage = measure(command, self.env(), folder)
        if usage.exit != 0:
            output = (usage.stdout[-600:] + usage.stderr[-1500:]).strip()
            sys.exit(f"{shlex.join(command)} exited {usage.exit} in {folder}: {output}")
        return usage

    def identity(self) -> tuple[str, str]:
        """Return what changes when clang or runsayer does."""
        binary = self.runsayer.read_bytes() if self.runsayer else b""
        return version(self.clang), hashlib.sha256(binary).hexdigest()


@dataclass(frozen=True)
class CLibrary:
    """All the C files in a folder."""

    folder: Path
    flags: tuple[str, ...] = ()

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("*.c"))

    def compile(self, toolchain: Toolchain, file: Path, objects: Path, *flags: str) -> Usage:
        return toolchain.cc(objects, *self.flags, *flags, "-c", file)

    def link(self, toolchain: Toolchain, main: Path, objects: Path, *flags: str) -> Usage:
        """Write a program named after `main` beside the library's objects."""
        compiled = [f"{file.stem}.o" for file in self.files()]
        options = [*self.flags, *flags, "-Wall", "-Werror", "-I", self.folder]
        return toolchain.cc(objects, *options, main, *compiled, "-lm", "-o", main.stem)

    def build(self, toolchain: Toolchain, main: Path, objects: Path, *flags: str) -> list[Usage]:
        objects.mkdir(parents=True, exist_ok=True)
        usages = [self.compile(toolchain, file, objects, *flags) for file in self.files()]
        return [*usages, self.link(toolchain, main, objects, *flags)]


def build_with_crate(
    toolchain: Toolchain, main: Path, name: str, library: Path, folder: Path
) -> list[Usage]:
    """Write a program named after `main` in `folder`, with the crate as a path dependency."""
    dependency = f"{name} = {{ path = '{library}' }}"
    crates.write_package(folder, main.stem, main.read_text(encoding="utf-8"), dependency)
    usage = toolchain.build(folder, "cargo", "build")
    profile = "target/runsayer/debug" if toolchain.runsayer else "target/debug"
    (folder / main.stem).symlink_to(Path(profile, main.stem))
    return [usage]


def default_clang() -> str:
    """Choose as runsayer does, so that plain and instrumented builds share a compiler."""
    chosen = repeatable_env().get("RUNSAYER_CLANG")
    names = ["clang", *(f"clang-{major}" for major in range(NEWEST_CLANG, 0, -1))]
    if clang := chosen or next(filter(shutil.which, names), None):
        return clang
    sys.exit("there is no clang on PATH: install one, or name it in RUNSAYER_CLANG")


def version(tool: str) -> str:
    """Return the tool's name and version, such as "clang 19.1.7"."""
    if not shutil.which(tool):
        sys.exit(f"{tool} is not on PATH: install it")
    number = re.search(r"\d+(\.\d+)+", subprocess.check_output([tool, "--version"], text=True))
    name = re.sub(r"-\d+$", "", Path(tool).name)
    return f"{name} {number[0]}" if number else name


def warnings(usages: Iterable[Usage]) -> list[str]:
    """Return runsayer's warnings, each once."""
    lines = (line for usage in usages for line in usage.stderr.splitlines())
    return list(dict.fromkeys(line for line in lines if re.search(r"warning\[[a-z-]+\]", line)))
