"""The time of `check-fix`, and of `diff` with the base cached, over that of recording."""

import sys
from pathlib import Path
from statistics import median

from support import meter
from support.changes import columns, fixes
from support.changes.trial import Finding, Part, Trial
from support.cli import Store
from support.meter import Usage
from support.program import Program


def timed(store: Store, words: list[object], program: Program, cwd: Path | None) -> Usage:
    usage = meter.measure(store.command(*words), program.env(), cwd)
    if usage.exit not in (0, 1):
        sys.exit(f"{words[0]} exited {usage.exit}: {(usage.stderr or usage.stdout)[-600:]}")
    return usage


def measure(trial: Trial) -> Finding:
    fixed, (change, cached) = trial.fixed.program, trial.upgrade
    change.diff(cached)  # It also fills the rewriting cache.
    recording = change.program.recording("{}", "--inputs", trial.subject.inputs)
    rounds = [
        (
            timed(trial.new_store(), recording, change.program, change.folder),
            timed(fixes.copy_of_store(trial), fixes.checking(fixed, "--force"), fixed, None),
            timed(cached, change.words("--force"), change.program, change.folder),
        )
        for _ in range(trial.settings.repeats)
    ]
    figures = {"record": median(plain.wall for plain, _, _ in rounds)}
    for at, name in enumerate(("check-fix", "diff"), 1):
        figures[f"{name} elapsed"] = median(each[at].wall / each[0].wall for each in rounds)
        figures[f"{name} cpu"] = median(each[at].cpu / each[0].cpu for each in rounds)
    return Finding(figures, [f"{name}: {value:.2f}" for name, value in figures.items()])


PART = Part(
    measure,
    [
        columns.seconds("`record`", "record"),
        columns.ratio("`check-fix`: elapsed", "check-fix elapsed"),
        columns.ratio("CPU", "check-fix cpu"),
        columns.ratio("`diff`: elapsed", "diff elapsed"),
        columns.ratio("CPU", "diff cpu"),
    ],
    "Times over that of recording the same inputs on the fixed release into a new store, with warm "
    "rewriting caches; medians of alternating runs. Both commands run every input again, with "
    "`--force`, and `diff` has the base's runs in its store.",
)
