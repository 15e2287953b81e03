"""What `check-fix` says of the real fix and of three wrong ones."""

import hashlib
import json
import shutil
import sys
from collections.abc import Mapping
from typing import NamedTuple

from support.active_learning import LABELS
from support.changes import canned, columns
from support.changes.columns import Column
from support.changes.trial import Finding, Part, Trial
from support.cli import Store
from support.program import Behaviour, Program

MORE_LABELS = 10
BROKEN_SHARE = 0.02


class Outcome(NamedTuple):
    verdict: str
    labels: int  # that were given on top, to reach it

    def __str__(self) -> str:
        return f"{self.verdict} after {self.labels}" if self.labels else self.verdict


NOT_WRONG = Outcome("not tried", 0)


def copy_of_store(trial: Trial) -> Store:
    store = trial.new_store()
    shutil.copytree(trial.labelled.store.folder, store.folder)
    return store


def checking(program: Program, *options: object) -> list[object]:
    """Return the words that check `program` on the inputs that the store has."""
    return ["check-fix", *program.recording("{}", "--json", "--search", 0, *options)[1:]]


def follow(trial: Trial, program: Program) -> list[Outcome]:
    """Check a fix, and while it is unsure, label the most telling run and check again."""
    store, outcomes = copy_of_store(trial), []
    for labels in range(MORE_LABELS + 1):
        report = json.loads(store.call(*checking(program), env=program.env()))
        outcomes.append(Outcome(report["verdict"], labels))
        if report["verdict"] != "unsure" or not report["runs"]:
            break
        store.call("label", run := report["runs"][0], trial.subject.truth[run])
    shutil.rmtree(store.folder)
    return outcomes


def with_answers(trial: Trial, program: Program, answers: Mapping[str, Behaviour]) -> Program:
    """Wrap the program, and make sure that it gives those answers, and else its own."""
    files = {trial.subject.inputs / run: answer for run, answer in answers.items()}
    wrapped = canned.wrap(program, files, trial.new_path("answers"))
    digests = set(map(canned.digest, files))
    other = next(f for f in trial.subject.inputs.iterdir() if canned.digest(f) not in digests)
    for file, answer in {**files, other: program.run(other)}.items():
        if wrapped.run(file) != answer:
            sys.exit(f"the wrong fix does not behave as intended on {file.name}")
    return wrapped


def unlabelled(trial: Trial, verdict: str) -> list[str]:
    """Return the runs with this true verdict whose input no labelled run has."""
    inputs = trial.subject.inputs
    seen = {canned.digest(inputs / run) for run in trial.labelled.runs}
    runs = trial.subject.with_verdict(verdict)
    return [run for run in runs if canned.digest(inputs / run) not in seen]


def special_casing(trial: Trial) -> Program | None:
    """Return None if all failing inputs have a label, since the fix would then be right on all."""
    subject = trial.subject
    if not unlabelled(trial, "fail"):
        return None
    failing = [run for run in trial.labelled.runs if subject.truth[run] == "fail"]
    answers = {run: subject.fixed.run(subject.inputs / run) for run in failing}
    return with_answers(trial, subject.program, answers)


def breaking(trial: Trial) -> Program:
    subject = trial.subject

    def draw(run: str) -> bytes:
        salt = f"{trial.settings.seed}\n".encode()
        return hashlib.sha256(salt + (subject.inputs / run).read_bytes()).digest()

    count = max(1, round(BROKEN_SHARE * len(subject.with_verdict("pass"))))
    answers = {}
    for run in sorted(unlabelled(trial, "pass"), key=draw)[:count]:
        right = subject.fixed.run(subject.inputs / run)
        answers[run] = Behaviour(right.exit, f"{right.stdout}0\n")
    return with_answers(trial, trial.fixed.program, answers)


def measure(trial: Trial) -> Finding:
    real = follow(trial, trial.fixed.program)
    figures = {"first": real[0], "real": real[-1]}
    problems = [f"the real fix was {real[-1]}"] if real[-1].verdict == "rejected" else []
    wrong = {
        "no change": trial.subject.program,
        "special cases": special_casing(trial),
        "breakage": breaking(trial),
    }
    for name, program in wrong.items():
        figures[name] = follow(trial, program)[-1] if program else NOT_WRONG
        if figures[name].verdict == "accepted":
            problems.append(f"a wrong fix ({name}) was {figures[name]}")
    failing = len(trial.subject.with_verdict("fail"))
    note = f"{len(unlabelled(trial, 'fail'))} of {failing} failing runs had no label at the start"
    return Finding(figures, [note], problems)


def verdicts(title: str, key: str) -> Column:
    return Column(title, key, str, lambda found: columns.tally([each.verdict for each in found]))


PART = Part(
    measure,
    [
        verdicts("Real fix: at first", "first"),
        verdicts("in the end", "real"),
        verdicts("No change", "no change"),
        verdicts("Special cases", "special cases"),
        verdicts("Breaks passing runs", "breakage"),
    ],
    f"`check-fix` with all runs in the store and {LABELS} labels. While it is unsure, the "
    f"first run that it lists gets a label, up to {MORE_LABELS} times. Special cases are not tried "
    "where every failing input has a label.",
)
