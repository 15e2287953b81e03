"""An oracle learned from the labels that runsayer asks for, and its verdicts on unseen inputs."""

import json
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from support.cli import Store
from support.program import Program
from support.subject import Subject, split

LABELS = 30


class Verdict(NamedTuple):
    verdict: str
    doubt: str | None

    def __str__(self) -> str:
        return f"{self.verdict} ({self.doubt})" if self.doubt else self.verdict


Verdicts = dict[str, Verdict]


@dataclass(frozen=True)
class Oracle:
    tool: Path
    file: Path
    unseen: Path  # the inputs of the test half

    def judge(self, program: Program) -> Verdicts:
        """Record and judge the test half, in a store that knows nothing else."""
        words = program.on_inputs("judge", self.unseen, "--oracle", self.file)
        with tempfile.TemporaryDirectory() as scratch:
            store = Store(self.tool, Path(scratch, "store"))
            rows = json.loads(store.call(*words, env=program.env()))
        if sorted(row["run"] for row in rows) != sorted(p.name for p in self.unseen.iterdir()):
            sys.exit("judge did not give one verdict for each run")
        return {row["run"]: Verdict(row["verdict"], row.get("doubt")) for row in rows}


def answer(subject: Subject, store: Store, start: list[str]) -> list[str]:
    """Label the starting runs, then those that `next` asks for. Return all that have a label."""
    labelled = list(start)
    subject.label(store, start)
    while len(labelled) < LABELS:
        run = store.ask("next")[0]["run"]
        store.call("label", run, subject.truth[run])
        labelled.append(run)
    return labelled


def learn(tool: Path, subject: Subject, seed: int, folder: Path) -> Oracle:
    """Learn on the pool half, in a new `folder`."""
    pool, test, start = split(subject.truth, seed)
    folder.mkdir()
    store, file = Store(tool, folder / "pool"), folder / "oracle.toml"
    subject.record(store, pool)
    answer(subject, store, start)
    store.call("learn", "--out", file)
    return Oracle(tool, file, subject.copy_inputs(test, folder / "unseen"))


def share(verdicts: Iterable[Verdict], kind: str) -> float:
    said = [each.verdict for each in verdicts]
    return said.count(kind) / len(said)
