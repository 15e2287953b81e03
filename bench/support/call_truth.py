"""The true label of each call that a subject's harness makes, and the run that stands for it."""

import json
import re
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from support import releases
from support.call_worker import Call
from support.cli import Store
from support.program import Program, PythonProgram
from support.steps import step
from support.subject import Subject

WORKER = Path(__file__).with_name("call_worker.py")
# A run is named after its arguments, so a function with the same parameters gets the same names.
STAND_IN = """\
import sys
from pathlib import Path

import {imports}
from support import call_worker

place = ""

def stand_in({parameters}):
    return place

def on_call(position, arguments):
    global place
    place = f"<{{Path(sys.argv[1]).name}}:{{position}}>"
    eval("stand_in({parameters})", globals(), arguments)

call_worker.watch(on_call)
"""


@dataclass(frozen=True)
class WatchingProgram(PythonProgram):
    harness: Path
    function: str

    def env(self) -> dict[str, str]:
        own = {"HARNESS": str(self.harness), "FUNCTION": self.function}
        return {**super().env(), **own, "PYTHONPATH": f"{self.library}:{WORKER.parents[1]}"}


@dataclass(frozen=True)
class CalledSubject:
    subject: Subject
    function: str
    imports: list[str]

    def watching(self, program: Program, script: Path) -> WatchingProgram:
        assert isinstance(program, PythonProgram)
        parts = (script, program.library, program.python, program.script, self.function)
        return WatchingProgram(*parts, redact=program.redact)

    def calls(self, side: str) -> dict[str, list[Call]]:
        """By input: the calls that the "buggy" or the "fixed" release makes, unrecorded."""
        program = self.subject.program if side == "buggy" else self.subject.fixed
        file = self.subject.inputs.with_name(f"calls-{side}.json")

        def build() -> None:
            watching = self.watching(program, WORKER)
            ran = releases.run_forked(
                watching, [*self.imports, "support.call_worker"], self.subject.inputs
            )
            file.write_text(json.dumps({run: json.loads(ran[run].stdout) for run in ran}))

        labelled = self.subject.inputs.with_name("labels.csv").stat().st_mtime
        step(file, (self.function, labelled, WORKER.read_bytes()), build)
        calls: dict[str, list[Call]] = json.loads(file.read_text())
        return calls

    def verdicts(self) -> dict[str, list[str]]:
        """By input and position. A call fails if, once fixed, it is printed or ends otherwise."""
        found, expected = self.calls("buggy"), self.calls("fixed")
        if uneven := [run for run in found if len(found[run]) > len(expected[run])]:
            sys.exit(f"{self.subject.name}: the fixed release makes fewer calls on {uneven[0]}")

        def verdict(ours: Call, theirs: Call) -> str:
            is_same = (ours["printed"], ours["raised"]) == (theirs["printed"], theirs["raised"])
            return "pass" if is_same else "fail"

        return {run: list(map(verdict, found[run], expected[run])) for run in found}

    def keys(self, tool: Path, runs: Iterable[str]) -> dict[str, list[str]]:
        """By input and position: the `key_of` the call's run. `runs` are all that were recorded."""
        file, calls = self.subject.inputs.with_name("call-keys.json"), self.calls("buggy")
        wanted = set(map(key_of, runs))

        def build() -> None:
            parameters = next(call["parameters"] for made in calls.values() for call in made)
            places = self.record_stand_in(tool, parameters)
            if set(places.values()) != wanted:
                sys.exit(f"{self.subject.name}: the recorded calls are not those that were made")
            keys = {run: [places[run, at] for at in range(len(calls[run]))] for run in calls}
            file.write_text(json.dumps(keys))

        step(file, (sorted(wanted), calls), build)
        keys: dict[str, list[str]] = json.loads(file.read_text())
        return keys

    def record_stand_in(self, tool: Path, parameters: list[str]) -> dict[tuple[str, int], str]:
        """Equal calls are one run, so each call of the stand-in returns where it was made."""
        with tempfile.TemporaryDirectory() as scratch:
            script, traces = Path(scratch, "stand_in.py"), Path(scratch, "traces")
            names = {"imports": ", ".join(self.imports), "parameters": ", ".join(parameters)}
            script.write_text(STAND_IN.format(**names))
            program = self.watching(self.subject.program, script)
            options = ["--each", "stand_in", "--inputs", self.subject.inputs]
            options += [f"--redact={name}" for name in program.redact]
            store = Store(tool, Path(scratch, "store"))
            words = ["record", "--source", script, *options, "--", *program.command("{}")]
            store.call(*words, env=program.env())
            places = {}
            for row in store.ask("export", "--out", traces):
                run, position = re.findall(r"<([\w.]+):(\d+)>", Path(row["file"]).read_text())[-1]
                places[run, int(position)] = key_of(row["run"])
            return places


def key_of(run: str) -> str:
    """The hash of a call's arguments, from a name such as `total/3f2a9c1e07#2`."""
    return run.rpartition("/")[2].partition("#")[0]
