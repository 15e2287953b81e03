"""BASHIRI's own pipeline as a peer: SFLKit's feature vectors, and scikit-learn's tree."""

import json
import random
import subprocess
from pathlib import Path
from statistics import mean

from support.metrics import quality
from support.sflkit_driver import SflkitError, require_unchanged, vectors
from support.subject import Subject, split

TREE = Path(__file__).with_name("tree_worker.py")


def collect(python: Path, subject: Subject, limit_s: float) -> Path:
    """Return a file with a vector for each run. A call goes on where the last one's time ended."""
    labels = subject.inputs.with_name("labels.csv")
    kept = labels.with_name(f"sflkit-{labels.stat().st_mtime_ns}.jsonl")
    kept.touch()
    with kept.open("r+") as file:
        done = {json.loads(line)["run"] for line in file}
        missing = [subject.inputs / run for run in subject.truth if run not in done]
        for vector in vectors(python, subject.in_python(), missing, limit_s) if missing else ():
            require_unchanged(vector, subject.program.run(vector.argument))
            run = Path(vector.argument).name
            print(json.dumps({"run": run, "features": vector.features}), file=file, flush=True)
            done.add(run)
    if len(done) < len(subject.truth):
        raise SflkitError(f"{len(done)} of {len(subject.truth)} vectors within the limit")
    return kept


def mean_mccs(
    python: Path, subject: Subject, budgets: tuple[int, ...], splits: int, limit_s: float
) -> list[float]:
    """For each budget. BASHIRI asks no questions, so all but its first two labels are random."""
    trials = []
    for seed in range(splits):
        pool, test, start = split(subject.truth, seed)
        others = [run for run in pool if run not in start]
        random.Random(seed).shuffle(others)
        for budget in budgets:
            labels = {run: subject.truth[run] == "fail" for run in (start + others)[:budget]}
            trials.append({"seed": seed, "labels": labels, "test": test})
    command = [python, TREE, collect(python, subject, limit_s)]
    answers = json.loads(subprocess.check_output(command, input=json.dumps(trials), text=True))
    mccs = [quality(said_fail, subject.truth).mcc for said_fail in answers]
    return [mean(mccs[at :: len(budgets)]) for at in range(len(budgets))]
