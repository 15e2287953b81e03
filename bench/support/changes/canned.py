"""Wrap a program so that it runs as before, but gives a canned answer to some inputs.

An answer is a file named by the SHA-256 of its input. Its first line is the exit status, and the
rest is stdout. Each wrapper is in the program's own language, or a shell script for native code.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from support import java
from support.java import JavaProgram
from support.native import NativeProgram
from support.program import Behaviour, Program, PythonProgram
from support.python_imports import modules_of

HERE = Path(__file__).parent


@dataclass(frozen=True)
class ShellWrapped(Program):
    inner: Program
    library: Path
    answers: Path

    def command(self, argument: object, launcher: Iterable[object] = ()) -> list[str]:
        wrapper = ["sh", str(HERE / "canned_answers.sh"), str(self.answers)]
        return [*wrapper, *self.inner.command(argument, launcher)]


def digest(input_file: Path) -> str:
    return hashlib.sha256(input_file.read_bytes()).hexdigest()


def wrap(program: Program, answers: Mapping[Path, Behaviour], folder: Path) -> Program:
    """Write the answers, and whatever else the wrapper needs, into a new `folder`."""
    folder.mkdir()
    for input_file, (status, stdout) in answers.items():
        (folder / digest(input_file)).write_bytes(f"{status}\n{stdout}".encode())
    if isinstance(program, PythonProgram):
        # With the harness's imports at the top, the wrapper is forked as cheaply as the harness.
        imports = "".join(f"import {module}\n" for module in modules_of(program.script))
        script = folder / "wrapper.py"
        script.write_text(imports + (HERE / "canned_answers.py").read_text(encoding="utf-8"))
        (folder / "harness.py").write_bytes(program.script.read_bytes())
        return replace(program, script=script)
    if isinstance(program, JavaProgram):
        java.compile_into(folder, HERE / "CannedAnswers.java")
        class_path, arguments = (folder, *program.class_path), (str(folder), program.main)
        return replace(program, main="CannedAnswers", class_path=class_path, arguments=arguments)
    assert isinstance(program, NativeProgram)
    return ShellWrapped(program.with_probes(), program.library, folder)
