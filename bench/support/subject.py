"""A prepared subject: a program with a real bug, its inputs and their true labels."""

import csv
import json
import random
import shutil
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from support import generator, releases
from support.cli import Store
from support.program import Behaviour, Program, PythonProgram, on_all_cores
from support.steps import step

Truth = dict[str, str]  # run name to "pass" or "fail"


@dataclass(frozen=True)
class Subject:
    name: str
    program: Program  # with the buggy release
    fixed: Program
    inputs: Path
    truth: Truth

    def in_python(self) -> PythonProgram:
        if not isinstance(self.program, PythonProgram):
            sys.exit(f"{self.name} is not in Python, so coverage.py and SFLKit cannot run it")
        return self.program

    def run_plainly(self) -> dict[str, Behaviour]:
        """Start the program once for each input, with nothing recorded."""
        behaviours = on_all_cores(self.program.run, (self.inputs / run for run in self.truth))
        return dict(zip(self.truth, behaviours, strict=True))

    def record(self, store: Store, runs: list[str]) -> None:
        """Record `runs` from a folder of their own, so that the store knows of no others."""
        inputs = self.copy_inputs(runs, store.folder.with_name(store.folder.name + "-inputs"))
        store.call(*self.program.recording("{}", "--inputs", inputs), env=self.program.env())

    def copy_inputs(self, runs: list[str], folder: Path) -> Path:
        folder.mkdir()
        for run in runs:
            shutil.copy(self.inputs / run, folder)
        return folder

    def label(self, store: Store, runs: list[str]) -> None:
        labels = store.folder.with_name(store.folder.name + "-labels.csv")
        labels.write_text("run,verdict\n" + "".join(f"{run},{self.truth[run]}\n" for run in runs))
        store.call("label", "--from", labels)

    def with_verdict(self, verdict: str) -> list[str]:
        return sorted(run for run in self.truth if self.truth[run] == verdict)


def load(folder: Path, work_root: Path, tool: Path | None = None) -> Subject:
    """Prepare the subject in its own folder below `work_root`, as far as that is out of date.

    A subject in C or Rust is also built through `tool`, the runsayer that will record it.
    """
    folder, work = folder.resolve(), work_root.resolve() / folder.name
    buggy = releases.install(folder, work, "buggy", tool)
    fixed = releases.install(folder, work, "fixed")
    inputs, labels = work / "inputs", work / "labels.csv"
    generate = partial(generator.write_inputs, folder, inputs)
    digests = [buggy.digest, fixed.digest, step(inputs, generator.source(folder), generate)]

    def label() -> None:
        verdicts = compare(buggy.run_all(inputs), fixed.run_all(inputs))
        rows = [f"{run},{verdict}\n" for run, verdict in verdicts.items()]
        labels.write_text("run,verdict\n" + "".join(rows), encoding="utf-8")

    step(labels, (digests, buggy.harness.read_bytes()), label)
    with labels.open(newline="") as file:
        truth = {row["run"]: row["verdict"] for row in csv.DictReader(file)}
    return Subject(folder.name, buggy.program, fixed.program, inputs, truth)


def enlarged(subject: Subject, folder: Path, passing: int) -> Subject:
    """The subject in `folder`, with enough inputs for so many to pass."""
    work = subject.inputs.parent
    inputs, labels = work / f"inputs-{passing}", work / f"labels-{passing}"
    count = round(1.1 * passing * len(subject.truth) / len(subject.with_verdict("pass")))

    def build() -> None:
        shutil.rmtree(inputs, ignore_errors=True)
        generator.write_inputs(folder, inputs, count)
        sides = (releases.install(folder, work, side) for side in ("buggy", "fixed"))
        labels.write_text(json.dumps(compare(*(side.run_all(inputs) for side in sides))))

    step(labels, (count, generator.source(folder)), build)
    return replace(subject, inputs=inputs, truth=json.loads(labels.read_text()))


def compare(found: releases.Behaviours, expected: releases.Behaviours) -> Truth:
    return {run: "pass" if found[run] == expected[run] else "fail" for run in found}


def split(truth: Truth, seed: int) -> tuple[list[str], list[str], list[str]]:
    """Return the pool, the test half, and the pool's two starting runs."""
    rng = random.Random(seed)
    pool, test, start = [], [], []
    for verdict in ("fail", "pass"):
        runs = sorted(run for run in truth if truth[run] == verdict)
        rng.shuffle(runs)
        pool += runs[::2]
        test += runs[1::2]
        start.append(runs[0])
    return sorted(pool), sorted(test), start
