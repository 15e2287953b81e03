"""Install one release of a subject's library, and run the harness with it on all inputs."""

import base64
import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from support import crates, java, maven, native
from support.cli import progress
from support.java import JavaProgram
from support.native import CLibrary, NativeProgram, Toolchain
from support.peers import bare_python
from support.program import Behaviour, Program, PythonProgram, on_all_cores
from support.steps import step

PYTHON_WORKER = Path(__file__).with_name("python_worker.py")
JAVA_WORKER = Path(__file__).with_name("RunAll.java")
JAVA_LIMIT_S = 300
Behaviours = dict[str, Behaviour]


class Release(NamedTuple):
    program: Program
    harness: Path
    digest: str  # of what is installed
    run_all: Callable[[Path], Behaviours]  # on a folder of inputs, as fast as the language allows


def install(subject: Path, work: Path, side: str, tool: Path | None = None) -> Release:
    """`side` is "buggy" or "fixed". A native program can be recorded only by its `tool`."""
    spec, harness = spec_of(subject), harness_of(subject)
    if harness.suffix == ".java":
        return install_jar(harness, work / side, spec[side], spec.get(f"{side}_renames", {}))
    if harness.suffix == ".py":
        return install_package(harness, work / side, spec[side], spec)
    (library,) = crates.source(spec[side], work.parent).glob(spec["library"])
    return build_native(harness, library, work / side, spec, tool)


def spec_of(subject: Path) -> dict[str, Any]:
    return tomllib.loads((subject / "subject.toml").read_text(encoding="utf-8"))


def harness_of(folder: Path) -> Path:
    (harness,) = folder.glob("[Hh]arness.*")
    return harness


def install_package(harness: Path, folder: Path, version: str, spec: dict[str, Any]) -> Release:
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-deps"]
    pins = [f"{spec['package']}=={version}", *spec["requirements"]]
    build = partial(
        subprocess.check_call, [*pip, "--target", str(folder), *pins], stdout=sys.stderr
    )
    digest = step(folder, (pins, sys.version_info[:2]), build)
    redact = tuple(spec.get("redact", ()))
    program = PythonProgram(harness, folder, bare_python(folder.parent.parent), redact=redact)
    return Release(program, harness, digest, partial(run_forked, program, spec["imports"]))


def run_forked(program: PythonProgram, imports: list[str], inputs: Path) -> Behaviours:
    """Run the worker with nothing but the standard library and the release importable."""
    command = [sys.executable, "-S", "-P", str(PYTHON_WORKER), str(program.script), str(inputs)]
    report = json.loads(subprocess.check_output([*command, *imports], env=program.env()))
    if killed := [run for run, (status, _) in report.items() if status < 0]:
        sys.exit(f"{program.library}: timed out or killed on {', '.join(killed)}")
    return {run: Behaviour(*outcome) for run, outcome in report.items()}


def install_jar(harness: Path, folder: Path, release: str, renames: dict[str, str]) -> Release:
    """`renames` adapts the harness to a release that moved the library's classes."""
    jar = maven.jar_with_sources(release, folder.parent.parent / "jars")
    text = harness.read_text(encoding="utf-8")
    for old, new in renames.items():
        text = text.replace(old, new)

    def build() -> None:
        folder.mkdir()
        (folder / harness.name).write_text(text, encoding="utf-8")
        java.compile_into(folder, folder / harness.name, [jar])

    digest = step(folder, (release, text), build)
    program = JavaProgram(harness.stem, (folder, jar), jar, record_options=("--keep-alive",))
    return Release(program, harness, digest, partial(run_in_one_jvm, program))


def run_in_one_jvm(program: JavaProgram, inputs: Path) -> Behaviours:
    with tempfile.TemporaryDirectory() as scratch:
        classes = java.compile_into(Path(scratch), JAVA_WORKER)
        arguments = (java.joined(program.class_path), program.main)
        worker = JavaProgram(JAVA_WORKER.stem, (classes,), classes, arguments=arguments)
        report = subprocess.check_output(worker.command(inputs), text=True, timeout=JAVA_LIMIT_S)
    rows = (line.split("\t") for line in report.splitlines())
    return {run: Behaviour(int(exit), base64.b64decode(out).decode()) for run, exit, out in rows}


def build_native(
    harness: Path,
    library: Path,
    folder: Path,
    spec: dict[str, Any],
    tool: Path | None,
    *content: object,
) -> Release:
    """Build the harness plainly in `folder`, and through `tool` beside it.

    `content` stands for the source of a library that can change in its place.
    """
    flags, name = tuple(spec.get("flags", ())), spec["buggy"].split(":")[0]

    def build(toolchain: Toolchain, into: Path) -> None:
        progress(f"building {into}")
        if harness.suffix == ".c":
            usages = CLibrary(library, flags).build(toolchain, harness, into)
        else:
            usages = native.build_with_crate(toolchain, harness, name, library.parent, into)
        for warning in native.warnings(usages):
            progress(warning)

    def built(toolchain: Toolchain, into: Path) -> str:
        sources = (library, flags, harness.read_bytes(), toolchain.identity(), *content)
        return step(into, sources, partial(build, toolchain, into))

    clang, instrumented = native.default_clang(), None
    digest = built(Toolchain(clang), folder)
    if tool:
        built(Toolchain(clang, tool), probed := folder.with_name(f"{folder.name}-instrumented"))
        instrumented = probed / harness.stem
    program = NativeProgram(folder / harness.stem, library, instrumented)
    return Release(program, harness, digest, partial(run_each, program))


def run_each(program: Program, inputs: Path) -> Behaviours:
    files = sorted(inputs.iterdir())
    return dict(zip((file.name for file in files), on_all_cores(program.run, files), strict=True))
