"""The change from a subject's buggy release to its fixed one, as a user would hand it to `diff`."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from support import java
from support.cli import Store
from support.java import JavaProgram
from support.program import Program, PythonProgram

GIT = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.org")
BUILD_JAVA = shlex.join([*java.JAVAC, "-cp", "library.jar", "-d", "classes", "Harness.java"])


class Upgrade(NamedTuple):
    program: Program  # with the fixed release
    folder: Path  # where to start it
    base: list[str]  # the options that name the buggy release
    inputs: Path

    def words(self, *options: object) -> list[object]:
        return self.program.on_inputs("diff", self.inputs, *self.base, "--search", 0, *options)

    def diff(self, store: Store, *options: object) -> Any:
        words = self.words(*options)
        return json.loads(store.call(*words, env=self.program.env(), cwd=self.folder))


def prepare(buggy: Program, fixed: Program, inputs: Path, folder: Path) -> Upgrade:
    """Python and Java get a git repository. Two commands stand for the native releases."""
    folder.mkdir()
    if isinstance(fixed, PythonProgram):
        commit_then_change(folder, copy_package, buggy, fixed)
        package = replace(fixed, script=Path(fixed.script.name), library=folder / "library")
        return Upgrade(package, folder, ["--base", "HEAD"], inputs)
    if isinstance(fixed, JavaProgram):
        commit_then_change(folder, copy_jar, buggy, fixed)
        subprocess.run(BUILD_JAVA, shell=True, cwd=folder, check=True)
        jar = Path("library.jar")
        classes = replace(fixed, class_path=(Path("classes"), jar), library=jar)
        return Upgrade(classes, folder, ["--base", "HEAD", "--build", BUILD_JAVA], inputs)
    words = list(map(str, buggy.recording("{}")))
    command = shlex.join(words[words.index("--") + 1 :])
    base = ["--base-source", str(buggy.library), "--base-command", command]
    return Upgrade(fixed, folder, base, inputs)


def commit_then_change(
    folder: Path, copy: Callable[[Any, Path], None], committed: Program, working: Program
) -> None:
    (folder / ".gitignore").write_text("__pycache__/\n/classes/\n", encoding="utf-8")
    copy(committed, folder)
    commit = ["commit", "--quiet", "--no-gpg-sign", "--message", "Add the buggy release"]
    for words in (["init", "--quiet"], ["add", "."], commit):
        subprocess.run([*GIT, *words], cwd=folder, check=True)
    copy(working, folder)


def copy_package(program: PythonProgram, folder: Path) -> None:
    shutil.rmtree(folder / "library", ignore_errors=True)
    shutil.copytree(program.library, folder / "library")
    shutil.copy(program.script, folder)


def copy_jar(program: JavaProgram, folder: Path) -> None:
    shutil.copy(program.library, folder / "library.jar")
    sources = program.library.with_stem(f"{program.library.stem}-sources")
    shutil.copy(sources, folder / "library-sources.jar")
    shutil.copy(program.class_path[0] / "Harness.java", folder)
