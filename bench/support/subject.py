"""A prepared subject: a program with a real bug, its inputs and their true labels."""

import csv
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support.cli import Store
from support.peers import bare_python
from support.program import Behaviour, Program, on_all_cores

PREPARE = Path(__file__).parent.with_name("prepare.py")
Truth = dict[str, str]  # run name to "pass" or "fail"


@dataclass(frozen=True)
class Subject:
    name: str
    program: Program
    inputs: Path
    truth: Truth

    def run_plainly(self) -> dict[str, Behaviour]:
        """Start the interpreter once for each input, with nothing recorded."""
        behaviours = on_all_cores(self.program.run, (self.inputs / run for run in self.truth))
        return dict(zip(self.truth, behaviours, strict=True))

    def record(self, store: Store, runs: list[str]) -> None:
        """Record `runs` from a folder of their own, so that the store knows of no others."""
        inputs = store.folder.with_name(store.folder.name + "-inputs")
        inputs.mkdir()
        for run in runs:
            shutil.copy(self.inputs / run, inputs)
        store.call(*self.program.recording("{}", "--inputs", inputs), env=self.program.env())

    def label(self, store: Store, runs: list[str]) -> None:
        labels = store.folder.with_name(store.folder.name + "-labels.csv")
        labels.write_text("run,verdict\n" + "".join(f"{run},{self.truth[run]}\n" for run in runs))
        store.call("label", "--from", labels)

    def with_verdict(self, verdict: str) -> list[str]:
        return sorted(run for run in self.truth if self.truth[run] == verdict)


def load(folder: Path, work_root: Path) -> Subject:
    work = work_root.resolve() / folder.name
    subprocess.run([sys.executable, PREPARE, folder, work], check=True, stdout=subprocess.DEVNULL)
    with (work / "labels.csv").open(newline="") as file:
        truth = {row["run"]: row["verdict"] for row in csv.DictReader(file)}
    program = Program(folder.resolve() / "harness.py", work / "buggy", bare_python(work_root))
    return Subject(folder.name, program, work / "inputs", truth)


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
