"""A bug's inputs, dealt into BASHIRI's 30 training sets and one test set."""

import hashlib
import json
import sys
from collections.abc import Container
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from support.program import Behaviour
from support.releases import run_forked
from support.steps import step
from support.subject import Subject
from support.tests4py.bugs import Bug, PackageProgram

LABEL_COUNTS = ((1, 4), (2, 3), (1, 9), (2, 8), (2, 18), (3, 27))  # failing, passing
TEST_COUNTS = (100, 100)
REPEATS = 5
Texts = dict[str, bool]  # whether each input is meant to fail


class Trials(NamedTuple):
    subject: Subject
    test: list[str]
    training: list[list[str]]  # LABEL_COUNTS, REPEATS times over
    crashed: dict[str, bool]


def name_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def draw(bug: Bug, rng: Random, counts: tuple[int, int], taken: Container[str] = ()) -> Texts:
    texts: Texts = {}
    for failing, total in ((True, counts[0]), (False, sum(counts))):
        while len(texts) < total:
            if (text := bug.draw(rng, failing)) not in taken:
                texts[text] = failing
    return texts


def write_inputs(texts: Texts, folder: Path) -> None:
    folder.mkdir()
    for text in texts:
        (folder / name_of(text)).write_text(text, encoding="utf-8")


def run_all(bug: Bug, program: PackageProgram, inputs: Path, digest: str) -> dict[str, Behaviour]:
    """Run the inputs with nothing recorded, unless that was done before."""
    report = inputs.with_name(f"{program.library.name}.json")

    def run() -> None:
        report.write_text(json.dumps(run_forked(program, bug.package.imports, inputs)))

    code = [path.read_bytes() for path in (program.script, *sorted(program.traced.glob("*.py")))]
    step(report, (digest, bug.package, code), run)
    return {run: Behaviour(*outcome) for run, outcome in json.loads(report.read_text()).items()}


def prepare(bug: Bug, work: Path, seed: int) -> Trials:
    """Exit unless the bug shows on just the inputs meant to fail, and on none once it is fixed."""
    rng = Random(f"{bug.name} {seed}")
    test = draw(bug, rng, TEST_COUNTS)
    training = [draw(bug, rng, counts, test) for counts in LABEL_COUNTS * REPEATS]
    texts = {text: failing for drawn in (test, *training) for text, failing in drawn.items()}
    inputs = work / bug.name / "inputs"
    digest = step(inputs, texts, partial(write_inputs, texts, inputs))

    programs = bug.install(work)
    buggy, *fixed = (run_all(bug, program, inputs, digest) for program in programs)
    for text, failing in texts.items():
        run = name_of(text)
        if bug.shows(text, buggy[run]) != failing or (not failing and buggy[run].exit != 0):
            sys.exit(f"{inputs / run} was meant to {'fail' if failing else 'pass'}")
        if any(bug.shows(text, runs[run]) for runs in fixed):
            sys.exit(f"{inputs / run} still fails with the fixed release")

    truth = {name_of(text): "fail" if failing else "pass" for text, failing in texts.items()}
    return Trials(
        Subject(bug.name, programs[0], programs[-1], inputs, truth),
        sorted(map(name_of, test)),
        [sorted(map(name_of, drawn)) for drawn in training],
        {run: behaviour.exit != 0 for run, behaviour in buggy.items()},
    )
