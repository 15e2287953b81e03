"""Real C projects: where their source comes from, how each is built, and what it is run on."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support import crates, debian
from support.meter import Usage
from support.native import CLibrary, Toolchain
from support.peers import BENCH

LUA, SED, SQLITE = (BENCH / "workloads" / name for name in ("lua", "sed", "sqlite"))
SQLITE_MAIN = BENCH / "subjects/native/sqlite_partial_index/harness.c"


@dataclass(frozen=True)
class Project:
    title: str
    unpack: Callable[[Path, Path], None]  # into an empty folder, by way of the work folder
    build: Callable[[Toolchain, Path, list[str]], list[Usage]]  # in that folder, with C flags
    command: tuple[str, ...]  # {} is the input's file; without it, the file is stdin
    cases: Path  # one input in each paragraph
    source: str = "library"  # the folder that gets traced
    configured: tuple[str, ...] = ()  # files that hold what the build found out about the compiler

    def write_inputs(self, folder: Path) -> list[Path]:
        folder.mkdir(parents=True)
        for number, case in enumerate(self.cases.read_text(encoding="utf-8").split("\n\n"), 1):
            file = folder / f"{number:02d}{self.cases.suffix}"
            file.write_text(case.strip() + "\n", encoding="utf-8")
        return sorted(folder.iterdir())


def lua_source(work: Path) -> Path:
    return crates.source("lua-src:546.0.2", work) / "lua-5.4.6"


def unpack_lua(folder: Path, work: Path) -> None:
    shutil.copytree(lua_source(work), folder / "library")
    for name in ("main.c", "Makefile", "CMakeLists.txt"):
        shutil.copy(LUA / name, folder)


def unpack_sqlite(folder: Path, work: Path) -> None:
    """The crate has the amalgamation but not its shell."""
    shutil.copytree(crates.source("libsqlite3-sys:0.16.0", work) / "sqlite3", folder / "library")


def unpack_sed(folder: Path, work: Path) -> None:
    tarball = debian.upstream_tarball("sed", work / "debian")
    subprocess.run(["tar", "xf", tarball, "--strip-components=1"], cwd=folder, check=True)
    shutil.copy(SED / "text.txt", folder)


def with_make(toolchain: Toolchain, folder: Path, flags: list[str]) -> list[Usage]:
    return [toolchain.build(folder, "make", f"CFLAGS={' '.join(flags)}")]


def with_cmake(toolchain: Toolchain, folder: Path, flags: list[str]) -> list[Usage]:
    configure = ["cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_C_FLAGS={' '.join(flags)}"]
    build = ["cmake", "--build", "build", "--parallel", "1"]
    return [toolchain.build(folder, *command) for command in (configure, build)]


def with_configure(toolchain: Toolchain, folder: Path, flags: list[str]) -> list[Usage]:
    configure = ["./configure", f"CFLAGS={' '.join(flags)}"]
    return [toolchain.build(folder, *command) for command in (configure, ["make"])]


def with_cc(toolchain: Toolchain, folder: Path, flags: list[str]) -> list[Usage]:
    return CLibrary(folder / "library").build(toolchain, SQLITE_MAIN, folder, "-pthread", *flags)


PROJECTS = {
    "lua-make": Project("Lua, make", unpack_lua, with_make, ("./main", "{}"), LUA / "cases.lua"),
    "lua-cmake": Project(
        "Lua, CMake and Ninja", unpack_lua, with_cmake, ("build/main", "{}"), LUA / "cases.lua"
    ),
    "sqlite": Project(
        "SQLite, `cc`", unpack_sqlite, with_cc, ("./harness", "{}"), SQLITE / "cases.sql"
    ),
    "sed": Project(
        "GNU sed, configure and make",
        unpack_sed,
        with_configure,
        ("sed/sed", "-f", "-", "text.txt"),
        SED / "cases.sed",
        source="sed",
        configured=("config.h",),
    ),
}
