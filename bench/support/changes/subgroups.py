"""pysubgroup as a peer of `diff`: subgroup discovery on the fields of the input."""

import json
import subprocess
from pathlib import Path

from support import peers
from support.changes import input_fields
from support.changes.trial import Trial

WORKER = Path(__file__).parent.with_name("subgroup_worker.py")
# The exponent of a subgroup's size in pysubgroup's `StandardQF`. A lower one favours precision.
QUALITIES = {"WRAcc": 1.0, "binomial": 0.5}
SETTINGS = [f"{quality}, {choice}" for quality in QUALITIES for choice in ("top", "covering")]

Rules = dict[str, list[str]]  # the runs that each one covers


def discover(trial: Trial, labels: dict[str, bool], count: int) -> dict[str, Rules]:
    """Return up to `count` rules for each setting. `labels` says which training runs changed."""
    subject = trial.subject
    rows = {
        run: input_fields.row((subject.inputs / run).read_text(encoding="utf-8"))
        for run in sorted(subject.truth)
    }
    done = subprocess.run(
        [peers.environment("pysubgroup", trial.settings.work), WORKER],
        input=json.dumps({"rows": rows, "labels": labels, "rules": count, "qualities": QUALITIES}),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    answers: dict[str, Rules] = json.loads(done.stdout)
    return answers
