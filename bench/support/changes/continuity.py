"""What an oracle from the buggy release says of the fixed one."""

from collections import Counter

from support import active_learning
from support.active_learning import LABELS
from support.changes import columns
from support.changes.trial import Finding, Part, Trial


def measure(trial: Trial) -> Finding:
    sides = {"buggy": trial.buggy_verdicts, "fixed": trial.oracle.judge(trial.fixed.program)}
    truth = trial.subject.truth
    figures = {
        f"{side} {kind}": active_learning.share(verdicts.values(), kind)
        for side, verdicts in sides.items()
        for kind in ("fail", "pass", "unsure")
    }
    unseen = [truth[run] for run in sides["buggy"]]
    figures["failing"] = unseen.count("fail") / len(unseen)
    moves = Counter((truth[run], sides["buggy"][run], said) for run, said in sides["fixed"].items())
    notes = [
        f"{count:5} that used to {verdict}: judged {before}, now {after}"
        for (verdict, before, after), count in moves.most_common()
    ]
    return Finding(figures, notes)


PART = Part(
    measure,
    [
        columns.percent("Fixed: fail", "fixed fail"),
        columns.percent("pass", "fixed pass"),
        columns.percent("unsure", "fixed unsure"),
        columns.percent("Buggy: fail", "buggy fail"),
        columns.percent("pass", "buggy pass"),
        columns.percent("unsure", "buggy unsure"),
        columns.percent("truly failing", "failing"),
    ],
    f"Verdicts on the test half, by an oracle from {LABELS} labels on the buggy release's "
    "pool half. On the fixed release, every `fail` is a false alarm.",
)
