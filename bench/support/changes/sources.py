"""A subject's buggy release as source code that can be edited, and the program built from it.

Such a folder holds the harness, and the library in `library/`.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from support import java, maven, releases
from support.changes.trial import Trial
from support.java import JavaProgram
from support.program import PythonProgram
from support.python_imports import modules_of
from support.releases import Release
from support.steps import step


def traced(source: Path) -> Path:
    return source / ("library/src" if (source / "harness.rs").exists() else "library")


def digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            whole.update(bytes(path.relative_to(folder)) + b"\0" + path.read_bytes())
    return whole.hexdigest()


def copy(source: Path, into: Path) -> None:
    shutil.rmtree(into, ignore_errors=True)
    shutil.copytree(source, into, ignore=shutil.ignore_patterns("__pycache__"))


def original(trial: Trial) -> Path:
    harness, library = releases.harness_of(trial.folder), trial.subject.program.library
    source = trial.work / "source"

    def unpack() -> None:
        if harness.suffix == ".java":
            unpack_sources(trial, source / "library")
        else:
            copy(library.parent if harness.suffix == ".rs" else library, source / "library")
        shutil.copy(harness, source)

    step(source, (releases.spec_of(trial.folder), harness.read_bytes()), unpack)
    return source


def unpack_sources(trial: Trial, into: Path) -> None:
    """Unpack the files that javac needs for the harness, in UTF-8."""
    jar = trial.subject.program.library
    with tempfile.TemporaryDirectory() as scratch:
        everything, classes = Path(scratch, "sources"), Path(scratch, "classes")
        with zipfile.ZipFile(jar.with_stem(f"{jar.stem}-sources")) as archive:
            archive.extractall(everything)
        for path in everything.rglob("*.java"):
            path.write_text(path.read_text(encoding="utf-8", errors="replace"), encoding="utf-8")
        javac(trial, classes, "-sourcepath", everything, releases.harness_of(trial.folder))
        for compiled in classes.rglob("*.class"):
            name = compiled.relative_to(classes).with_suffix(".java")
            if (everything / name).exists():
                (into / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(everything / name, into / name)


def javac(trial: Trial, classes: Path, *words: object) -> None:
    """Compile code that is not ours, so with no lints."""
    needed = releases.spec_of(trial.folder).get("compile_with", [])
    jars = [maven.jar(release, trial.settings.work / "jars") for release in needed]
    options = ["--release", "8", "-g", "-encoding", "UTF-8", "-nowarn", "-proc:none"]
    paths = ["-cp", java.joined([classes, *jars]), "-d", classes]
    command = [str(word) for word in ("javac", *options, *paths, *words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"javac failed: {done.stderr[:1500]}")


def compile_classes(trial: Trial, source: Path, classes: Path) -> None:
    javac(trial, classes, *sorted(source.rglob("*.java")))
    with zipfile.ZipFile(trial.subject.program.library) as jar:
        jar.extractall(classes, [name for name in jar.namelist() if not name.endswith(".class")])


def build(trial: Trial, source: Path, tool: Path | None = None) -> Release:
    """Build beside `source`. A native program can be recorded only by its `tool`."""
    harness, library, model = releases.harness_of(source), traced(source), trial.subject.program
    version, into = digest(source), source.with_name(f"{source.name}-build")
    if isinstance(model, PythonProgram):
        script = PythonProgram(harness, library, model.python)
        run_all = partial(releases.run_forked, script, modules_of(harness))
        return Release(script, harness, version, run_all)
    if isinstance(model, JavaProgram):
        step(into, version, partial(compile_classes, trial, source, into))
        program = JavaProgram(model.main, (into,), library, record_options=model.record_options)
        return Release(program, harness, version, partial(releases.run_in_one_jvm, program))
    spec = releases.spec_of(trial.folder)
    return releases.build_native(harness, library, into, spec, tool, version)
